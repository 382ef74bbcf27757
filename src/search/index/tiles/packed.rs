//! Rows as integers, laid out so that one vector holds the same word of several rows.

use rayon::prelude::*;

use super::{
    aligned::Aligned,
    bytes::{self, Bytes},
    shorts::{self, Shorts},
};
use crate::search::{
    Points,
    index::{
        bound::Bound,
        order::{Cloud, caps, place_codes},
    },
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

/// The points to pack.
#[derive(Clone, Copy)]
pub(in crate::search::index) enum Rows<'a> {
    Scattered(&'a [u32]),
    /// Near points already come together.
    InOrder(&'a [u32]),
}

impl<'a> Rows<'a> {
    pub fn ids(self) -> &'a [u32] {
        let (Self::Scattered(ids) | Self::InOrder(ids)) = self;
        ids
    }
}

#[derive(Debug, Default)]
pub(super) struct Packed {
    /// The point in each slot. Near points have near slots.
    pub points: Vec<u32>,
    /// For each vector's worth of slots: the words of the numbers, those of the screen, a word for each
    /// category, and the row's own terms of the screen's key and of the key (its squared length, or minus
    /// its rounding).
    pub panels: Aligned,
    pub number_words: usize,
    /// A screen is a few words whose key is a lower bound, by which a whole tile may be passed over.
    pub screen_words: usize,
    /// All of a row's words.
    pub depth: usize,
    /// If the panels hold short rows: the full ones, and their squared lengths.
    full: Aligned,
    full_squares: Vec<i32>,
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
    full_squares: &'a mut [i32],
    sketch: Option<&'a mut [f32]>,
}

impl Packed {
    pub fn new(grid: &Grid, bound: &Bound, points: &Points, rows: Rows, lanes: usize) -> Self {
        let (ids, width, categories) = (rows.ids(), bound.width(), bound.gaps.len());
        let (number_words, full_words) = match grid {
            Grid::Bytes(bytes) => (bytes.words(), 0),
            Grid::Shorts(Shorts { axes: None, .. }) => (width.div_ceil(2), 0),
            Grid::Shorts(Shorts { axes: Some(axes), .. }) => {
                ((axes.count() + 1).div_ceil(2), width.div_ceil(2).next_multiple_of(2 * lanes))
            }
        };
        let screen_words = match grid {
            Grid::Bytes(bytes) => bytes.screen_words(),
            Grid::Shorts(shorts) => shorts.screen_words(),
        };
        let depth = number_words + screen_words + categories + 2;
        let is_scattered = matches!(rows, Rows::Scattered(_));
        let caps = if is_scattered { caps(width.min(SKETCH), &bound.gaps) } else { vec![0.0] };
        let mut packed = Self { number_words, screen_words, depth, full_words, ..Self::default() };
        let mut words = vec![0; ids.len() * depth];
        let mut full = Aligned::zeros(ids.len() * full_words.max(1));
        let mut full_squares = vec![0; ids.len()];
        let mut sketch = vec![0.0; ids.len() * caps.len()];
        let tasks = (
            ids.par_chunks(ROWS_PER_TASK),
            words.par_chunks_mut(ROWS_PER_TASK * depth),
            full.par_chunks_mut(ROWS_PER_TASK * full_words.max(1)),
            full_squares.par_chunks_mut(ROWS_PER_TASK),
            sketch.par_chunks_mut(ROWS_PER_TASK * caps.len()),
        );
        let encode = |(ids, words, full, full_squares, sketch)| {
            let sketch = is_scattered.then_some(sketch);
            packed.encode(grid, bound, points, ids, Outputs { words, full, full_squares, sketch })
        };
        packed.moved = tasks.into_par_iter().map(encode).reduce(|| 0.0, f64::max);
        (packed.full, packed.full_squares) = (full, full_squares);
        packed.order = match rows {
            Rows::Scattered(_) => Cloud { cells: &sketch, caps: &caps }.arrange().0,
            Rows::InOrder(_) => (0..ids.len() as u32).collect(),
        };
        packed.points = packed.order.iter().map(|&row| ids[row as usize]).collect();
        packed.lay_out(&words, lanes, matches!(grid, Grid::Bytes(_)));
        packed
    }

    /// Returns the farthest that rounding moved one of the rows, where the key does not allow for it.
    fn encode(&self, grid: &Grid, bound: &Bound, points: &Points, ids: &[u32], to: Outputs) -> f64 {
        let width = bound.width();
        let mut rows = bound.place_all(points, ids);
        let (mut moved, mut along, mut unit) = (0.0, Vec::new(), 1.0);
        if let Grid::Shorts(shorts) = grid {
            moved = rows.chunks_exact_mut(width.max(1)).map(|row| shorts.round(row)).fold(0.0, f64::max);
            along = shorts.axes.as_ref().map_or(Vec::new(), |axes| axes.project(&rows));
            unit = 1.0 / grid.scale();
        }
        let mut sketches = to.sketch.unwrap_or_default().chunks_exact_mut(width.min(SKETCH) + bound.gaps.len());
        for (i, words) in to.words.chunks_exact_mut(self.depth).enumerate() {
            let (row, axes) = (&rows[i * width..][..width], along.len() / ids.len());
            let along = &along[i * axes..][..axes];
            let (words, own_terms) = words.split_at_mut(self.depth - 2);
            let (numbers, rest) = words.split_at_mut(self.number_words);
            let (screen, codes) = rest.split_at_mut(self.screen_words);
            codes.iter_mut().zip(points.codes(ids[i])).for_each(|(word, &code)| *word = code as i32);
            match grid {
                Grid::Bytes(bytes) => {
                    own_terms[1] = -((bytes.pack(row, numbers) + 1e-3).ceil() as i32);
                    own_terms[0] = if screen.is_empty() { 0 } else { own_terms[1] - bytes::screen(numbers, screen) };
                }
                Grid::Shorts(_) if axes == 0 => own_terms[1] = shorts::pack(row, numbers),
                Grid::Shorts(_) => {
                    to.full_squares[i] = shorts::pack(row, &mut to.full[i * self.full_words..][..self.full_words]);
                    own_terms[1] = shorts::pack(&shorts::shorten(row, along), numbers);
                    if !screen.is_empty() {
                        own_terms[0] = shorts::pack(&shorts::shorten(row, &along[..2 * screen.len() - 1]), screen);
                    }
                }
            }
            let Some(sketch) = sketches.next() else { continue };
            let (sketch, codes) = sketch.split_at_mut(width.min(SKETCH));
            place_codes(points.codes(ids[i]), codes);
            // Without axes, sums of neighbouring columns stand in for them.
            let parts = sketch.len();
            let sum = |part: usize| row[part * width / parts..(part + 1) * width / parts].iter().sum::<f64>();
            let coordinate = |part: usize| if axes == 0 { sum(part) } else { along.get(part).copied().unwrap_or(0.0) };
            sketch.iter_mut().enumerate().for_each(|(part, to)| *to = (coordinate(part) * unit) as f32);
        }
        moved
    }

    fn lay_out(&mut self, words: &[i32], lanes: usize, in_pairs: bool) {
        let (depth, paired) = (self.depth, self.paired_words(in_pairs));
        self.panels = Aligned::zeros(self.order.len().next_multiple_of(2 * lanes) * depth);
        let panels = self.panels.par_chunks_mut(lanes * depth).zip(self.order.par_chunks(lanes));
        panels.with_min_len(64).for_each(|(panel, rows)| {
            for (lane, &row) in rows.iter().enumerate() {
                for (w, &word) in words[row as usize * depth..][..depth].iter().enumerate() {
                    panel[place_in_panel(w, lane, lanes, paired)] = word;
                }
            }
        });
    }

    fn paired_words(&self, in_pairs: bool) -> usize {
        if in_pairs { self.number_words + self.screen_words } else { 0 }
    }

    /// The panels of `size` rows, at even steps through the slots.
    pub fn sample(&self, size: usize, lanes: usize, in_pairs: bool) -> Self {
        let place = |slot: usize, w: usize| {
            slot / lanes * lanes * self.depth + place_in_panel(w, slot % lanes, lanes, self.paired_words(in_pairs))
        };
        let mut panels = Aligned::zeros(size * self.depth);
        for to in 0..size {
            let from = to * self.points.len() / size;
            (0..self.depth).for_each(|w| panels[place(to, w)] = self.panels[place(from, w)]);
        }
        Self {
            panels,
            number_words: self.number_words,
            screen_words: self.screen_words,
            depth: self.depth,
            ..Self::default()
        }
    }

    /// A slot's full row, and its squared length.
    #[inline(always)]
    pub fn full_row(&self, slot: usize) -> (&[i32], i32) {
        let row = self.order[slot] as usize;
        (&self.full[row * self.full_words..][..self.full_words], self.full_squares[row])
    }
}

/// Where a lane's word `w` lies. The first `paired` words are bytes, which are compared two words at a time,
/// so a vector of them holds half as many rows: of each two vectors, one has the even lanes and one the odd.
#[inline]
fn place_in_panel(w: usize, lane: usize, lanes: usize, paired: usize) -> usize {
    if w < paired { ((w & !1) + lane % 2) * lanes + (lane & !1) + w % 2 } else { w * lanes + lane }
}
