//! Keeps the nearest of the points that it is offered.

use crate::knn::{
    neighbors::{Neighbor, Request, TIE},
    preprocess::PairwiseRows,
};

/// The neighbours of one query in one fold, so far.
pub struct Nearest<'a> {
    points: &'a PairwiseRows,
    request: Request,
    /// How many of a point's rows the fold trains on.
    rows_of: &'a dyn Fn(u32) -> u32,
    kept: Vec<Neighbor>,
    /// When so many are kept, they are thinned.
    room: usize,
    limit: f64,
}

impl<'a> Nearest<'a> {
    pub fn new(points: &'a PairwiseRows, request: Request, rows_of: &'a dyn Fn(u32) -> u32) -> Self {
        Self { points, request, rows_of, kept: Vec::new(), room: 2 * request.k + 8, limit: f64::INFINITY }
    }

    /// Whether a point with this sum may be among the neighbours.
    #[inline]
    pub fn may_take(&self, point: u32, sum: f64) -> bool {
        sum <= self.limit && (self.rows_of)(point) > 0
    }

    #[inline]
    pub fn offer(&mut self, point: u32, sum: f64) {
        if self.may_take(point, sum) {
            self.kept.push(Neighbor { distance: self.points.distance(sum), point, rows: (self.rows_of)(point) });
            if self.kept.len() >= self.room {
                self.thin();
            }
        }
    }

    /// Lowers the limit without a sort. Each point has a row, so the K-th row is no farther than the K-th point.
    fn thin(&mut self) {
        let (_, kth, farther) = self.kept.select_nth_unstable_by_key(self.request.k - 1, |it| it.distance.to_bits());
        let past_ties = kth.distance * (1.0 + 2.0 * TIE);
        let next = farther.iter().map(|it| it.distance).filter(|&it| it > past_ties).fold(f64::INFINITY, f64::min);
        let radius = if self.request.and_next { next } else { past_ties };
        self.kept.retain(|it| it.distance <= radius);
        self.set_limit(radius);
    }

    /// Offers every point, with these sums. Few are within the limit, and they are picked out without a branch.
    pub fn offer_all(&mut self, sums: &[f64]) {
        for (first, sums) in (0..).step_by(64).zip(sums.chunks(64)) {
            let mut within = (0..).zip(sums).fold(0u64, |bits, (i, &sum)| bits | u64::from(sum <= self.limit) << i);
            while within != 0 {
                self.offer(first + within.trailing_zeros(), sums[within.trailing_zeros() as usize]);
                within &= within - 1;
            }
        }
    }

    /// The largest sum that a further neighbour can have.
    pub fn limit(&mut self) -> f64 {
        self.cut();
        self.limit
    }

    /// Nearest first, and equal distances by first row.
    pub fn neighbors(&mut self) -> &[Neighbor] {
        self.cut();
        &self.kept
    }

    fn cut(&mut self) {
        // No distance is negative, so their bits are in the same order.
        self.kept.sort_unstable_by_key(|it| u128::from(it.distance.to_bits()) << 32 | u128::from(it.point));
        let (count, radius) = self.request.cut(&self.kept);
        self.kept.truncate(count);
        self.set_limit(radius);
    }

    fn set_limit(&mut self, radius: f64) {
        self.room = self.room.max(2 * self.kept.len());
        self.limit = self.points.largest_sum_within(radius);
    }
}
