//! Rows laid out for measuring. Equal rows are one point.

mod merge;
mod storage;

use std::sync::Arc;

use rayon::prelude::*;

use crate::neighbors::UniqueRows;
use merge::{find_equal_rows, keep_rows};
pub use storage::Columns;
use storage::ROWS_PER_TASK;
pub(super) use storage::{Element, Storage, with_elements};

/// The distinct rows of some [`Columns`], numbered in the order in which they first appear, unless an index has put
/// them in its own.
#[derive(Debug)]
pub struct Points {
    /// Number columns.
    pub(super) width: usize,
    pub(super) cells: Storage,
    /// For each number column, whether a row lacks it.
    pub(super) missing: Vec<bool>,
    pub(super) has_missing: bool,
    /// Category columns.
    pub(super) categories: usize,
    codes: Vec<u32>,
    unique: Arc<UniqueRows>,
}

impl Points {
    /// Copies the rows, and merges equal ones.
    pub fn new(columns: &Columns) -> Self {
        let width = columns.numbers.len();
        let rows = columns.rows;
        let mut cells = Storage::narrowest(columns);
        let has_nan = |column: &&[f64]| rows.iter().any(|&row| column[row as usize].is_nan());
        let missing = match cells {
            Storage::Uint8(_) => vec![false; width],
            _ if rows.len() * width > 100_000 => columns.numbers.par_iter().map(has_nan).collect(),
            _ => columns.numbers.iter().map(has_nan).collect(),
        };
        let codes = rows.iter().flat_map(|&row| columns.categories.iter().map(move |codes| codes[row as usize]));
        let (mut codes, mut unique): (Vec<u32>, _) = (codes.collect(), UniqueRows::distinct(rows.len()));
        let categories = columns.categories.len();
        if rows.len() > 1 {
            let (point_of, firsts) = with_elements!(&cells, cells => find_equal_rows(cells, &codes, rows.len()));
            if firsts.len() < rows.len() {
                with_elements!(&mut cells, cells => keep_rows(cells, width.div_ceil(4), &firsts));
                keep_rows(&mut codes, categories, &firsts);
                unique = UniqueRows::grouped(&point_of, firsts.len());
            }
        }
        Self {
            width,
            cells,
            has_missing: missing.contains(&true),
            missing,
            categories,
            codes,
            unique: Arc::new(unique),
        }
    }

    /// With the row at position `i` known by `positions[i]`, which must rise.
    pub(crate) fn moved_to(self, positions: &[u32]) -> Self {
        Self { unique: Arc::new(self.unique.moved_to(positions)), ..self }
    }

    /// The rows that each point stands for.
    #[inline]
    pub fn unique(&self) -> &Arc<UniqueRows> {
        &self.unique
    }

    /// The number of distinct rows.
    pub fn count(&self) -> usize {
        self.unique.count()
    }

    /// Every point's number.
    pub fn ids(&self) -> Vec<u32> {
        (0..self.count() as u32).collect()
    }

    /// The number columns and the categories.
    pub fn dimensions(&self) -> usize {
        self.width + self.categories
    }

    /// The memory that the numbers take.
    pub(crate) fn bytes(&self) -> usize {
        with_elements!(&self.cells, cells => size_of_val(&cells[..]))
    }

    /// Makes point `order[i]` point `i`.
    pub(super) fn renumber(&mut self, order: &[u32]) {
        let quads = self.quads();
        with_elements!(&mut self.cells, cells => *cells = rows_in_order(cells, quads, order));
        self.codes = rows_in_order(&self.codes, self.categories, order);
        self.unique = Arc::new(self.unique.reordered(order));
    }

    /// One of `count` equal parts of the points. They are cut across the first column, as queries that
    /// lie close together are searched faster.
    pub fn part(&self, index: usize, count: usize) -> Vec<u32> {
        let mut ids = self.ids();
        let (start, end) = (ids.len() * index / count, ids.len() * (index + 1) / count);
        if count > 1 && start < end {
            let number = |id: u32| if self.width > 0 { self.number(id, 0) } else { 0.0 };
            let by_row = |a: u32, b: u32| self.unique.first_row(a).cmp(&self.unique.first_row(b));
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
        fn widen<T: Element>(from: &[[T; 4]], to: &mut [f64]) {
            to.iter_mut().zip(from.as_flattened()).for_each(|(to, &from)| *to = from.into());
        }
        with_elements!(&self.cells, cells => widen(&cells[point as usize * self.quads()..][..self.quads()], to));
    }

    /// One of a point's numbers.
    #[inline]
    pub(super) fn number(&self, point: u32, column: usize) -> f64 {
        #[inline]
        fn widen<T: Element>(cell: T) -> f64 {
            cell.into()
        }
        with_elements!(&self.cells, cells => widen(cells[point as usize * self.quads() + column / 4][column % 4]))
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
