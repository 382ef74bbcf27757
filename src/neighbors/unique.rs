//! Which rows are equal. Equal rows are one *point*, so thousands of copies cost a search no more than one row.

use std::ops::Range;

use crate::sample::gather;

/// The positions of each point's rows.
#[derive(Debug, Clone)]
pub struct UniqueRows {
    /// Grouped by point, and rising within each.
    positions: Vec<u32>,
    /// Where each point's positions start, and where the last one's end. Empty if no two rows are equal.
    starts: Vec<u32>,
}

impl UniqueRows {
    /// Each of so many rows is a point of its own.
    pub fn distinct(rows: usize) -> Self {
        Self { positions: (0..rows as u32).collect(), starts: Vec::new() }
    }

    /// From each row's point, of `count`.
    pub(crate) fn grouped(point_of: &[u32], count: usize) -> Self {
        let (mut positions, mut starts) = (vec![0; point_of.len()], vec![0; count + 1]);
        point_of.iter().for_each(|&point| starts[point as usize + 1] += 1);
        (0..count).for_each(|point| starts[point + 1] += starts[point]);
        let mut next = starts.clone();
        for (position, &point) in (0..).zip(point_of) {
            positions[next[point as usize] as usize] = position;
            next[point as usize] += 1;
        }
        Self { positions, starts }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        if self.are_distinct() { self.positions.len() } else { self.starts.len() - 1 }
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
    pub(super) fn all_positions(&self) -> &[u32] {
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
            return Self { positions: gather(&self.positions, order), starts: Vec::new() };
        }
        let (mut positions, mut starts) = (Vec::with_capacity(self.positions.len()), vec![0]);
        for &point in order {
            positions.extend(self.positions(point));
            starts.push(positions.len() as u32);
        }
        Self { positions, starts }
    }

    /// With the row at position `i` at `positions[i]`, which must rise.
    pub(crate) fn moved_to(&self, positions: &[u32]) -> Self {
        Self { positions: gather(positions, &self.positions), starts: self.starts.clone() }
    }
}
