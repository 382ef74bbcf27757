//! The numbers that metrics sum over rows, and sums that do not round.

use super::ranks::rank_of_probability;
use crate::data::sample::{Costs, Predictions, Probabilities};

/// A number for each row, from its truth and its prediction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Term {
    AbsoluteError,
    SquaredError,
    /// The absolute error over the truth's size, which is taken to be no less than the 64-bit epsilon.
    RelativeError,
    /// Half the squared distance from the probabilities to the true class's indicator.
    Brier,
    /// Minus the logarithm of the true class's probability, which is clipped to the 64-bit epsilon from 0 and 1.
    LogLoss,
    /// 1 if the true class is among so many of the most probable. Of equally probable ones, the later comes first.
    Top(u16),
    /// What the prediction costs.
    Cost,
    /// The Poisson deviance, with a prediction that is taken to be no less than the 64-bit epsilon.
    PoissonDeviance,
}

/// What a metric reads of a prediction.
#[derive(PartialEq)]
pub(super) enum MetricInput {
    Class,
    Probabilities,
    /// A number, of which the median or else the mean is the best constant.
    Value {
        prefers_median: bool,
    },
}

impl Term {
    pub(super) fn input(self) -> MetricInput {
        match self {
            Self::AbsoluteError | Self::RelativeError => MetricInput::Value { prefers_median: true },
            Self::SquaredError | Self::PoissonDeviance => MetricInput::Value { prefers_median: false },
            Self::Brier | Self::LogLoss | Self::Top(_) => MetricInput::Probabilities,
            Self::Cost => MetricInput::Class,
        }
    }

    /// A size that it does not pass, for targets whose sizes lie in this range.
    pub(super) fn bound(self, [smallest, largest]: [f64; 2]) -> f64 {
        // A linear fit to the neighbours may predict well beyond the targets.
        let error = 1024.0 * largest;
        match self {
            Self::AbsoluteError => error,
            Self::SquaredError => error * error,
            Self::RelativeError => error / smallest.max(f64::EPSILON),
            Self::Brier | Self::Top(_) => 1.0,
            Self::Cost => Costs::MOST,
            Self::PoissonDeviance => 4.0 * error,
            Self::LogLoss => log_loss(0.0),
        }
    }

    /// Writes its value for each of the predictions from the `first` on, among so many classes with these costs.
    #[inline(always)]
    pub(super) fn evaluate(
        self,
        truth: f64,
        predictions: &Predictions,
        first: usize,
        (classes, costs): (usize, &Costs),
        to: &mut [f64],
    ) {
        let values = &predictions.values[first..];
        let errors = values.iter().map(|value| value - truth);
        let to = to.iter_mut();
        match self {
            Self::AbsoluteError => to.zip(errors).for_each(|(to, error)| *to = error.abs()),
            Self::SquaredError => to.zip(errors).for_each(|(to, error)| *to = error * error),
            Self::RelativeError => {
                to.zip(errors).for_each(|(to, error)| *to = error.abs() / truth.abs().max(f64::EPSILON))
            }
            Self::Brier => to.zip(first..).for_each(|(to, i)| *to = brier(&predictions.probabilities, i, truth as u32)),
            Self::Top(count) => to.zip(first..).for_each(|(to, i)| {
                *to = f64::from(classes_ahead(&predictions.probabilities, i, truth as u32, classes) < count.into())
            }),
            Self::Cost => to.zip(values).for_each(|(to, &class)| *to = costs.of(truth as u32, class as u32)),
            Self::PoissonDeviance => to.zip(values).for_each(|(to, &mean)| *to = poisson_deviance(truth, mean)),
            Self::LogLoss => {
                to.zip(first..).for_each(|(to, i)| *to = log_loss(predictions.probabilities.of_class(i, truth as u32)))
            }
        }
    }
}

fn poisson_deviance(truth: f64, mean: f64) -> f64 {
    let mean = mean.max(f64::EPSILON);
    2.0 * (if truth > 0.0 { truth * libm::log(truth / mean) } else { 0.0 } - truth + mean)
}

/// The number of classes that rank before this one.
fn classes_ahead(probabilities: &Probabilities, i: usize, class: u32, classes: usize) -> usize {
    let listed = probabilities.listed(i);
    match listed.iter().find(|entry| entry.0 == class) {
        Some(&(_, own)) => {
            listed.iter().filter(|it| (rank_of_probability(it.1), it.0) > (rank_of_probability(own), class)).count()
        }
        None => classes - 1 - class as usize + listed.iter().filter(|entry| entry.0 < class).count(),
    }
}

fn log_loss(probability: f64) -> f64 {
    -libm::log(probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON))
}

#[inline]
fn brier(probabilities: &Probabilities, i: usize, truth: u32) -> f64 {
    let unlisted = probabilities.unlisted(i);
    let mut others = 0.0;
    let mut own = unlisted;
    // The probability that is left for the other classes that are not listed.
    let mut left = 1.0;
    for &(class, probability) in probabilities.listed(i) {
        if class == truth {
            own = probability;
        } else {
            others += probability * probability;
            left -= probability;
        }
    }
    (others + (left - own) * unlisted + (1.0 - own) * (1.0 - own)) / 2.0
}

/// A number is split into parts on this many ever finer grids.
pub(super) const GRIDS: usize = 3;

/// Splits numbers so that their sums are exact, and so the same in any order. Sums of multiples of a grid do not round.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grids([f64; GRIDS]);

impl Grids {
    /// For sums of up to `count` numbers, none larger than `bound`.
    pub fn new(bound: f64, count: usize) -> Self {
        let headroom = count.max(2).next_power_of_two().ilog2() as i32 + 1;
        let top = libm::ilogb(bound.max(1e-250)) + 1 + headroom;
        Self(std::array::from_fn(|grid| libm::scalbn(1.5, top - grid as i32 * (52 - headroom))))
    }

    /// Adds each of the `values` so many `times`. `sums` holds one grid's after another.
    #[inline(always)]
    pub fn add(self, values: &[f64], times: f64, sums: &mut [f64]) {
        let (coarse, sums) = sums.split_at_mut(values.len());
        let (middle, fine) = sums.split_at_mut(values.len());
        let fine = &mut fine[..values.len()];
        for (i, &value) in values.iter().enumerate() {
            let mut rest = value;
            for (sum, rounder) in [(&mut coarse[i], self.0[0]), (&mut middle[i], self.0[1]), (&mut fine[i], self.0[2])]
            {
                let part = rest + rounder - rounder;
                *sum += times * part;
                rest -= part;
            }
        }
    }

    /// The `i`-th of `width` sums.
    pub fn total(sums: &[f64], width: usize, i: usize) -> f64 {
        (0..GRIDS).rev().map(|grid| sums[grid * width + i]).sum()
    }
}
