//! Manhattan distance in bytes.
//!
//! Every column is counted in one common step. A column that spans more than 255 steps takes several
//! bytes, which fill up one after another, so their differences add up to the column's. What lies
//! beyond its bytes is clamped, which never lengthens a difference, and rounding is measured.

use super::rounding::{CATEGORY_BUDGET, low_bits, rounded};
use crate::knn::search::{
    index::{
        bound::Bound,
        sampling::{evenly_spaced, median},
    },
    points::Points,
};

const MOST_BYTES: f64 = 8.0;
/// A byte of the prefilter is the mean of so many bytes of the row.
pub(super) const PREFILTER_GROUP: usize = 8;

#[derive(Debug)]
pub(super) struct Uint8 {
    /// Steps in one unit.
    pub scale: f64,
    /// For each byte, its column and the step at which it starts to fill.
    pieces: Vec<(usize, f64)>,
}

impl Uint8 {
    pub fn new(bound: &Bound, points: &Points, ids: &[u32]) -> Self {
        let width = bound.width().max(1);
        let sample = bound.place_all(points, &evenly_spaced(ids, 1024));
        let mut spans = vec![[0.0f64; 2]; bound.width()];
        for row in sample.chunks_exact(width) {
            spans.iter_mut().zip(row).for_each(|(span, &x)| *span = [span[0].min(x), span[1].max(x)]);
        }
        let positive = |values: Vec<f64>| Some(values).filter(|values| !values.is_empty()).map_or(1.0, median);
        let usual_span = positive(spans.iter().map(|span| span[1] - span[0]).filter(|&s| s > 0.0).collect());
        let few: Vec<&[f64]> = sample.chunks_exact(width).step_by(16).collect();
        let usual_length = positive(few.iter().map(|row| bound.norm.length(row)).filter(|&l| l > 0.0).collect());
        let finest = CATEGORY_BUDGET / bound.mismatches.iter().sum::<f64>().abs();
        let mut bytes = Self::covering(&spans, (128.0 / usual_span).min(finest));
        // Finer steps take more bytes, so they are halved only while rounding is a real part of a distance.
        for _ in 0..16 {
            let mut words = vec![0; bytes.words()];
            let rounding_error: f64 = few.iter().map(|row| bytes.pack(row, &mut words)).sum();
            if rounding_error <= 0.012 * usual_length * bytes.scale * few.len() as f64 || 2.0 * bytes.scale > finest {
                break;
            }
            bytes = Self::covering(&spans, 2.0 * bytes.scale);
        }
        bytes
    }

    fn covering(spans: &[[f64; 2]], scale: f64) -> Self {
        let mut pieces = Vec::new();
        for (column, span) in spans.iter().enumerate() {
            let (low, high) = (span[0] * scale, span[1] * scale);
            let count = ((high - low) / 255.0 - 0.1).ceil().clamp(1.0, MOST_BYTES);
            // Where the span is not covered, the bytes lie around 0, the middle of the data.
            let start = (-127.5 * count).min(high - 255.0 * count).max(low);
            pieces.extend((0..count as usize).map(|piece| (column, start + 255.0 * piece as f64)));
        }
        Self { scale, pieces }
    }

    /// Words in a row: bytes are compared in eights.
    pub fn words(&self) -> usize {
        self.pieces.len().div_ceil(8) * 2
    }

    /// Words in a prefilter; none if a row is short enough as it is.
    pub fn prefilter_words(&self) -> usize {
        if self.words() < 48 { 0 } else { self.words().div_ceil(2 * PREFILTER_GROUP) * 2 }
    }

    /// Four bytes to a word. Returns how many steps rounding moved the row.
    pub fn pack(&self, row: &[f64], words: &mut [i32]) -> f64 {
        let mut rounding_error = [0.0; 4];
        for (word, pieces) in words.iter_mut().zip(self.pieces.chunks(4)) {
            *word = 0;
            for (i, (&(column, start), rounding_error)) in pieces.iter().zip(&mut rounding_error).enumerate() {
                let steps = (row[column] * self.scale - start).clamp(0.0, 255.0);
                *rounding_error += (rounded(steps) - steps).abs();
                *word |= low_bits(steps) << (8 * i);
            }
        }
        rounding_error.iter().sum()
    }
}

/// Writes a row's prefilter, and returns how many steps rounding moved it. Sums of bytes differ by no more
/// than the bytes do, and by nearly as much where neighbouring columns move together.
pub(super) fn prefilter(row: &[i32], words: &mut [i32]) -> i32 {
    let mut rounding_error = 0;
    for (i, group) in row.chunks(PREFILTER_GROUP / 4).enumerate() {
        let sum: i32 = group.iter().flat_map(|word| word.to_le_bytes()).map(i32::from).sum();
        let mean = (sum + PREFILTER_GROUP as i32 / 2) / PREFILTER_GROUP as i32;
        words[i / 4] |= mean << (8 * (i % 4));
        rounding_error += (mean * PREFILTER_GROUP as i32 - sum).abs();
    }
    rounding_error
}
