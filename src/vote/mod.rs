//! Neighbours become predictions, for every K in one walk. Holds the tie rules, and knows no files or folds' scores.

mod classes;
mod election;
mod electorate;
mod kernels;
mod local_fit;
mod places;
mod values;
mod weighing;
mod weights;

pub use election::{Election, Outcome};
pub(crate) use electorate::Electorate;

use crate::basics::algebra::Matrix;

/// Some training rows at one distance that vote alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Voter {
    /// Their distance from the query.
    pub distance: f64,
    /// Their class's index, or their mean target.
    pub value: f64,
    /// How many they are.
    pub rows: u32,
    /// With [`Detail::Rows`], the row's position among the training rows.
    pub position: u32,
}

/// What some votings must know besides the voters.
pub(crate) struct Context<'a> {
    /// The class that a threshold refers to.
    pub positive: Option<u32>,
    /// The training rows of a class.
    pub class_size: &'a dyn Fn(u32) -> f64,
    /// Makes the matrix hold the step from the query to each voter, who were gathered in this detail.
    pub offsets: &'a Offsets<'a>,
}

type Offsets<'a> = dyn Fn(Detail, &[Voter], &mut Matrix<f64>) + 'a;

/// How finely voters must be told apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Equal rows may be one voter for each class, or one with their mean.
    Totals,
    /// Each row is a voter. Of equal rows, only the first so many are needed.
    Rows(usize),
}
