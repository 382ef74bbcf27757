//! What kind of split is wanted, what it may know of the rows, and what comes of it.

use super::Folds;
use crate::basics::{Error, Result};

pub(crate) const TEST_HELP: &str = "write 0.2 to hold out 20% of the rows, or 0 for none";
pub(crate) const FOLDS_HELP: &str = "write a whole number of at least 2, or \"loo\" for leave-one-out, or 0 for none";

/// How the rows are to be split.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plan {
    /// The fraction of the rows to hold out for the test: at least 0, and below 1.
    pub test: f64,
    /// Whether the test rows are drawn at random; if not, they are the last ones.
    pub shuffle: bool,
    /// Whether each class is spread evenly.
    pub stratify: bool,
    /// The folds of the training rows.
    pub folds: FoldCount,
    /// How often they are drawn; by default 5 times for fewer than 10,000 training rows, else once.
    pub repeats: Option<usize>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { test: 0.2, shuffle: true, stratify: true, folds: FoldCount::Usual, repeats: None }
    }
}

/// How many folds are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoldCount {
    /// Ten, or as many as the rows allow.
    Usual,
    /// This many, at least 2.
    Exactly(usize),
    /// One for each row, or for each group if there are groups.
    LeaveOneOut,
    /// No cross-validation.
    None,
}

/// What ties rows to each other.
#[derive(Debug, Clone, Copy, Default)]
pub enum Constraint<'a> {
    /// Nothing.
    #[default]
    None,
    /// Each row's group. A group stays on one side.
    Groups(&'a [u32]),
    /// Each row's time. Rows are predicted from earlier ones only.
    Times(&'a [f64]),
    /// Both: rows are predicted from earlier rows of other groups only.
    GroupsInTime(&'a [u32], &'a [f64]),
}

impl<'a> Constraint<'a> {
    /// That of rows with these groups and times.
    pub fn new(groups: Option<&'a [u32]>, times: Option<&'a [f64]>) -> Self {
        match (groups, times) {
            (None, None) => Self::None,
            (Some(groups), None) => Self::Groups(groups),
            (None, Some(times)) => Self::Times(times),
            (Some(groups), Some(times)) => Self::GroupsInTime(groups, times),
        }
    }

    /// Each row's group, if there are groups.
    pub fn groups(self) -> Option<&'a [u32]> {
        match self {
            Self::Groups(groups) | Self::GroupsInTime(groups, _) => Some(groups),
            Self::None | Self::Times(_) => None,
        }
    }

    /// Each row's time, if there are times.
    pub fn times(self) -> Option<&'a [f64]> {
        match self {
            Self::Times(times) | Self::GroupsInTime(_, times) => Some(times),
            Self::None | Self::Groups(_) => None,
        }
    }
}

/// What a split may know about the rows. Each slice has an item for every row, and codes count up from 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct SplitInput<'a> {
    /// How many there are.
    pub count: usize,
    /// Their classes, for classification.
    pub classes: Option<&'a [u32]>,
    /// What ties them to each other.
    pub constraint: Constraint<'a>,
    /// With times: how long before the scored rows those that are learned from must end.
    pub gap: f64,
    /// Their folds, if those are given. They need not all occur.
    pub given_folds: Option<&'a [u32]>,
    /// If the test rows are given: the first of them. They run to the end.
    pub first_test_row: Option<usize>,
}

/// The part that each row plays. With a gap, or groups in time, some rows are neither training nor test rows.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The training rows, in rising order.
    pub train: Vec<u32>,
    /// The test rows, in rising order.
    pub test: Vec<u32>,
    /// The folds of the training rows, unless cross-validation is off.
    pub folds: Option<Folds>,
}

impl Split {
    /// The fewest rows that any model of this split learns from, which is the largest K there can be.
    pub fn fewest_train_rows(&self) -> usize {
        self.folds.as_ref().map_or(self.train.len(), Folds::fewest_train_rows)
    }
}

impl Plan {
    /// Holds out the test rows, and divides the others into folds.
    #[doc(hidden)]
    pub fn split(&self, rows: &SplitInput, seed: u64) -> Result<Split> {
        self.split_with(rows, None, seed)
    }

    /// The same, unless the folds of the training rows are given.
    pub(crate) fn split_with(&self, rows: &SplitInput, given: Option<&Folds>, seed: u64) -> Result<Split> {
        self.check()?;
        let parts = self.parts(rows, seed)?;
        let [train, test]: [Vec<u32>; 2] =
            [0, 1].map(|part| (0..rows.count as u32).filter(|&row| parts[row as usize] == part).collect());
        let folds = if given.is_some() { given.cloned() } else { self.folds_of(rows, &train, seed)? };
        Ok(Split { train, test, folds })
    }

    /// Refuses what is wrong whatever the rows.
    pub(crate) fn check(&self) -> Result<()> {
        let (key, expected, found, help) = match *self {
            Self { test, .. } if !(0.0..1.0).contains(&test) => {
                ("split.test", "a fraction of at least 0 and below 1", test.to_string(), TEST_HELP)
            }
            Self { folds: FoldCount::Exactly(count @ ..2), .. } => {
                ("cv.folds", "a number of folds", count.to_string(), FOLDS_HELP)
            }
            Self { repeats: Some(0), .. } => {
                ("cv.repeats", "at least 1", "0".to_owned(), "leave it out for the default")
            }
            _ => return Ok(()),
        };
        Err(Error::input(format!("{key}: expected {expected}, found {found}")).key(key, None).help(help))
    }
}
