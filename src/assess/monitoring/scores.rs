//! A model's scores on rows that it has not seen, and whether they differ from its estimate.

use crate::{
    assess::{
        estimate,
        results::{Change, NewScore},
    },
    basics::Random,
    data::{
        sample::{Predictions, Target, UNSEEN, group_codes},
        split::Constraint,
    },
    deploy::Model,
    tune::metrics::Metric,
};

/// What ties some rows to each other, so that they are resampled together.
pub struct Clusters {
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
}

impl Clusters {
    /// `groups` has [`UNSEEN`] for a row of none. Without groups, the order of rows `in_time` is taken for their time.
    pub fn new(groups: &[u32], in_time: bool) -> Self {
        let has_groups = groups.iter().any(|&group| group != UNSEEN);
        Self {
            groups: has_groups.then(|| group_codes(groups.iter().map(|&group| (group != UNSEEN).then_some(group)))),
            times: (in_time && !has_groups).then(|| (0..groups.len()).map(|row| row as f64).collect()),
        }
    }

    pub fn constraint(&self) -> Constraint<'_> {
        Constraint::new(self.groups.as_deref(), self.times.as_deref())
    }
}

/// Predictions for some rows of a target.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub target: &'a Target,
    pub rows: &'a [u32],
    pub predictions: &'a Predictions,
    pub constraint: Constraint<'a>,
}

impl Scored<'_> {
    pub fn score(self, metric: Metric, expected: Option<f64>) -> NewScore {
        let scored = (self.target, self.rows, self.predictions);
        let found = self
            .defines(metric)
            .then(|| estimate::held_out(metric, scored, self.constraint, Random::new(0, "new rows")));
        let found = found.flatten();
        let interval = found.as_ref().and_then(|found| Some([found.low?, found.high?]));
        NewScore { metric, value: found.map(|found| found.value), interval, expected }
    }

    /// Whether the metric has a value here that is more than a convention for dividing by 0.
    pub fn defines(self, metric: Metric) -> bool {
        let target = self.target;
        let values =
            || (0..target.columns.len()).flat_map(|it| self.rows.iter().filter_map(move |&row| target.get(it, row)));
        match (metric, target.positive().filter(|_| metric.is_of_positive_class()).map(f64::from)) {
            (Metric::Mape, _) => values().all(|value| value != 0.0),
            (Metric::PoissonDeviance, _) => values().all(|value| value >= 0.0),
            (Metric::Cost, _) => true,
            (Metric::Specificity, Some(positive)) => values().any(|class| class != positive),
            (Metric::Precision, Some(positive)) if !self.predictions.values.contains(&positive) => false,
            (_, Some(positive)) => values().any(|class| class == positive),
            (_, None) => !self.lacks_class(metric) || values().any(|class| Some(class) != values().next()),
        }
    }

    /// Whether the metric averages over, or ranks, a class that these rows lack.
    pub fn lacks_class(self, metric: Metric) -> bool {
        let lacks = |column: usize| {
            let mut is_present = vec![false; self.target.columns[column].classes()];
            let classes = self.rows.iter().filter_map(|&row| self.target.get(column, row));
            classes.for_each(|class| is_present.get_mut(class as usize).into_iter().for_each(|it| *it = true));
            (0..)
                .zip(is_present)
                .any(|(class, is_present)| !is_present && metric.needs_class(class, self.target.positive()))
        };
        metric != Metric::Cost && (0..self.target.columns.len()).any(lacks)
    }
}

impl Model {
    /// Its run's metrics with their expected scores, or else the usual ones.
    pub(super) fn monitored_metrics(&self) -> Vec<(Metric, Option<f64>)> {
        if self.origin.scores.is_empty() {
            return Metric::defaults(&self.training().target).into_iter().map(|metric| (metric, None)).collect();
        }
        self.origin.scores.clone()
    }

    /// How a score on so many rows compares with the estimate. By Newcombe's method, the sides of the two intervals
    /// that face each other add in quadrature.
    pub(super) fn change(&self, score: &NewScore, rows: usize) -> Option<Change> {
        let (value, [low, high], expected) = (score.value?, score.interval?, score.expected?);
        let [expected_low, expected_high] = self.origin.interval?;
        let [own, of_estimate] = if value > expected {
            [value - low, expected_high - expected]
        } else {
            [high - value, expected - expected_low]
        };
        // A small batch that lacks the rare and costly rows looks steadier than it is. So it is taken to vary at least as
        // much as so few of the estimate's rows would.
        let estimated_rows = self.origin.rows.unwrap_or(self.training().features.rows());
        let typical =
            (expected_high - expected).min(expected - expected_low) * (estimated_rows as f64 / rows as f64).sqrt();
        Some(if (value - expected).abs() <= own.max(typical).hypot(of_estimate) {
            Change::WithinChance
        } else if (value < expected) == score.metric.lower_is_better() {
            Change::Better
        } else {
            Change::Worse
        })
    }
}
