//! What is to be predicted, and how much each row counts.

use std::{fmt, str::FromStr};

use super::{Column, Costs, LARGEST_NUMBER, gather};
use crate::basics::{Error, Named, parse_among};

/// The kind of thing that is predicted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// One of some classes.
    Classification,
    /// A number.
    Regression,
}

impl Named for Task {
    const NAMES: &'static [&'static str] = &["classification", "regression"];
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        parse_among([Self::Classification, Self::Regression], "task", word)
    }
}

/// One target, for every row.
#[derive(Debug, Clone, PartialEq)]
pub enum TargetColumn {
    /// Classification.
    Classes {
        /// Each row's class, as an index in class order.
        labels: Vec<u32>,
        /// The number of classes.
        count: usize,
        /// The class that precision, recall, F1 and a threshold refer to.
        positive: Option<u32>,
        /// What each mistake costs.
        costs: Costs,
        /// Whether the class order runs from low to high.
        is_ordinal: bool,
    },
    /// Regression.
    Values(Vec<f64>),
}

static NO_COSTS: Costs = Costs { by_class: Vec::new(), pairs: Vec::new() };

impl TargetColumn {
    /// Each row's index among `count` classes, which have no order and no costs.
    pub fn of_labels(labels: Vec<u32>, count: usize, positive: Option<u32>) -> Self {
        Self::Classes { labels, count, positive, costs: Costs::default(), is_ordinal: false }
    }

    /// A row's value, or its class index.
    #[inline]
    pub fn of(&self, row: u32) -> f64 {
        match self {
            Self::Classes { labels, .. } => f64::from(labels[row as usize]),
            Self::Values(values) => values[row as usize],
        }
    }

    /// The number of classes; 0 for regression.
    pub fn classes(&self) -> usize {
        if let Self::Classes { count, .. } = self { *count } else { 0 }
    }

    /// The positive class, if one is named.
    pub fn positive(&self) -> Option<u32> {
        if let Self::Classes { positive, .. } = self { *positive } else { None }
    }

    /// What each mistake costs.
    pub fn costs(&self) -> &Costs {
        if let Self::Classes { costs, .. } = self { costs } else { &NO_COSTS }
    }

    /// Whether it has classes that run from low to high.
    pub fn is_ordinal(&self) -> bool {
        matches!(self, Self::Classes { is_ordinal: true, .. })
    }

    fn rows(&self) -> usize {
        match self {
            Self::Classes { labels, .. } => labels.len(),
            Self::Values(values) => values.len(),
        }
    }

    /// A target of the same kind, with these values or class indices.
    fn with_values(&self, values: impl Iterator<Item = f64>) -> Self {
        match *self {
            Self::Classes { count, positive, ref costs, is_ordinal, .. } => {
                let labels = values.map(|class| class as u32).collect();
                Self::Classes { labels, count, positive, costs: costs.clone(), is_ordinal }
            }
            Self::Values(_) => Self::Values(values.collect()),
        }
    }

    fn is_valid(&self) -> bool {
        match self {
            Self::Classes { labels, count, positive, costs, .. } => {
                labels.iter().chain(positive).all(|&class| (class as usize) < *count) && costs.suit(*count)
            }
            Self::Values(values) => values.iter().all(|value| value.abs() <= LARGEST_NUMBER),
        }
    }
}

/// One or more targets of one task, and the rows' sample weights. A method that takes no `column` tells of the first.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// The targets. Where a row lacks one of several, it holds another row's value, which [counts](Self::weight) nothing.
    pub columns: Vec<TargetColumn>,
    /// Each row's sample weight, above 0.
    pub weights: Option<Vec<f64>>,
    /// By column and then row. Empty for a column that no row lacks.
    missing: Vec<Vec<bool>>,
}

impl From<TargetColumn> for Target {
    fn from(column: TargetColumn) -> Self {
        Self::new(vec![column], None)
    }
}

impl Target {
    /// Targets that no row lacks.
    pub fn new(columns: Vec<TargetColumn>, weights: Option<Vec<f64>>) -> Self {
        Self { columns, weights, missing: Vec::new() }
    }

    /// Targets like these, each with these values or class indices. NaN is a missing one.
    pub(crate) fn of_values<'a>(
        columns: impl Iterator<Item = (TargetColumn, &'a [f64])>,
        weights: Option<Vec<f64>>,
    ) -> Self {
        let of_column = |(like, values): (TargetColumn, &[f64])| {
            let fill = values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
            let missing =
                values.iter().any(|value| value.is_nan()).then(|| values.iter().map(|it| it.is_nan()).collect());
            (
                like.with_values(values.iter().map(|&it| if it.is_nan() { fill } else { it })),
                missing.unwrap_or_default(),
            )
        };
        let (columns, missing) = columns.map(of_column).unzip();
        Self { columns, weights, missing }.tidied()
    }

    /// So that equal targets compare equal.
    fn tidied(mut self) -> Self {
        if !self.missing.iter().flatten().any(|&lacks| lacks) {
            self.missing.clear();
        }
        self
    }

    /// The first target, which is usually the only one.
    #[inline]
    pub fn first(&self) -> &TargetColumn {
        &self.columns[0]
    }

