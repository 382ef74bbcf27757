//! Predictions, reduced to what one metric needs, so that many resamples of them can be scored cheaply.

use super::{ClassCounts, ErrorSums, Metric, auc, brier, rank_of_probability, weighted_median};
use crate::sample::{Predictions, Target};

/// Scores predictions whose rows are bundled into *units*, each of which counts some number of times.
#[derive(Debug, Clone)]
pub struct Scorer {
    metric: Metric,
    parts: Parts,
}

#[derive(Debug, Clone)]
enum Parts {
    /// For each unit: its predictions, and the sum of what the metric averages.
    Sums(Vec<[f64; 2]>),
    /// For each unit: its predictions, their squared errors, and the truth's deviations and their squares.
    Explained { sums: Vec<[f64; 4]>, repeats: f64 },
    /// (unit, class, [support, predicted, hits]) wherever one of those is not 0.
    Classes { entries: Vec<(u32, u32, [f64; 3])>, classes: usize, positive: Option<u32> },
    /// For each class (rank, is of the class, unit) in rising rank, and every prediction's (unit, true class).
    Probabilities { ranked: Vec<Vec<(u32, bool, u32)>>, truths: Vec<(u32, u32)> },
    /// (size of the error, unit) in rising size, and the predictions in each unit.
    Errors { rising: Vec<(f64, u32)>, sizes: Vec<[f64; 1]> },
}

/// What is scored, as [`Scorer::new`] is given it.
#[derive(Clone, Copy)]
struct Scored<'a> {
    target: &'a Target,
    rows: &'a [u32],
    repeats: &'a [&'a Predictions],
    units: &'a [Vec<u32>],
}

impl Scorer {
    /// Each of `repeats` holds a prediction for each of `rows`, and they are pooled. A unit lists indices into `rows`.
    pub fn new(metric: Metric, target: &Target, rows: &[u32], repeats: &[&Predictions], units: &[Vec<u32>]) -> Self {
        let scored = Scored { target, rows, repeats, units };
        let parts = match metric {
            Metric::Mae => Parts::Sums(scored.sums(|truth, given, i| [1.0, (given.values[i] - truth).abs()])),
            Metric::Mse | Metric::Rmse => {
                Parts::Sums(scored.sums(|truth, given, i| [1.0, (given.values[i] - truth).powi(2)]))
            }
            Metric::Mape => Parts::Sums(
                scored.sums(|truth, given, i| [1.0, ErrorSums::relative_error(given.values[i] - truth, truth)]),
            ),
            Metric::Brier => {
                Parts::Sums(scored.sums(|truth, given, i| [1.0, brier(given.probabilities.of(i), truth as u32)]))
            }
            Metric::R2 => scored.explained(),
            Metric::MedianAe => scored.errors(),
            Metric::RocAuc => scored.probabilities(),
            _ if metric.counts_hits() => {
                let wrong = metric.lower_is_better();
                Parts::Sums(scored.sums(|truth, given, i| [1.0, f64::from((given.values[i] == truth) != wrong)]))
            }
            _ => scored.classes(),
        };
        Self { metric, parts }
    }

    /// The score when each unit counts so many times, a whole number; NaN where that is not defined.
    pub fn score(&self, counts: &[f64]) -> f64 {
        match &self.parts {
            Parts::Sums(sums) => match total(sums, counts) {
                [rows, squared] if self.metric == Metric::Rmse => {
                    ErrorSums { rows, squared, ..ErrorSums::default() }.score(self.metric)
                }
                [rows, sum] => sum / rows,
            },
            Parts::Explained { sums, repeats } => {
                let [rows, squared, shift, about_centre] = total(sums, counts);
                let variation = about_centre - shift * shift / rows;
                // What is left of equal values is rounding noise.
                let truth_variation = if variation > 1e-12 * about_centre { variation } else { 0.0 };
                ErrorSums { rows: rows / repeats, squared, truth_variation, ..ErrorSums::default() }.score(self.metric)
            }
            Parts::Classes { entries, classes, positive } => {
                let mut all = ClassCounts::new(*classes);
                for &(unit, class, [support, predicted, hits]) in entries {
                    let (count, class) = (counts[unit as usize], class as usize);
                    all.support[class] += count * support;
                    all.predicted[class] += count * predicted;
                    all.hits[class] += count * hits;
                }
                all.score(self.metric, *positive)
            }
            Parts::Probabilities { ranked, truths } => macro_auc(ranked, truths, counts),
            Parts::Errors { rising, sizes } => {
                let weighted = rising.iter().map(|&(error, unit)| (error, counts[unit as usize]));
                weighted_median(weighted, total(sizes, counts)[0])
            }
        }
    }

