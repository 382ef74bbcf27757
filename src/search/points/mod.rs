//! Rows laid out for measuring. Equal rows are one point.

mod cells;
mod merge;

use rayon::prelude::*;

use crate::sample::gather;
pub(super) use cells::{Cell, Cells, with_cells};

/// Some rows of some columns. A row is known by its *position* in `rows`.
#[derive(Debug, Clone)]
pub struct Columns<'a> {
    /// NaN where a number is missing.
    pub numbers: Vec<&'a [f64]>,
    /// Codes, which only match or differ.
    pub categories: Vec<&'a [u32]>,
    /// The rows to take from each column.
    pub rows: &'a [u32],
}

/// The distinct rows of some [`Columns`], numbered in the order in which they first appear, unless an index has put
/// them in its own.
#[derive(Debug)]
pub struct Points {
    count: usize,
    /// Number columns.
    pub(super) width: usize,
    pub(super) cells: Cells,
    /// For each number column, whether a row lacks it.
    pub(super) gaps: Vec<bool>,
    pub(super) has_gaps: bool,
    /// Category columns.
    pub(super) categories: usize,
    codes: Vec<u32>,
    /// Positions, grouped by point and rising within each.
    members: Vec<u32>,
    /// Where each point's members start; empty if no two rows are equal.
    starts: Vec<u32>,
}

const ROWS_PER_TASK: usize = 512;

impl Points {
    /// Copies the rows, and merges equal ones.
    pub fn new(columns: &Columns) -> Self {
        let width = columns.numbers.len();
        let rows = columns.rows;
        let cells = Cells::narrowest(columns);
        let has_gap = |column: &&[f64]| rows.iter().any(|&row| column[row as usize].is_nan());
        let gaps = match cells {
            Cells::Bytes(_) => vec![false; width],
            _ if rows.len() * width > 100_000 => columns.numbers.par_iter().map(has_gap).collect(),
            _ => columns.numbers.iter().map(has_gap).collect(),
        };
        let codes = rows.iter().flat_map(|&row| columns.categories.iter().map(move |codes| codes[row as usize]));
        let mut points = Self {
            count: rows.len(),
            width,
            cells,
            has_gaps: gaps.contains(&true),
            gaps,
            categories: columns.categories.len(),
            codes: codes.collect(),
            members: (0..rows.len() as u32).collect(),
            starts: Vec::new(),
        };
        if rows.len() > 1 {
            points.merge_equal_rows();
        }
        points
    }

    /// The number of distinct rows.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.members.len()
    }

    /// The memory that the numbers take.
    pub(crate) fn bytes(&self) -> usize {
        with_cells!(&self.cells, cells => size_of_val(&cells[..]))
    }

    /// Whether no two rows are equal.
    #[inline]
    pub fn are_distinct(&self) -> bool {
        self.starts.is_empty()
    }

    /// The positions of the rows that are this point, rising.
    #[inline]
    pub fn members(&self, point: u32) -> &[u32] {
        &self.members[self.span(point)]
    }

    /// Every point's members, one after another.
    pub(super) fn all_members(&self) -> &[u32] {
        &self.members
    }

    /// A point's part of [`Points::all_members`].
    #[inline]
    pub(super) fn span(&self, point: u32) -> std::ops::Range<usize> {
        let point = point as usize;
        if self.are_distinct() {
            point..point + 1
        } else {
            self.starts[point] as usize..self.starts[point + 1] as usize
        }
    }

    /// The position of a point's first row. Unlike the point's number, it is the same for every index.
    #[inline]
    pub fn first_row(&self, point: u32) -> u32 {
        self.members[if self.are_distinct() { point } else { self.starts[point as usize] } as usize]
    }

    /// Makes point `order[i]` point `i`.
    pub(super) fn renumber(&mut self, order: &[u32]) {
        let quads = self.quads();
        with_cells!(&mut self.cells, cells => *cells = rows_in_order(cells, quads, order));
        self.codes = rows_in_order(&self.codes, self.categories, order);
        if self.are_distinct() {
            self.members = gather(&self.members, order);
            return;
        }
        let (mut members, mut starts) = (Vec::with_capacity(self.rows()), vec![0]);
        for &point in order {
            members.extend(self.members(point));
            starts.push(members.len() as u32);
        }
        (self.members, self.starts) = (members, starts);
    }

    /// One of `count` equal parts of the points. They are cut across the first column, as queries that
    /// lie close together are searched faster.
    pub fn slab(&self, index: usize, count: usize) -> Vec<u32> {
        let mut ids: Vec<u32> = (0..self.count as u32).collect();
        let (start, end) = (self.count * index / count, self.count * (index + 1) / count);
        if count > 1 && start < end {
            let number = |id: u32| if self.width > 0 { self.number(id, 0) } else { 0.0 };
            let by_row = |a: u32, b: u32| self.first_row(a).cmp(&self.first_row(b));
            let order = |&a: &u32, &b: &u32| number(a).total_cmp(&number(b)).then_with(|| by_row(a, b));
            ids.select_nth_unstable_by(end - 1, order);
            ids[..end].select_nth_unstable_by(start, order);
        }
        ids.truncate(end);
        ids.drain(..start);
        ids
    }

    /// Fours of cells in a point.
    #[inline]
    pub(super) fn quads(&self) -> usize {
        self.width.div_ceil(4)
    }

    /// Copies a point's first `to.len()` numbers.
    #[inline]
    pub fn read(&self, point: u32, to: &mut [f64]) {
        #[inline]
        fn widen<T: Cell>(from: &[[T; 4]], to: &mut [f64]) {
            to.iter_mut().zip(from.as_flattened()).for_each(|(to, &from)| *to = from.into());
        }
        with_cells!(&self.cells, cells => widen(&cells[point as usize * self.quads()..][..self.quads()], to));
    }

    /// One of a point's numbers.
    #[inline]
    pub(super) fn number(&self, point: u32, column: usize) -> f64 {
        #[inline]
        fn widen<T: Cell>(cell: T) -> f64 {
            cell.into()
        }
        with_cells!(&self.cells, cells => widen(cells[point as usize * self.quads() + column / 4][column % 4]))
    }

    /// A point's category codes.
    #[inline]
    pub fn codes(&self, point: u32) -> &[u32] {
        &self.codes[point as usize * self.categories..][..self.categories]
    }
}

fn rows_in_order<T: Copy + Default + Send + Sync>(cells: &[T], width: usize, rows: &[u32]) -> Vec<T> {
    let mut ordered = vec![T::default(); rows.len() * width];
    let pairs = ordered.par_chunks_mut(width.max(1)).zip(rows).with_min_len(ROWS_PER_TASK);
    pairs.for_each(|(to, &row)| to.copy_from_slice(&cells[row as usize * width..][..width]));
    ordered
}
