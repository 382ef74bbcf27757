//! Rows as integers, laid out so that one vector holds the same word of several rows.

use rayon::prelude::*;

use super::{
    bytes::Bytes,
    shorts::{self, Shorts},
};
use crate::search::{
    Points,
    index::{
        bound::Bound,
        order::{Cloud, caps, place_codes},
    },
    simd::WIDEST,
};

/// How coordinates become integers.
#[derive(Debug)]
pub(super) enum Grid {
    Shorts(Shorts),
    Bytes(Bytes),
}

impl Grid {
    /// Integer steps in one unit of the bound's coordinates.
    pub fn scale(&self) -> f64 {
        match self {
            Self::Shorts(shorts) => shorts.scale,
            Self::Bytes(bytes) => bytes.scale,
        }
    }
}

#[derive(Debug)]
pub(super) struct Packed {
    /// The point in each slot. Near points have near slots.
    pub points: Vec<u32>,
    /// For each vector's worth of slots: the words of the numbers, a word for each category, and the
    /// row's own term of the key (its squared length, or minus its rounding).
    pub panels: Vec<i32>,
    pub number_words: usize,
    /// All of a row's words.
    pub depth: usize,
    /// If the panels hold short rows: the full ones, each ending in a vector that starts with its
    /// squared length.
    full: Vec<i32>,
    full_words: usize,
    /// Each slot's row in `full`.
    order: Vec<u32>,
    /// The farthest that rounding moved a row, where the key does not allow for it.
    pub moved: f64,
}

/// The number columns of the cloud that orders the rows.
const SKETCH: usize = 24;
const ROWS_PER_TASK: usize = 256;

/// Where one task's rows go.
struct Outputs<'a> {
    words: &'a mut [i32],
    full: &'a mut [i32],
    sketch: &'a mut [f32],
}

impl Packed {
    pub fn new(grid: &Grid, bound: &Bound, points: &Points, ids: &[u32], lanes: usize) -> Self {
        let (width, categories) = (bound.width(), bound.gaps.len());
        let (number_words, full_words) = match grid {
            Grid::Bytes(bytes) => (bytes.words(), 0),
            Grid::Shorts(Shorts { axes: None, .. }) => (width.div_ceil(2), 0),
            Grid::Shorts(Shorts { axes: Some(axes), .. }) => {
                ((axes.count() + 1).div_ceil(2), width.div_ceil(2).next_multiple_of(2 * WIDEST) + WIDEST)
            }
        };
        let depth = number_words + categories + 1;
        let caps = caps(width.min(SKETCH), &bound.gaps);
        let mut packed = Self {
            points: Vec::new(),
            panels: Vec::new(),
            number_words,
            depth,
            full: Vec::new(),
            full_words,
            order: Vec::new(),
            moved: 0.0,
        };
        let mut words = vec![0; ids.len() * depth];
        let mut full = vec![0; ids.len() * full_words.max(1)];
        let mut sketch = vec![0.0; ids.len() * caps.len()];
        let tasks = (
            ids.par_chunks(ROWS_PER_TASK),
            words.par_chunks_mut(ROWS_PER_TASK * depth),
            full.par_chunks_mut(ROWS_PER_TASK * full_words.max(1)),
            sketch.par_chunks_mut(ROWS_PER_TASK * caps.len()),
        );
        let encode =
            |(ids, words, full, sketch)| packed.encode(grid, bound, points, ids, Outputs { words, full, sketch });
        packed.moved = tasks.into_par_iter().map(encode).reduce(|| 0.0, f64::max);
        packed.full = full;
        packed.order = Cloud { cells: &sketch, caps: &caps }.arrange().0;
        packed.points = packed.order.iter().map(|&row| ids[row as usize]).collect();
        packed.lay_out(&words, lanes, matches!(grid, Grid::Bytes(_)));
        packed
    }

    /// Returns the farthest that rounding moved one of the rows, where the key does not allow for it.
    fn encode(&self, grid: &Grid, bound: &Bound, points: &Points, ids: &[u32], to: Outputs) -> f64 {
        let width = bound.width();
        let mut rows = bound.place_all(points, ids);
        let (mut moved, mut short) = (0.0, None);
        if let Grid::Shorts(shorts) = grid {
            moved = rows.chunks_exact_mut(width.max(1)).map(|row| shorts.round(row)).fold(0.0, f64::max);
            short = shorts.shorten(&rows, width);
        }
        let unit = if matches!(grid, Grid::Shorts(_)) { 1.0 / grid.scale() } else { 1.0 };
        let sketches = to.sketch.chunks_exact_mut(width.min(SKETCH) + bound.gaps.len());
        for (i, (words, sketch)) in to.words.chunks_exact_mut(self.depth).zip(sketches).enumerate() {
            let row = &rows[i * width..][..width];
            let short_row = short.as_deref().and_then(|short| short.chunks(short.len() / ids.len()).nth(i));
            let (numbers, rest) = words.split_at_mut(self.number_words);
            let own_term = match grid {
                Grid::Shorts(_) => shorts::pack(short_row.unwrap_or(row), numbers),
                Grid::Bytes(bytes) => -((bytes.pack(row, numbers) + 1e-3).ceil() as i32),
            };
            rest.iter_mut().zip(points.codes(ids[i])).for_each(|(word, &code)| *word = code as i32);
            rest[bound.gaps.len()] = own_term;
            let (sketch, codes) = sketch.split_at_mut(width.min(SKETCH));
            place_codes(points.codes(ids[i]), codes);
            if let Some(short_row) = short_row {
                let full = &mut to.full[i * self.full_words..][..self.full_words];
                full[self.full_words - WIDEST] = shorts::pack(row, full);
                sketch.iter_mut().zip(short_row).for_each(|(to, x)| *to = (x * unit) as f32);
            } else {
                let count = sketch.len();
                let sum = |part: usize| row[part * width / count..(part + 1) * width / count].iter().sum::<f64>();
                sketch.iter_mut().enumerate().for_each(|(part, to)| *to = (sum(part) * unit) as f32);
            }
        }
        moved
    }

    /// Bytes are compared two words at a time, so a vector of them holds half as many rows: of each
    /// two vectors, the first has the even slots and the second the odd ones.
    fn lay_out(&mut self, words: &[i32], lanes: usize, in_pairs: bool) {
        let (depth, paired) = (self.depth, if in_pairs { self.number_words } else { 0 });
        self.panels = vec![0; self.order.len().next_multiple_of(2 * lanes) * depth];
        let panels = self.panels.par_chunks_mut(lanes * depth).zip(self.order.par_chunks(lanes));
        panels.with_min_len(64).for_each(|(panel, rows)| {
            for (lane, &row) in rows.iter().enumerate() {
                for (w, &word) in words[row as usize * depth..][..depth].iter().enumerate() {
                    let at =
                        if w < paired { ((w & !1) + lane % 2) * lanes + (lane & !1) + w % 2 } else { w * lanes + lane };
                    panel[at] = word;
                }
            }
        });
    }

    /// A slot's full row, and its squared length.
    #[inline(always)]
    pub fn full_row(&self, slot: usize) -> (&[i32], i32) {
        let row = &self.full[self.order[slot] as usize * self.full_words..][..self.full_words];
        let (words, rest) = row.split_at(self.full_words - WIDEST);
        (words, rest[0])
    }
}
