//! Rows as integers, laid out so that one vector holds the same word of several rows.

use std::ops::Range;

use super::{
    int16::{self, Int16},
    uint8::{self, Uint8},
};
use crate::{
    basics::parallel,
    knn::search::{
        index::{
            aligned::Aligned,
            bound::Bound,
            order::{Coordinates, caps, place_codes},
        },
        points::Points,
    },
};

/// Slots in a block. Two blocks' rows stay in the processor's cache while they are compared.
pub(super) const BLOCK: usize = 128;

pub(super) fn slots(packed: &Packed, block: usize) -> Range<usize> {
    block * BLOCK..packed.points.len().min((block + 1) * BLOCK)
}

/// How coordinates become integers.
#[derive(Debug)]
pub(super) enum Quantizer {
    Int16(Int16),
    Uint8(Uint8),
}

impl Quantizer {
    /// Integer steps in one unit of the bound's coordinates.
    pub fn scale(&self) -> f64 {
        match self {
            Self::Int16(int16) => int16.scale,
            Self::Uint8(uint8) => uint8.scale,
        }
    }
}

/// The points to pack.
#[derive(Clone, Copy)]
pub(in crate::knn::search::index) enum Ids<'a> {
    Unordered(&'a [u32]),
    /// Near points already come together.
    InOrder(&'a [u32]),
}

impl<'a> Ids<'a> {
    pub fn ids(self) -> &'a [u32] {
        let (Self::Unordered(ids) | Self::InOrder(ids)) = self;
        ids
    }
}

#[derive(Debug, Default)]
pub(super) struct Packed {
    /// The point in each slot. Near points have near slots.
    pub points: Vec<u32>,
    /// For each vector's worth of slots: the words of the numbers, those of the prefilter, a word for each
    /// category, and the row's own terms of the prefilter's key and of the key (its squared length, or minus
    /// its rounding).
    pub panels: Aligned<i32>,
    pub number_words: usize,
    /// A prefilter is a few words whose key is a lower bound, by which a whole tile may be passed over.
    pub prefilter_words: usize,
    /// All of a row's words.
    pub depth: usize,
    /// If the panels hold short rows: the full ones, and their squared lengths.
    full: Aligned<i32>,
    full_squares: Vec<i32>,
    full_words: usize,
    /// Each slot's row in `full`.
    order: Vec<u32>,
    /// The farthest that rounding moved a row, where the key does not allow for it.
    pub rounding_error: f64,
}

