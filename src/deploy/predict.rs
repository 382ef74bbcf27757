//! A model's predictions for new rows, and their nearest neighbours.

use std::{fmt, mem::discriminant};

use super::{Model, Training, check_k, far_threshold};
use crate::{
    Error, Result,
    basics::{Advance, counted},
    data::{
        dataset::Value,
        sample::{Column, Features, Predictions, Probabilities, Task},
    },
    knn::{
        leave_one_out,
        settings::{Settings, TargetScale},
        vote::WeightedNeighbor,
    },
};

/// A class or a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome<'m> {
    /// A class, by its name.
    Class(&'m str),
    /// A regression's value.
    Number(f64),
}

/// A model's prediction for one row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Prediction<'m> {
    /// The index of the target that it is of.
    pub target: usize,
    /// The predicted class or number.
    pub value: Outcome<'m>,
    /// Classification: the classes with a probability above 0, in class order.
    pub probabilities: Vec<Probability<'m>>,
    /// Regression of one target: the weighted standard deviation of the neighbours' (adjusted) targets.
    pub spread: Option<f64>,
    /// Regression: the bounds of the prediction interval, if the model has one.
    pub interval: Option<(f64, f64)>,
    /// The distance to the nearest training row.
    pub distance: f64,
    /// Whether that is beyond [`Model::far_threshold`], so that the model's score says little about this row.
    pub far: bool,
}

/// One class's probability.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Probability<'m> {
    /// The class's name.
    pub class: &'m str,
    /// Its index in the schema's classes.
    pub index: usize,
    /// The probability, from 0 to 1.
    pub share: f64,
}

/// A training row that is like a new one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Similar<'m> {
    /// Its index in [`Model::training`].
    pub index: u32,
    /// Its number in the data file, from 1.
    pub row: u32,
    /// Its id, if the data has an id column.
    pub id: Option<&'m str>,
    /// How far it is.
    pub distance: f64,
    /// Its weight in the prediction. It may be 0, or negative under a linear adjustment.
    pub weight: f64,
    /// Its class or value. Of several targets this is the first, and NaN if the row lacks it.
    pub target: Outcome<'m>,
    /// What it stands for in the prediction: under an additive adjustment a regression's adjusted value, else the target.
    pub adjusted: Outcome<'m>,
}

/// How a feature's adjustment changes a neighbour's target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum AdjustmentKind {
    /// It is added.
    Amount,
    /// It multiplies, as the model works on the target's logarithm.
    Factor,
}