    /// About how many steps [`Scorer::score`] takes.
    pub fn cost(&self) -> usize {
        match &self.parts {
            Parts::Sums(sums) => sums.len(),
            Parts::Explained { sums, .. } => 2 * sums.len(),
            Parts::Classes { entries, classes, .. } => 3 * entries.len() + 10 * classes,
            Parts::Probabilities { ranked, truths } => 3 * (truths.len() + ranked.iter().map(Vec::len).sum::<usize>()),
            Parts::Errors { rising, .. } => rising.len(),
        }
    }
}

impl Scored<'_> {
    /// Visits the truth, the predictions and the index into them, for every prediction of a unit.
    fn visit(&self, unit: &[u32], mut each: impl FnMut(f64, &Predictions, usize)) {
        for given in self.repeats {
            unit.iter().for_each(|&i| each(self.target.of(self.rows[i as usize]), given, i as usize));
        }
    }

    fn sums<const N: usize>(&self, terms: impl Fn(f64, &Predictions, usize) -> [f64; N]) -> Vec<[f64; N]> {
        let of_unit = |unit: &Vec<u32>| {
            let mut sums = [0.0; N];
            self.visit(unit, |truth, given, i| {
                sums.iter_mut().zip(terms(truth, given, i)).for_each(|(sum, term)| *sum += term);
            });
            sums
        };
        self.units.iter().map(of_unit).collect()
    }

    fn explained(&self) -> Parts {
        let centre = self.rows.iter().map(|&row| self.target.of(row)).sum::<f64>() / self.rows.len() as f64;
        let sums = self
            .sums(|truth, given, i| [1.0, (given.values[i] - truth).powi(2), truth - centre, (truth - centre).powi(2)]);
        Parts::Explained { sums, repeats: self.repeats.len() as f64 }
    }

    fn classes(&self) -> Parts {
        let classes = self.target.classes();
        let (mut counts, mut touched, mut entries) = (ClassCounts::new(classes), Vec::new(), Vec::new());
        for (index, unit) in (0..).zip(self.units) {
            self.visit(unit, |truth, given, i| {
                let pair = [truth as usize, given.values[i] as usize];
                touched
                    .extend(pair.into_iter().filter(|&class| counts.support[class] + counts.predicted[class] == 0.0));
                counts.add(pair[0], pair[1], 1.0);
            });
            touched.dedup();
            for class in touched.drain(..) {
                let ClassCounts { support, predicted, hits } = &mut counts;
                entries.push((index, class as u32, [support, predicted, hits].map(|n| std::mem::take(&mut n[class]))));
            }
        }
        Parts::Classes { entries, classes, positive: self.target.positive() }
    }

    fn probabilities(&self) -> Parts {
        let (mut ranked, mut truths) = (vec![Vec::new(); self.target.classes()], Vec::new());
        for (index, unit) in (0..).zip(self.units) {
            self.visit(unit, |truth, given, i| {
                truths.push((index, truth as u32));
                for &(class, share) in given.probabilities.of(i) {
                    ranked[class as usize].push((rank_of_probability(share), class == truth as u32, index));
                }
            });
        }
        ranked.iter_mut().for_each(|entries| entries.sort_unstable_by_key(|entry| entry.0));
        Parts::Probabilities { ranked, truths }
    }

    fn errors(&self) -> Parts {
        let mut rising = Vec::new();
        for (index, unit) in (0..).zip(self.units) {
            self.visit(unit, |truth, given, i| rising.push(((given.values[i] - truth).abs(), index)));
        }
        rising.sort_unstable_by_key(|entry| entry.0.to_bits());
        Parts::Errors { rising, sizes: self.sums(|_, _, _| [1.0]) }
    }
}

fn total<const N: usize>(sums: &[[f64; N]], counts: &[f64]) -> [f64; N] {
    let mut total = [0.0; N];
    for (terms, count) in sums.iter().zip(counts) {
        total.iter_mut().zip(terms).for_each(|(sum, term)| *sum += count * term);
    }
    total
}

/// The mean over the classes that occur of each one's area against the rest.
fn macro_auc(ranked: &[Vec<(u32, bool, u32)>], truths: &[(u32, u32)], counts: &[f64]) -> f64 {
    let mut support = vec![0.0; ranked.len()];
    truths.iter().for_each(|&(unit, class)| support[class as usize] += counts[unit as usize]);
    let rows: f64 = support.iter().sum();
    let (mut sum, mut classes) = (0.0, 0.0);
    for (entries, &positives) in ranked.iter().zip(&support).filter(|pair| *pair.1 > 0.0) {
        let weighted = entries.iter().map(|&(rank, positive, unit)| (rank, positive, counts[unit as usize]));
        sum += auc(weighted, positives, rows - positives);
        classes += 1.0;
    }
    sum / classes
}