/// The number columns of the sketch by which rows are ordered.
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
    pub fn new(quantizer: &Quantizer, bound: &Bound, points: &Points, rows: Ids, lanes: usize) -> Self {
        let ids = rows.ids();
        let width = bound.width();
        let categories = bound.mismatches.len();
        let (number_words, full_words) = match quantizer {
            Quantizer::Uint8(uint8) => (uint8.words(), 0),
            Quantizer::Int16(Int16 { axes: None, .. }) => (width.div_ceil(2), 0),
            Quantizer::Int16(Int16 { axes: Some(axes), .. }) => {
                ((axes.count() + 1).div_ceil(2), width.div_ceil(2).next_multiple_of(2 * lanes))
            }
        };
        let prefilter_words = match quantizer {
            Quantizer::Uint8(uint8) => uint8.prefilter_words(),
            Quantizer::Int16(int16) => int16.prefilter_words(),
        };
        let depth = number_words + prefilter_words + categories + 2;
        let is_unordered = matches!(rows, Ids::Unordered(_));
        let caps = if is_unordered { caps(width.min(SKETCH), &bound.mismatches) } else { vec![0.0] };
        let mut packed = Self { number_words, prefilter_words, depth, full_words, ..Self::default() };
        let mut words = vec![0; ids.len() * depth];
        let mut full = Aligned::zeros(ids.len() * full_words.max(1));
        let mut full_squares = vec![0; ids.len()];
        let mut sketch = vec![0.0; ids.len() * caps.len()];
        let of_full = full.chunks_mut(ROWS_PER_TASK * full_words.max(1)).zip(full_squares.chunks_mut(ROWS_PER_TASK));
        let outputs =
            words.chunks_mut(ROWS_PER_TASK * depth).zip(sketch.chunks_mut(ROWS_PER_TASK * caps.len())).zip(of_full);
        let encode = |(ids, ((words, sketch), (full, full_squares)))| {
            let sketch = is_unordered.then_some(sketch);
            packed.encode(quantizer, bound, points, ids, Outputs { words, full, full_squares, sketch })
        };
        packed.rounding_error =
            parallel::map(ids.chunks(ROWS_PER_TASK).zip(outputs), encode).into_iter().fold(0.0, f64::max);
        packed.full = full;
        packed.full_squares = full_squares;
        packed.order = match rows {
            Ids::Unordered(_) => Coordinates { cells: &sketch, caps: &caps }.reorder().0,
            Ids::InOrder(_) => (0..ids.len() as u32).collect(),
        };
        packed.points = packed.order.iter().map(|&row| ids[row as usize]).collect();
        packed.lay_out(&words, lanes, matches!(quantizer, Quantizer::Uint8(_)));
        packed
    }

    /// Returns the farthest that rounding moved one of the rows, where the key does not allow for it.
    fn encode(&self, quantizer: &Quantizer, bound: &Bound, points: &Points, ids: &[u32], to: Outputs) -> f64 {
        let width = bound.width();
        let mut rows = bound.place_all(points, ids);
        let mut rounding_error = 0.0;
        let mut along = Vec::new();
        let mut unit = 1.0;
        if let Quantizer::Int16(int16) = quantizer {
            rounding_error = rows.chunks_exact_mut(width.max(1)).map(|row| int16.round(row)).fold(0.0, f64::max);
            along = int16.axes.as_ref().map_or(Vec::new(), |axes| axes.project(&rows));
            unit = 1.0 / quantizer.scale();
        }
        let mut sketches = to.sketch.unwrap_or_default().chunks_exact_mut(width.min(SKETCH) + bound.mismatches.len());
        for (i, words) in to.words.chunks_exact_mut(self.depth).enumerate() {
            let row = &rows[i * width..][..width];
            let axes = along.len() / ids.len();
            let along = &along[i * axes..][..axes];
            let (words, own_terms) = words.split_at_mut(self.depth - 2);
            let (numbers, rest) = words.split_at_mut(self.number_words);
            let (prefilter, codes) = rest.split_at_mut(self.prefilter_words);
            codes.iter_mut().zip(points.codes(ids[i])).for_each(|(word, &code)| *word = code as i32);
            match quantizer {
                Quantizer::Uint8(uint8) => {
                    own_terms[1] = -((uint8.pack(row, numbers) + 1e-3).ceil() as i32);
                    own_terms[0] =
                        if prefilter.is_empty() { 0 } else { own_terms[1] - uint8::prefilter(numbers, prefilter) };
                }
                Quantizer::Int16(_) if axes == 0 => own_terms[1] = int16::pack(row, numbers),
                Quantizer::Int16(_) => {
                    to.full_squares[i] = int16::pack(row, &mut to.full[i * self.full_words..][..self.full_words]);
                    own_terms[1] = int16::pack(&int16::shorten(row, along), numbers);
                    if !prefilter.is_empty() {
                        own_terms[0] = int16::pack(&int16::shorten(row, &along[..2 * prefilter.len() - 1]), prefilter);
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
        rounding_error
    }

    fn lay_out(&mut self, words: &[i32], lanes: usize, in_pairs: bool) {
        let depth = self.depth;
        let paired = self.paired_words(in_pairs);
        self.panels = Aligned::zeros(self.order.len().next_multiple_of(2 * lanes) * depth);
        parallel::map_in_tasks(
            64,
            self.panels.chunks_mut(lanes * depth).zip(self.order.chunks(lanes)),
            |(panel, rows)| {
                for (lane, &row) in rows.iter().enumerate() {
                    for (w, &word) in words[row as usize * depth..][..depth].iter().enumerate() {
                        panel[place_in_panel(w, lane, lanes, paired)] = word;
                    }
                }
            },
        );
    }

    fn paired_words(&self, in_pairs: bool) -> usize {
        if in_pairs { self.number_words + self.prefilter_words } else { 0 }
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
            prefilter_words: self.prefilter_words,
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
