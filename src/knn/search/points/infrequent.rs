//! Categories of many values, such as a customer, leave a query tied with most other rows.
//!
//! The few points that share an *infrequent* value with a query are listed by value. To every other point the distance
//! is that to its *tie group*: the points that are equal but for such values. So the index holds only the groups.

use std::sync::Arc;

use super::{Points, merge::find_equal_rows, with_elements};
use crate::{data::sample::UNSEEN, knn::neighbors::UniqueRows};

/// A tie group's code in place of an infrequent value. It matches no query's.
const INFREQUENT: u32 = UNSEEN / 2;
/// Smaller ties are as quickly listed.
const FEWEST_TIED: usize = 64;

impl Points {
    /// Adds tie groups, if the usual one is large. They are stored and measured like points, and numbered after them.
    pub fn with_tie_groups(mut self) -> Self {
        let count = self.count();
        let rows = self.unique.all_positions().len();
        // A frequent value has more rows than a usual K, and a column has few such values.
        let most_rows = (2 * rows.isqrt()).max(128);
        let mut coarse = self.codes.clone();
        let mut listed = Vec::new();
        for column in 0..self.categories {
            let codes = || self.codes.iter().skip(column).step_by(self.categories).copied().zip(0u32..);
            let mut rows_of = vec![0; codes().map(|(code, _)| code as usize + 1).max().unwrap_or(0).min(16 * rows)];
            let values = rows_of.len() as u32;
            let known = || codes().filter(|&(code, _)| code < values);
            known().for_each(|(code, point)| rows_of[code as usize] += self.unique.positions(point).len());
            for (code, point) in known().filter(|&(code, _)| rows_of[code as usize] <= most_rows) {
                coarse[point as usize * self.categories + column] = INFREQUENT;
                listed.push(((column as u32, code), point));
            }
        }
        if 10 * listed.len() <= count {
            return self;
        }
        std::mem::swap(&mut self.codes, &mut coarse);
        let (group_of, firsts) = with_elements!(&self.cells, cells => find_equal_rows(&self, cells));
        std::mem::swap(&mut self.codes, &mut coarse);
        let members = UniqueRows::grouped(&group_of, firsts.len());
        if group_of.iter().map(|&group| members.positions(group).len()).sum::<usize>() < FEWEST_TIED * count {
            return self;
        }
        let stride = 4 * self.quads();
        for first in firsts.into_iter().map(|first| first as usize) {
            self.codes.extend(&coarse[first * self.categories..][..self.categories]);
            match &mut self.stored_rows {
                Some(rows) => rows.push(rows[first]),
                None => with_elements!(&mut self.cells, cells => {
                    Arc::make_mut(cells).extend_from_within(first * stride..(first + 1) * stride)
                }),
            }
        }
        listed.sort_unstable();
        Self { unique: Arc::new(self.unique.with_tie_groups(group_of, &members)), infrequent: listed, ..self }
    }

    /// What an index holds: the tie groups if there are any, and else the points.
    pub(in crate::knn::search) fn indexed(&self) -> std::ops::Range<u32> {
        let first = if self.unique.has_tie_groups() { self.count() } else { 0 };
        first as u32..self.unique.count_with_groups() as u32
    }

    /// Adds the points that share an infrequent value with a row of these codes, each once.
    #[inline]
    pub(in crate::knn::search) fn add_matches(&self, codes: &[u32], to: &mut Vec<u32>) {
        let is_infrequent = |point: u32, column: usize| {
            self.unique.tie_group(point).is_some_and(|group| self.codes(group)[column] == INFREQUENT)
        };
        for (column, &code) in codes.iter().enumerate().take_while(|_| !self.infrequent.is_empty()) {
            let from = &self.infrequent[self.infrequent.partition_point(|it| it.0 < (column as u32, code))..];
            let is_new =
                |&point: &u32| !(0..column).any(|j| self.codes(point)[j] == codes[j] && is_infrequent(point, j));
            to.extend(from.iter().take_while(|it| it.0 == (column as u32, code)).map(|it| it.1).filter(is_new));
        }
    }
}
