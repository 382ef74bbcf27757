//! Which rows are equal. Equal rows are one *point*, so thousands of copies cost a search no more than one row.
//!
//! Points that tie for most queries may also form *tie groups*, which are numbered after them. As a neighbour, a group
//! stands for those of its rows that no earlier neighbour does.

use std::ops::Range;

use crate::data::sample::gather;

/// The positions of each point's rows.
#[derive(Debug, Clone, Default)]
pub struct UniqueRows {
    /// Grouped by point, and rising within each.
    positions: Vec<u32>,
    /// Where each point's positions start, and where the last one's end. Empty if no two rows are equal.
    starts: Vec<u32>,
    /// Each point's tie group, if there are any.
    group_of: Vec<u32>,
}

impl UniqueRows {
    /// Each of so many rows is a point of its own.
    pub fn distinct(rows: usize) -> Self {
        Self { positions: (0..rows as u32).collect(), ..Self::default() }
    }

    /// From each row's point, of `count`.
    pub(crate) fn grouped(point_of: &[u32], count: usize) -> Self {
        let mut positions = vec![0; point_of.len()];
        let mut starts = vec![0; count + 1];
        point_of.iter().for_each(|&point| starts[point as usize + 1] += 1);
        (0..count).for_each(|point| starts[point + 1] += starts[point]);
        let mut next = starts.clone();
        for (position, &point) in (0..).zip(point_of) {
            positions[next[point as usize] as usize] = position;
            next[point as usize] += 1;
        }
        Self { positions, starts, ..Self::default() }
    }

    /// With these tie groups: each point's, counted from 0, and each one's points.
    pub(crate) fn with_tie_groups(&self, group_of: Vec<u32>, members: &Self) -> Self {
        let count = self.count() as u32;
        let mut positions = self.positions.clone();
        let mut starts: Vec<u32> = (0..count).map(|point| self.span(point).start as u32).collect();
        for group in 0..members.count() as u32 {
            let start = positions.len();
            positions.extend(members.positions(group).iter().flat_map(|&point| self.positions(point)));
            positions[start..].sort_unstable();
            starts.push(start as u32);
        }
        starts.push(positions.len() as u32);
        Self { positions, starts, group_of: group_of.into_iter().map(|group| count + group).collect() }
    }

    /// The number of points.
    #[inline]
    pub fn count(&self) -> usize {
        if self.has_tie_groups() { self.group_of.len() } else { self.count_with_groups() }
    }

    /// The number of points and tie groups.
    #[inline]
    pub(crate) fn count_with_groups(&self) -> usize {
        if self.are_distinct() { self.positions.len() } else { self.starts.len() - 1 }
    }

    #[inline]
    pub(crate) fn has_tie_groups(&self) -> bool {
        !self.group_of.is_empty()
    }

    /// The tie group that a point is in; `None` without groups, and for a group itself.
    #[inline]
    pub fn tie_group(&self, point: u32) -> Option<u32> {
        self.group_of.get(point as usize).copied()
    }

    /// Whether no two rows are equal.
    #[inline]
    pub fn are_distinct(&self) -> bool {
        self.starts.is_empty()
    }

    /// The positions of the rows that are this point, rising.
    #[inline]
    pub fn positions(&self, point: u32) -> &[u32] {
        &self.positions[self.span(point)]
    }

    /// The position of a point's first row. Unlike the point's number, it is the same for every index.
    #[inline]
    pub fn first_row(&self, point: u32) -> u32 {
        self.positions[if self.are_distinct() { point } else { self.starts[point as usize] } as usize]
    }

    /// Every point's positions, one point after another.
    pub(crate) fn all_positions(&self) -> &[u32] {
        &self.positions
    }

    /// A point's part of [`UniqueRows::all_positions`].
    #[inline]
    pub(super) fn span(&self, point: u32) -> Range<usize> {
        let point = point as usize;
        if self.are_distinct() {
            point..point + 1
        } else {
            self.starts[point] as usize..self.starts[point + 1] as usize
        }
    }

    /// With point `order[i]` as point `i`.
    pub(crate) fn reordered(&self, order: &[u32]) -> Self {
        if self.are_distinct() {
            return Self { positions: gather(&self.positions, order), ..Self::default() };
        }
        let mut positions = Vec::with_capacity(self.positions.len());
        let mut starts = vec![0];
        for &point in order {
            positions.extend(self.positions(point));
            starts.push(positions.len() as u32);
        }
        Self { positions, starts, ..Self::default() }
    }

    /// With the row at position `i` at `positions[i]`, which must rise.
    pub(crate) fn moved_to(&self, positions: &[u32]) -> Self {
        Self { positions: gather(positions, &self.positions), starts: self.starts.clone(), ..Self::default() }
    }
}
