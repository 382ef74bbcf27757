//! Rows laid out for measuring. Equal rows are one point.

use hashbrown::HashTable;
use rayon::prelude::*;

use super::simd::Quads;
use crate::sample::gather;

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

/// The numbers, point by point and padded with zeros to fours, in the narrowest type that holds them
/// exactly: with many columns, measuring is bound by memory.
#[derive(Debug)]
pub(super) enum Cells {
    Bytes(Vec<[u8; 4]>),
    Singles(Vec<[f32; 4]>),
    Doubles(Vec<[f64; 4]>),
}

/// Evaluates the body with the vector inside [`Cells`], whatever its type.
macro_rules! with_cells {
    ($cells:expr, $name:ident => $body:expr) => {
        match $cells {
            $crate::search::points::Cells::Bytes($name) => $body,
            $crate::search::points::Cells::Singles($name) => $body,
            $crate::search::points::Cells::Doubles($name) => $body,
        }
    };
}
pub(super) use with_cells;

pub(super) trait Cell: Copy + Default + Into<f64> + Send + Sync {
    fn narrowed(value: f64) -> Self;
    fn load<Q: Quads>(quads: Q, from: &[Self; 4]) -> Q::Q;
}

macro_rules! cell {
    ($($kind:ty: $load:ident),*) => {$(
        impl Cell for $kind {
            #[inline(always)]
            fn narrowed(value: f64) -> Self {
                value as $kind
            }

            #[inline(always)]
            fn load<Q: Quads>(quads: Q, from: &[Self; 4]) -> Q::Q {
                quads.$load(from)
            }
        }
    )*};
}
cell!(u8: load_bytes, f32: load_singles, f64: load);

/// Up to this many columns, converting a narrow cell costs more than its size saves.
const NARROW_ABOVE: usize = 16;
const ROWS_PER_TASK: usize = 512;

impl Points {
    /// Copies the rows, and merges equal ones.
    pub fn new(columns: &Columns) -> Self {
        let width = columns.numbers.len();
        let rows = columns.rows;
        let is_bulky = width > NARROW_ABOVE;
        let (gaps, cells) = match is_bulky.then(|| laid_out(columns)).flatten() {
            Some(bytes) => (vec![false; width], Cells::Bytes(bytes)),
            None => {
                let has_gap = |column: &&[f64]| rows.iter().any(|&row| column[row as usize].is_nan());
                let singles = is_bulky.then(|| laid_out(columns)).flatten().map(Cells::Singles);
                let cells = singles.unwrap_or_else(|| Cells::Doubles(laid_out(columns).unwrap_or_default()));
                let is_large = rows.len() * width > 100_000;
                let gaps = if is_large {
                    columns.numbers.par_iter().map(has_gap).collect()
                } else {
                    columns.numbers.iter().map(has_gap).collect()
                };
                (gaps, cells)
            }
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

    fn merge_equal_rows(&mut self) {
        let (point_of, firsts) = with_cells!(&self.cells, cells => self.find_equal_rows(cells));
        if firsts.len() == self.count {
            return;
        }
        let quads = self.quads();
        with_cells!(&mut self.cells, cells => keep_rows(cells, quads, &firsts));
        keep_rows(&mut self.codes, self.categories, &firsts);
        self.count = firsts.len();
        self.starts = vec![0; self.count + 1];
        point_of.iter().for_each(|&point| self.starts[point as usize + 1] += 1);
        (0..self.count).for_each(|point| self.starts[point + 1] += self.starts[point]);
        let mut next = self.starts.clone();
        for (position, &point) in (0..).zip(&point_of) {
            self.members[next[point as usize] as usize] = position;
            next[point as usize] += 1;
        }
    }

    /// Each row's point, and each point's first row.
    fn find_equal_rows<T: Cell>(&self, cells: &[[T; 4]]) -> (Vec<u32>, Vec<u32>) {
        let row = |position: u32| &cells[position as usize * self.quads()..][..self.quads()];
        let bits = |cell: T| cell.into().to_bits();
        let hash = |position: u32| {
            let mut lanes = [1, 2, 3, 4];
            row(position).iter().for_each(|quad| lanes = std::array::from_fn(|i| mix(lanes[i], bits(quad[i]))));
            lanes.into_iter().chain(self.codes(position).iter().map(|&code| u64::from(code))).fold(5, mix)
        };
        let equal = |a: u32, b: u32| {
            let mut cells = row(a).as_flattened().iter().zip(row(b).as_flattened());
            cells.all(|(&x, &y)| bits(x) == bits(y)) && self.codes(a).iter().eq(self.codes(b))
        };
        let hashes: Vec<u64> = (0..self.count as u32).into_par_iter().with_min_len(ROWS_PER_TASK).map(hash).collect();
        let mut seen = HashTable::<u32>::with_capacity(self.count);
        let mut firsts = Vec::new();
        let mut point_of = Vec::with_capacity(self.count);
        for (position, &hash) in (0..).zip(&hashes) {
            let point = match seen.find(hash, |&first| equal(first, position)) {
                Some(&first) => point_of[first as usize],
                None => {
                    seen.insert_unique(hash, position, |&first| hashes[first as usize]);
                    firsts.push(position);
                    firsts.len() as u32 - 1
                }
            };
            point_of.push(point);
        }
        (point_of, firsts)
    }
}

#[inline]
fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// The numbers row by row, or `None` if one of them does not fit the type.
fn laid_out<T: Cell>(columns: &Columns) -> Option<Vec<[T; 4]>> {
    let quads = columns.numbers.len().div_ceil(4);
    let mut cells = vec![[T::default(); 4]; quads * columns.rows.len()];
    let fill = |(block, rows): (&mut [[T; 4]], &[u32])| {
        for (j, column) in columns.numbers.iter().enumerate() {
            let mut fits = true;
            for (cell, &row) in block.as_flattened_mut()[j..].chunks_mut(quads * 4).zip(rows) {
                let value = column[row as usize];
                cell[0] = T::narrowed(value);
                let kept: f64 = cell[0].into();
                fits &= (kept == value) | kept.is_nan();
            }
            fits.then_some(())?;
        }
        Some(())
    };
    // A task's rows are written column by column, so they must all stay in the cache.
    let per_task = (4096 / quads.max(1)).clamp(32, ROWS_PER_TASK);
    if (1..=per_task).contains(&columns.rows.len()) {
        return fill((&mut cells, columns.rows)).map(|()| cells);
    }
    let blocks = cells.par_chunks_mut(per_task * quads.max(1));
    blocks.zip(columns.rows.par_chunks(per_task)).try_for_each(fill)?;
    Some(cells)
}

fn rows_in_order<T: Copy + Default + Send + Sync>(cells: &[T], width: usize, rows: &[u32]) -> Vec<T> {
    let mut ordered = vec![T::default(); rows.len() * width];
    let pairs = ordered.par_chunks_mut(width.max(1)).zip(rows).with_min_len(ROWS_PER_TASK);
    pairs.for_each(|(to, &row)| to.copy_from_slice(&cells[row as usize * width..][..width]));
    ordered
}

/// As [`rows_in_order`] for rising rows, in place.
fn keep_rows<T: Copy>(cells: &mut Vec<T>, width: usize, rows: &[u32]) {
    for (to, &from) in rows.iter().enumerate() {
        cells.copy_within(from as usize * width..(from as usize + 1) * width, to * width);
    }
    cells.truncate(rows.len() * width);
    cells.shrink_to_fit();
}