impl Model {
    /// Predicts one row of named values, in any order.
    pub fn predict_row(&self, values: &[(&str, Value)]) -> Result<Prediction<'_>> {
        Ok(self.predict(&self.schema().encode_row(values)?)?.swap_remove(0))
    }

    /// Predicts rows that [`Model::schema`] has encoded. No prediction depends on the other rows of the batch.
    pub fn predict(&self, rows: &Features) -> Result<Vec<Prediction<'_>>> {
        if self.training.target.are_several() {
            return Err(Error::input("this model has several targets").help("call predict_targets"));
        }
        Ok(self.predict_targets(rows)?.swap_remove(0))
    }

    /// The same for each of the model's targets: by target, and then by row.
    pub fn predict_targets(&self, rows: &Features) -> Result<Vec<Vec<Prediction<'_>>>> {
        self.predict_with_progress(rows, &|_| {})
    }

    pub(crate) fn predict_with_progress(&self, rows: &Features, advance: Advance) -> Result<Vec<Vec<Prediction<'_>>>> {
        self.check_encoded(rows)?;
        let threshold = self.far_threshold();
        let training = &self.training;
        let all = &rows.all_rows();
        // Only the spread needs the neighbours one by one, and equal rows can make them thousands.
        let (predictions, (distances, spreads)): (_, (_, Vec<f64>)) = if training.target.task() == Task::Regression
            && !training.target.are_several()
        {
            let digest = |neighbors: &[WeightedNeighbor]| (nearest_distance(neighbors), spread(neighbors));
            let (predictions, digests) = self.knn.explain_with_progress(rows, all, self.settings().k, advance, digest);
            (predictions, digests.into_iter().unzip())
        } else {
            let (predictions, distances) = self.knn.predict_with_nearest(rows, all, advance);
            (predictions, (distances, Vec::new()))
        };
        let of_target = |(target, Predictions { values, probabilities, .. }): (usize, &Predictions)| {
            let answer = |(i, &distance): (usize, &f64)| Prediction {
                target,
                value: training.outcome(target, values[i]),
                probabilities: training.probabilities(target, probabilities, i),
                spread: spreads.get(i).copied(),
                interval: self.conformal[target].residuals.interval(values[i], self.level),
                distance,
                far: far_threshold::is_far(distance, threshold),
            };
            distances.iter().enumerate().map(answer).collect()
        };
        Ok(predictions.by_target().enumerate().map(of_target).collect())
    }

    /// The classes that hold the true one as often as the model's [level](Self::with_level) says, in class order. There
    /// may be none. `None` if the model has no prediction sets.
    pub fn prediction_set(&self, prediction: &Prediction) -> Option<Vec<&str>> {
        let threshold = self.set_threshold(prediction.target, self.level)?;
        let likely = prediction.probabilities.iter().filter(|it| it.share >= threshold);
        let likely = likely.map(|it| self.schema().class_name(prediction.target, it.index));
        Some(if threshold > 0.0 { likely.collect() } else { self.schema().classes_of(prediction.target) })
    }

    /// The least probability of a class in one target's prediction sets.
    #[doc(hidden)]
    pub fn set_threshold(&self, target: usize, level: f64) -> Option<f64> {
        self.conformal[target].probabilities.threshold(level)
    }

    /// Only the values and probabilities of [`Model::predict`], which is quicker.
    #[doc(hidden)]
    pub fn predict_values(&self, rows: &Features) -> Result<Predictions> {
        self.check_encoded(rows)?;
        Ok(self.knn.predict(rows, &rows.all_rows()))
    }

    /// The same for each training row, from the others. The scaling and all else that was learned have seen it.
    #[doc(hidden)]
    pub fn predict_leave_one_out(&self, advance: Advance) -> Result<Predictions> {
        let rows = self.training.features.all_rows();
        let Settings { k, voting, .. } = *self.settings();
        check_k(k, rows.len() - 1).map_err(|error| error.help("a row is not its own neighbour"))?;
        Ok(leave_one_out(self.training.sample(&rows), self.preprocessor(), (k, Some(voting)), advance))
    }

    /// The prediction interval around a value of one target, at a level that [`Model::check_level`] allows.
    #[doc(hidden)]
    pub fn interval(&self, target: usize, value: f64, level: f64) -> Option<(f64, f64)> {
        self.conformal[target].residuals.interval(value, level)
    }

    /// The `k` training rows nearest to each encoded row, nearest first. Under the tie rule `share`,
    /// all that tie with the `k`-th are listed too.
    pub fn neighbors(&self, rows: &Features, k: usize) -> Result<Vec<Vec<Similar<'_>>>> {
        self.check_encoded(rows)?;
        self.check_k(k)?;
        let training = &self.training;
        let list =
            |neighbors: &[WeightedNeighbor]| neighbors.iter().map(|neighbor| training.similar(neighbor)).collect();
        Ok(self.knn.explain(rows, &rows.all_rows(), k, list).1)
    }

    /// `None` unless it is a regression that adjusts its neighbours feature by feature.
    pub fn adjustment_kind(&self) -> Option<AdjustmentKind> {
        let voting = &self.settings().voting;
        voting.adjustment.additive_share().filter(|_| self.schema().task() == Task::Regression)?;
        Some(if voting.target_scale == TargetScale::Log { AdjustmentKind::Factor } else { AdjustmentKind::Amount })
    }

    /// Each feature's adjustment of the training row at index `neighbor` to one of the encoded `rows`. Together they
    /// lead from its target to [`Similar::adjusted`]. Empty without an [adjustment](Self::adjustment_kind).
    pub fn adjustments(&self, rows: &Features, row: u32, neighbor: u32) -> Vec<f64> {
        let voting = &self.settings().voting;
        self.preprocessor().adjustments(voting, (rows, row), (&self.training.features, neighbor))
    }

    /// Refuses a number of neighbours that the model does not have.
    pub fn check_k(&self, k: usize) -> Result<()> {
        check_k(k, self.training.row_numbers.len())
    }

    /// Callers can make `Features` by hand, and the search trusts what it is given.
    pub(super) fn check_encoded(&self, rows: &Features) -> Result<()> {
        let expected = &self.training.features.columns;
        let found = &rows.columns;
        if expected.len() != found.len() {
            return Err(Error::input(format!(
                "the model has {}, not {}",
                counted(expected.len(), "feature"),
                found.len()
            )));
        }
        for ((feature, expected), found) in self.schema().features.iter().zip(expected).zip(found) {
            let fault = match (expected, found) {
                _ if found.rows() != rows.rows() => "is not as long as the first",
                (Column::Numbers(_), Column::Categories(_)) => "holds categories, but the model takes numbers",
                (Column::Categories(_), Column::Numbers(_)) => "holds numbers, but the model takes categories",
                (_, Column::Numbers(_)) if !found.is_valid() => "holds a number larger than 1e100",
                (Column::Series(ours), Column::Series(theirs)) if ours.channels() != theirs.channels() => {
                    "does not have the model's number of channels"
                }
                _ if expected.coordinates() != found.coordinates() || discriminant(expected) != discriminant(found) => {
                    "does not have the model's number of coordinates"
                }
                _ if !found.is_valid() => "holds a vector that is not finite",
                _ => continue,
            };
            return Err(Error::input(format!("the column for \"{}\" {fault}", feature.name)));
        }
        Ok(())
    }
}

