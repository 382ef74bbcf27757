//! Euclidean distance in 16-bit integers.
//!
//! Rows are scaled, clipped to a ball so that no sum overflows, and rounded. Clipping never lengthens a
//! difference, and rounding moves a row by a length that is measured. Where a few principal axes hold
//! most of the variance, a row's coordinates on them and the length of the rest make a short row, whose
//! distances are lower bounds of the full ones and rule most pairs out.

use super::rounding::{CATEGORY_BUDGET, low_bits, rounded};
use crate::{
    basics::algebra::{Axes, View, dot},
    knn::search::{
        index::{
            bound::Bound,
            sampling::{evenly_spaced, median},
        },
        points::Points,
    },
};

/// Four times its square, plus [`CATEGORY_BUDGET`], is below 2^31.
const RADIUS: f64 = 16_000.0;
const PREFILTER_WORDS: usize = 16;

#[derive(Debug)]
pub(super) struct Int16 {
    pub scale: f64,
    pub axes: Option<Axes>,
}

impl Int16 {
    /// `pairs` is how many will be compared, and `share` the part of all points that a query keeps.
    pub fn new(bound: &Bound, points: &Points, ids: &[u32], pairs: f64, share: f64) -> Self {
        let width = bound.width().max(1);
        let sample = bound.place_all(points, &evenly_spaced(ids, 512));
        let lengths: Vec<f64> = sample.chunks(width).map(|row| dot(row, row).sqrt()).filter(|&l| l > 0.0).collect();
        let longest = lengths.iter().copied().fold(0.0, f64::max);
        let radius = if lengths.is_empty() { 1.0 } else { (2.0 * longest).min(36.0 * median(lengths)) };
        let mismatches = dot(&bound.mismatches, &bound.mismatches);
        let scale = (RADIUS / radius).min((CATEGORY_BUDGET / mismatches).sqrt());
        // The trial grows with the axes that it tries, and is to stay a small part of comparing the full rows.
        let worth_trying = width >= 96 && pairs >= 6e5 * most_axes(width) as f64;
        let axes = worth_trying.then(|| {
            let mut sample = bound.place_all(points, &evenly_spaced(ids, if pairs > 2e8 { 2048 } else { 1024 }));
            sample.chunks_exact_mut(width).for_each(|row| clip_length(row, radius));
            useful_axes(&sample, width, share)
        });
        Self { scale, axes: axes.flatten() }
    }

    /// Scales and rounds a row, and returns how far rounding moved it.
    pub fn round(&self, row: &mut [f64]) -> f64 {
        row.iter_mut().for_each(|x| *x *= self.scale);
        clip_length(row, RADIUS);
        let mut rounding_error = [0.0; 4];
        for four in row.chunks_mut(4) {
            for (x, rounding_error) in four.iter_mut().zip(&mut rounding_error) {
                let whole = rounded(*x);
                *rounding_error += (whole - *x) * (whole - *x);
                *x = whole;
            }
        }
        rounding_error.iter().sum::<f64>().sqrt()
    }

    /// Words in a prefilter: a still shorter row, of the first few axes.
    pub fn prefilter_words(&self) -> usize {
        if self.axes.as_ref().is_some_and(|axes| axes.count() > 5 * PREFILTER_WORDS) { PREFILTER_WORDS } else { 0 }
    }

    /// The most by which two short rows can be farther apart than their full rows: each of their
    /// coordinates is rounded by a half at most, and the length of the rest is off by far less than 1.
    pub fn excess(&self) -> Option<f64> {
        self.axes.as_ref().map(|axes| ((axes.count() + 1) as f64).sqrt() + 2.0)
    }
}

/// The short row for a rounded one that has these coordinates along some axes.
pub(super) fn shorten(row: &[f64], along: &[f64]) -> Vec<f64> {
    let rest = (dot(row, row) - dot(along, along)).max(0.0).sqrt();
    along.iter().chain([&rest]).map(|&x| rounded(x)).collect()
}

fn clip_length(row: &mut [f64], radius: f64) {
    let length = dot(row, row).sqrt();
    if length > radius {
        row.iter_mut().for_each(|x| *x *= radius / length);
    }
}

/// Two coordinates to a word. Returns the row's squared length.
pub(super) fn pack(row: &[f64], words: &mut [i32]) -> i32 {
    let half = |x: f64| low_bits(x) & 0xffff;
    let (pairs, odd) = row.as_chunks::<2>();
    words.iter_mut().zip(pairs).for_each(|(word, pair)| *word = half(pair[0]) | half(pair[1]) << 16);
    if let [last] = odd {
        words[pairs.len()] = half(*last);
    }
    dot(row, row) as i32
}

fn most_axes(width: usize) -> usize {
    (width / 3).min(256).next_multiple_of(16) - 1
}

/// The number of axes that a trial on the sample finds cheapest, if that beats using none.
fn useful_axes(sample: &[f64], width: usize, share: f64) -> Option<Axes> {
    const TRIED: usize = 32;
    // The trial rows take no part in finding the axes, or they would seem to fit them too well.
    let (tried, others) = sample.split_at_checked(TRIED * width).filter(|parts| parts.1.len() >= 256 * width)?;
    let most = most_axes(width);
    let mut axes = Axes::find(others.to_vec(), width, most, 2);
    let along = axes.project(sample);
    let squares: Vec<f64> = sample.chunks_exact(width).map(|row| dot(row, row)).collect();
    let count = squares.len() - TRIED;
    let counts: Vec<usize> = (15..=most).step_by(16).collect();
    let mut passed = vec![0.0; counts.len()];
    let products = View::of_rows(tried, width).times(View::of_rows(others, width).transposed());
    for (i, products) in products.cells.chunks_exact(count).enumerate() {
        let mut full: Vec<f64> =
            products.iter().zip(&squares[TRIED..]).map(|(p, s)| squares[i] + s - 2.0 * p).collect();
        // Cut-offs are looser than their final value for much of a search.
        let rank = ((2.0 * share * count as f64) as usize + 1).min(count - 1);
        let cutoff = *full.select_nth_unstable_by(rank, f64::total_cmp).1;
        for j in TRIED..squares.len() {
            let mut sum = 0.0;
            let mut rests = [squares[i], squares[j]];
            let mut from = 0;
            for (&to, passed) in counts.iter().zip(&mut passed) {
                for (a, b) in along[i * most..][from..to].iter().zip(&along[j * most..][from..to]) {
                    sum += (a - b) * (a - b);
                    rests = [rests[0] - a * a, rests[1] - b * b];
                }
                if sum + (rests[0].max(0.0).sqrt() - rests[1].max(0.0).sqrt()).powi(2) >= cutoff {
                    break;
                }
                *passed += 1.0 / (TRIED * count) as f64;
                from = to;
            }
        }
    }
    // In a tile's time for one column: a pair that passes is fetched and multiplied on its own.
    let cost = |i: usize| counts[i] as f64 + passed[i] * (8.0 * width as f64 + 1500.0);
    let best = (0..counts.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
    axes.truncate(counts[best]);
    (cost(best) < 0.8 * width as f64).then_some(axes)
}
