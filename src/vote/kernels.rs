//! Weights that change with K, as in R's kknn (Hechenbichler and Schliep 2004; Samworth 2012).

use super::{Voter, places::Places};
use crate::{search::TIE, settings::Weights};

/// One kernel, for one K.
#[derive(Debug)]
pub(super) enum Kernel {
    Triangular,
    Epanechnikov,
    /// The standard deviations out to the (K+1)-th row.
    Gaussian(f64),
    /// For each i from 0 to K, the weight of the first i places together.
    ByPlace(Vec<f64>),
}

impl Kernel {
    /// `None` for weights that are the same for every K.
    pub fn new(weights: Weights, k: usize, dimensions: usize) -> Option<Self> {
        let by_place = |total: &dyn Fn(f64) -> f64| Self::ByPlace((0..=k).map(|i| total(i as f64)).collect());
        let (k, half) = (k as f64, dimensions as f64 / 2.0);
        Some(match weights {
            Weights::Uniform | Weights::Distance | Weights::InverseSquare => return None,
            Weights::Triangular => Self::Triangular,
            Weights::Epanechnikov => Self::Epanechnikov,
            Weights::Gaussian => Self::Gaussian(normal_reach(1.0 / (k + 1.0))),
            Weights::Rank => by_place(&|i| i * (2.0 * k + 1.0 - i) / 2.0),
            Weights::Optimal => by_place(&|i| i * (1.0 + half - half * libm::pow(i / k, 1.0 / half))),
        })
    }

    /// Whether the kernel of these weights is as wide as the distance to the (K+1)-th row.
    pub fn reads_next(weights: Weights) -> bool {
        matches!(weights, Weights::Triangular | Weights::Epanechnikov | Weights::Gaussian)
    }

    /// Multiplies the weight of each voter in the places by the kernel's.
    pub fn apply(&self, voters: &[Voter], places: Places, weights: &mut [f64]) {
        match *self {
            Self::Triangular => by_distance(voters, places, weights, |part| 1.0 - part),
            Self::Epanechnikov => by_distance(voters, places, weights, |part| 1.0 - part * part),
            Self::Gaussian(reach) => {
                by_distance(voters, places, weights, |part| libm::exp(-0.5 * reach * reach * part * part));
            }
            Self::ByPlace(ref totals) => by_place(voters, places, totals, weights),
        }
    }
}

/// `shape` takes a distance as a part of the (K+1)-th. Rows that tie with that one are at exactly 1.
fn by_distance(voters: &[Voter], places: Places, weights: &mut [f64], shape: impl Fn(f64) -> f64) {
    let next = voters.get(places.end).filter(|_| places.share == 1.0);
    let width = next.unwrap_or(&voters[places.end - 1]).distance;
    let edge = next.map_or(places.start, |_| places.end);
    let (inner, outer) = weights.split_at_mut(edge);
    inner.iter_mut().zip(voters).for_each(|(weight, voter)| *weight *= shape(voter.distance / width));
    outer.iter_mut().for_each(|weight| *weight *= shape(1.0));
}

/// Rows that tie take the mean weight of the places that they fill.
fn by_place(voters: &[Voter], places: Places, totals: &[f64], weights: &mut [f64]) {
    let (mut start, mut filled) = (0, 0);
    while start < places.end {
        let (end, last) = if start < places.start {
            let nearest = voters[start].distance;
            let tied = voters[start..places.start].iter().take_while(|v| v.distance - nearest <= TIE * nearest);
            tied.fold((start, filled), |(end, last), voter| (end + 1, last + voter.rows as usize))
        } else {
            (places.end, totals.len() - 1)
        };
        let mean = (totals[last] - totals[filled]) / (last - filled) as f64;
        weights[start..end].iter_mut().for_each(|weight| *weight *= mean);
        (start, filled) = (end, last);
    }
}

/// How many standard deviations from the mean leave this share of a normal distribution in the two tails.
fn normal_reach(tails: f64) -> f64 {
    let (mut low, mut high) = (0.0, 10.0);
    for _ in 0..55 {
        let middle = (low + high) / 2.0;
        (low, high) =
            if libm::erfc(middle / std::f64::consts::SQRT_2) > tails { (middle, high) } else { (low, middle) };
    }
    low
}
