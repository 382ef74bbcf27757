//! What an index is asked, and what it answers.

use super::{bound::Bound, top_k::TopK};
use crate::knn::search::points::Points;

/// What an index is going to be asked.
#[derive(Debug, Clone, Copy)]
pub struct Workload {
    pub queries: usize,
    pub are_the_points: bool,
    /// Points on a shortlist.
    pub length: usize,
}

impl Workload {
    pub(super) fn pairs(self, points: usize) -> f64 {
        self.queries as f64 * points as f64 / if self.are_the_points { 2.0 } else { 1.0 }
    }
}

/// Whether the queries were searched before.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Attempt {
    First,
    Second,
    /// With lists far longer than most queries need.
    Long,
}

/// Asks for a shortlist of this length for each of the queries `ids`.
pub struct ShortlistRequest<'a> {
    pub queries: &'a Points,
    pub ids: &'a [u32],
    /// Whether the queries are exactly the index's points.
    pub are_the_points: bool,
    pub length: usize,
    /// What is enough for half of the queries, if that is known to be less.
    pub usual_length: usize,
    pub attempt: Attempt,
    /// Is told how many more queries' worth of work is done.
    pub advance: &'a (dyn Fn(f64) + Sync),
}

impl<'a> ShortlistRequest<'a> {
    pub fn new(queries: &'a Points, ids: &'a [u32], length: usize) -> Self {
        Self {
            queries,
            ids,
            are_the_points: false,
            length,
            usual_length: length,
            attempt: Attempt::First,
            advance: &|_| {},
        }
    }
}

/// Takes shortlists, on any thread and in any order.
pub(super) type Each<'a> = &'a (dyn Fn(&Shortlists) + Sync);

/// The shortlists of some queries.
pub struct Shortlists<'a> {
    pub queries: &'a [u32],
    /// The point in each slot.
    pub(super) points: &'a [u32],
    /// `None` if every point is on every list.
    pub(super) kept: Option<(&'a TopK, LowerBound<'a>)>,
}

impl Shortlists<'_> {
    /// Writes the `i`-th query's shortlist, and returns its radius: no other point is nearer than that.
    #[inline]
    pub fn write(&self, i: usize, to: &mut Vec<u32>) -> f64 {
        to.clear();
        let Some((top_k, lower_bound)) = self.kept else {
            to.extend(self.points);
            return f64::INFINITY;
        };
        to.extend(top_k.kept(i).1.iter().map(|&slot| self.points[slot as usize]));
        if let outliers @ [_, ..] = lower_bound.bound.outliers() {
            to.retain(|point| outliers.binary_search(point).is_err());
            to.extend(outliers);
        }
        lower_bound.of(i, self.queries[i])(top_k.cutoffs[i])
    }

    /// How long the `i`-th query's list had to be for its radius to pass `distance`.
    pub fn length_to_cover(&self, i: usize, distance: f64) -> usize {
        let Some((top_k, lower_bound)) = self.kept else { return 1 };
        let lower_bound = lower_bound.of(i, self.queries[i]);
        1 + top_k.kept(i).0.iter().filter(|&&key| lower_bound(key) <= distance).count()
    }
}

/// Turns a *key*, which is an index's rough sum of terms, into the least that the distance can be in any fold.
#[derive(Clone, Copy)]
pub(super) struct LowerBound<'a> {
    pub bound: &'a Bound,
    pub factor: f64,
    /// For each of the queries that were shortlisted together.
    pub rounding_errors: &'a [f64],
    pub queries: &'a Points,
}

impl LowerBound<'_> {
    /// For the `i`-th of those queries.
    #[inline]
    fn of(self, i: usize, query: u32) -> impl Fn(f32) -> f64 {
        let norm = self.bound.norm;
        let correction = self.bound.correction(self.queries, query);
        let factor = self.factor;
        let error = self.rounding_errors[i];
        // The smallest 32-bit floats lose their relative precision.
        let rough = move |key: f32| norm.root((f64::from(key) - 1e-36).max(0.0));
        move |key| if key.is_finite() { correction.apply(rough(key) * factor - error) } else { f64::INFINITY }
    }
}
