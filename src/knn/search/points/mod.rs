//! Rows laid out for measuring. Equal rows are one point.

mod infrequent;
mod merge;
mod storage;

use std::sync::Arc;

use merge::{find_equal_rows, keep_rows};
pub use storage::Columns;
use storage::ROWS_PER_TASK;
pub(super) use storage::{Element, PointStorage, with_elements};

use crate::{basics::parallel, knn::neighbors::UniqueRows};

/// The distinct rows of some [`Columns`], numbered in the order in which they first appear, unless an index has put
/// them in its own.
#[derive(Debug)]
pub struct Points {
    /// Number columns.
    pub(super) width: usize,
    pub(super) cells: PointStorage,
    /// Each point's row among the cells, if those are the data's own.
    stored_rows: Option<Vec<u32>>,
    /// For each number column, whether a row lacks it.
    pub(super) missing: Vec<bool>,
    pub(super) has_missing: bool,
    /// Category columns.
    pub(super) categories: usize,
    codes: Vec<u32>,
    unique: Arc<UniqueRows>,
    /// With tie groups: each category and infrequent code with a point that has it, sorted.
    infrequent: Vec<((u32, u32), u32)>,
}

impl Points {
    /// Copies the rows, unless they are a long vector alone, and merges equal ones.
    pub fn new(columns: &Columns) -> Self {
        let width = columns.width();
        let rows = columns.rows;
        let categories = columns.categories.len();
        let shared = PointStorage::shared(columns);
        let stored_rows = shared.is_some().then(|| rows.to_vec());
        let cells = shared.unwrap_or_else(|| PointStorage::narrowest(columns));
        let has_nan = |column: &&[f64]| rows.iter().any(|&row| column[row as usize].is_nan());
        let mut missing = match cells {
            PointStorage::Uint8(_) => vec![false; columns.numbers.len()],
            _ => parallel::map_in_tasks(50_000 / rows.len().max(1), &columns.numbers, has_nan),
        };
        for vectors in &columns.vectors {
            missing.resize(missing.len() + vectors.width(), rows.iter().any(|&row| vectors.is_missing(row)));
        }
        let codes = rows.iter().flat_map(|&row| columns.categories.iter().map(move |codes| codes[row as usize]));
        let has_missing = missing.contains(&true);
        let codes = codes.collect();
        let unique = UniqueRows::distinct(rows.len()).into();
        let infrequent = Vec::new();
        let mut points =
            Self { width, cells, stored_rows, has_missing, missing, categories, codes, unique, infrequent };
        if rows.len() > 1 {
            points.merge();
        }
        points
    }

    fn merge(&mut self) {
        let (point_of, firsts) = with_elements!(&self.cells, cells => find_equal_rows(self, cells));
        if firsts.len() < point_of.len() {
            let stride = 4 * self.quads();
            match &mut self.stored_rows {
                Some(rows) => keep_rows(rows, 1, &firsts),
                None => with_elements!(&mut self.cells, cells => keep_rows(Arc::make_mut(cells), stride, &firsts)),
            }
            keep_rows(&mut self.codes, self.categories, &firsts);
            self.unique = UniqueRows::grouped(&point_of, firsts.len()).into();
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

    /// The memory that the numbers take, shared or not: an index of them takes about half as much again.
    pub(crate) fn bytes(&self) -> usize {
        with_elements!(&self.cells, cells => size_of_val(&cells[..]))
    }

    /// Makes point `order[i]` point `i`.
    pub(super) fn renumber(&mut self, order: &[u32]) {
        let stride = 4 * self.quads();
        match &mut self.stored_rows {
            Some(rows) => *rows = rows_in_order(rows, 1, order),
            None => with_elements!(&mut self.cells, cells => *cells = rows_in_order(cells, stride, order).into()),
        }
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

    /// Where a point's fours begin among the cells.
    #[inline(always)]
    pub(super) fn start(&self, point: u32) -> usize {
        self.stored_rows.as_ref().map_or(point, |rows| rows[point as usize]) as usize * self.quads()
    }

    /// A point's part of the cells.
    #[inline(always)]
    fn row<'a, T>(&self, cells: &'a [T], point: u32) -> &'a [[T; 4]] {
        &cells.as_chunks().0[self.start(point)..][..self.quads()]
    }

    /// Copies a point's first `to.len()` numbers.
    #[inline]
    pub fn read(&self, point: u32, to: &mut [f64]) {
        #[inline]
        fn widen<T: Element>(from: &[[T; 4]], to: &mut [f64]) {
            to.iter_mut().zip(from.as_flattened()).for_each(|(to, &from)| *to = from.into());
        }
        with_elements!(&self.cells, cells => widen(self.row(cells, point), to));
    }

    /// One of a point's numbers.
    #[inline]
    pub(super) fn number(&self, point: u32, column: usize) -> f64 {
        #[inline]
        fn widen<T: Element>(cell: T) -> f64 {
            cell.into()
        }
        with_elements!(&self.cells, cells => widen(cells[4 * self.start(point) + column]))
    }

    /// A point's category codes.
    #[inline]
    pub fn codes(&self, point: u32) -> &[u32] {
        &self.codes[point as usize * self.categories..][..self.categories]
    }
}

fn rows_in_order<T: Copy + Default + Send + Sync>(cells: &[T], width: usize, rows: &[u32]) -> Vec<T> {
    let mut ordered = vec![T::default(); rows.len() * width];
    parallel::map(ordered.chunks_mut(ROWS_PER_TASK * width.max(1)).zip(rows.chunks(ROWS_PER_TASK)), |(to, rows)| {
        to.chunks_mut(width)
            .zip(rows)
            .for_each(|(to, &row)| to.copy_from_slice(&cells[row as usize * width..][..width]));
    });
    ordered
}