    /// Whether there is more than one.
    pub fn are_several(&self) -> bool {
        self.columns.len() > 1
    }

    /// The task that the targets set.
    pub fn task(&self) -> Task {
        match self.first() {
            TargetColumn::Classes { .. } => Task::Classification,
            TargetColumn::Values(_) => Task::Regression,
        }
    }

    /// A row's value, or its class index.
    #[inline]
    pub fn of(&self, row: u32) -> f64 {
        self.first().of(row)
    }

    /// The number of classes; 0 for regression.
    pub fn classes(&self) -> usize {
        self.first().classes()
    }

    /// The positive class, if one is named.
    pub fn positive(&self) -> Option<u32> {
        self.first().positive()
    }

    /// What each mistake costs.
    pub fn costs(&self) -> &Costs {
        self.first().costs()
    }

    /// Whether every target has classes that run from low to high.
    pub fn is_ordinal(&self) -> bool {
        self.columns.iter().all(TargetColumn::is_ordinal)
    }

    /// A row's value or class index of one target; `None` if it lacks that one.
    #[inline]
    pub fn get(&self, column: usize, row: u32) -> Option<f64> {
        let is_missing = self.missing.get(column).and_then(|rows| rows.get(row as usize)).is_some_and(|&it| it);
        (!is_missing).then(|| self.columns[column].of(row))
    }

    /// The same for every row, with NaN where it is missing.
    pub fn values(&self, column: usize) -> Vec<f64> {
        (0..self.first().rows() as u32).map(|row| self.get(column, row).unwrap_or(f64::NAN)).collect()
    }

    /// Those of the rows that have this target.
    pub(crate) fn present(&self, column: usize, rows: &[u32]) -> Vec<u32> {
        rows.iter().copied().filter(|&row| self.get(column, row).is_some()).collect()
    }

    /// A row's sample weight, or 1 without any.
    #[inline]
    pub fn sample_weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    /// How much a row counts for one target: its sample weight, or 0 if it lacks that target.
    #[inline]
    pub fn weight(&self, column: usize, row: u32) -> f64 {
        self.get(column, row).map_or(0.0, |_| self.sample_weight(row))
    }

    /// The same for each of these rows; `None` if every row of the table counts 1.
    pub(crate) fn weights_of(&self, column: usize, rows: &[u32]) -> Option<Vec<f64>> {
        let are_unequal = self.weights.is_some() || self.missing.get(column).is_some_and(|rows| !rows.is_empty());
        are_unequal.then(|| rows.iter().map(|&row| self.weight(column, row)).collect())
    }

    /// A row's targets, as words that are the same for equal values.
    pub(crate) fn words(&self, row: u32) -> impl Iterator<Item = u64> {
        (0..self.columns.len()).map(move |column| Column::word(self.get(column, row).unwrap_or(f64::NAN)))
    }

    /// A copy of one target, with the weights.
    pub(crate) fn only(&self, column: usize) -> Self {
        let missing = Vec::from_iter(self.missing.get(column).cloned());
        Self { columns: vec![self.columns[column].clone()], weights: self.weights.clone(), missing }.tidied()
    }

    /// A copy of these rows.
    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            columns: self.columns.iter().map(|it| it.with_values(rows.iter().map(|&row| it.of(row)))).collect(),
            weights: self.weights.as_ref().map(|weights| gather(weights, rows)),
            missing: self.missing.iter().map(|it| if it.is_empty() { Vec::new() } else { gather(it, rows) }).collect(),
        }
    }

    /// Refuses what a program has put together wrongly for so many rows.
    pub(crate) fn check(&self, rows: usize) -> Result<(), Error> {
        let mut lengths = self.columns.iter().map(TargetColumn::rows).chain(self.weights.iter().map(Vec::len));
        let is_unusable = |weight: &f64| !(*weight > 0.0 && *weight <= LARGEST_NUMBER);
        let cause = if let Some(length) = lengths.find(|&length| length != rows) {
            format!("there are {rows} rows, but {length} targets or weights")
        } else if self.columns.is_empty() || self.columns.iter().any(|it| (it.classes() > 0) != (self.classes() > 0)) {
            "there must be one or more targets, all of one task".to_owned()
        } else if !self.columns.iter().all(TargetColumn::is_valid) {
            "a target is NaN, larger than 1e100, or none of its classes".to_owned()
        } else if let Some(row) = self.weights.iter().flatten().position(is_unusable) {
            format!(
                "the weight of row {} is {}, but it must be above 0 and finite",
                row + 1,
                self.sample_weight(row as u32)
            )
        } else {
            return Ok(());
        };
        Err(Error::input(cause))
    }
}

/// Kish's effective sample size: the equally weighted rows whose mean would be as precise as one under these weights.
pub fn effective_rows(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = weights.clone().fold(f64::MIN_POSITIVE, f64::max);
    let [sum, squares] =
        weights.map(|it| it / largest).fold([0.0; 2], |[sum, squares], it| [sum + it, squares + it * it]);
    if sum > 0.0 { sum * sum / squares } else { 0.0 }
}