/// Tied rows come in row order, so the first need not be the nearest to the last bit.
fn nearest_distance(neighbors: &[WeightedNeighbor]) -> f64 {
    neighbors.iter().map(|neighbor| neighbor.distance).fold(f64::INFINITY, f64::min)
}

fn spread(neighbors: &[WeightedNeighbor]) -> f64 {
    // Measured from one of the values, so that equal ones give exactly 0.
    let offset = |neighbor: &WeightedNeighbor| neighbor.adjusted - neighbors[0].adjusted;
    // A linear adjustment makes some weights negative, so their sizes are used.
    let total: f64 = neighbors.iter().map(|neighbor| neighbor.weight.abs()).sum();
    let mean_of =
        |term: &dyn Fn(f64) -> f64| neighbors.iter().map(|n| n.weight.abs() * term(offset(n))).sum::<f64>() / total;
    let mean = mean_of(&|offset| offset);
    mean_of(&|offset| (offset - mean).powi(2)).sqrt()
}

impl Training {
    /// The class or value of the row at this index. Of several targets this is the first, and NaN if the row lacks it.
    pub fn target_of(&self, index: u32) -> Outcome<'_> {
        self.outcome(0, self.target.get(0, index).unwrap_or(f64::NAN))
    }

    /// The same for each target.
    pub fn targets_of(&self, index: u32) -> impl Iterator<Item = Outcome<'_>> {
        (0..self.target.columns.len()).map(move |it| self.outcome(it, self.target.get(it, index).unwrap_or(f64::NAN)))
    }

    fn outcome(&self, target: usize, value: f64) -> Outcome<'_> {
        match self.target.task() {
            Task::Classification if !value.is_nan() => Outcome::Class(self.schema.class_name(target, value as usize)),
            _ => Outcome::Number(value),
        }
    }

    fn probabilities(&self, target: usize, all: &Probabilities, i: usize) -> Vec<Probability<'_>> {
        let possible: Vec<(usize, f64)> = match self.target.columns[target].classes() {
            0 => Vec::new(),
            _ if all.unlisted(i) == 0.0 => {
                all.listed(i).iter().map(|&(class, share)| (class as usize, share)).collect()
            }
            classes => all.of_all(i, classes).into_iter().enumerate().collect(),
        };
        let named = |(index, share)| Probability { index, share, class: self.schema.class_name(target, index) };
        let mut probabilities: Vec<_> = possible.into_iter().map(named).collect();
        probabilities.sort_unstable_by_key(|probability| probability.index);
        probabilities
    }

    fn similar(&self, &WeightedNeighbor { row: index, distance, weight, adjusted }: &WeightedNeighbor) -> Similar<'_> {
        let row = self.row_numbers[index as usize];
        let id = self.ids.as_ref().map(|ids| &ids[index as usize]);
        let adjusted = self.outcome(0, self.target.get(0, index).map_or(f64::NAN, |_| adjusted));
        Similar { index, row, id, distance, weight, target: self.target_of(index), adjusted }
    }
}

impl Prediction<'_> {
    /// A class's probability.
    pub fn probability(&self, class: &str) -> f64 {
        self.probabilities.iter().find(|probability| probability.class == class).map_or(0.0, |found| found.share)
    }
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(name) => name.fmt(f),
            Self::Number(value) => value.fmt(f),
        }
    }
}
