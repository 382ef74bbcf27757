//! The one 64-bit definition of each distance. Every engine's results are ordered by it.
//!
//! Column j's term goes to lane j mod 4, the lanes are joined as (0 + 1) + (2 + 3), and categories follow.
//! Nothing is fused, so every processor gives the same bits.

use super::{
    points::{Cell, Points, with_cells},
    ruler::{Norm, Ruler},
    simd::{Quads, prefetch},
};

/// A cosine distance below this is rounding noise.
const COSINE_NOISE: f64 = 1e-24;

/// A row to measure from.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    /// With gaps filled, and padded like the points.
    pub numbers: &'a [f64],
    pub codes: &'a [u32],
}

/// Writes the distance to each of the points `ids`, which come in fours.
#[inline(always)]
pub(super) fn measure<Q: Quads>(quads: Q, ruler: Ruler, query: Query, points: &Points, ids: &[u32], to: &mut [f64]) {
    let pairs = Pairs { ruler, query, points, ids };
    match ruler.norm {
        Norm::Euclidean => {
            pairs.join_numbers(quads, Squares, to);
            pairs.join_categories(to, |sum, gap| sum + gap * gap);
            for four in to.as_chunks_mut().0 {
                *four = quads.values(quads.sqrt(quads.load(four)));
            }
        }
        Norm::Manhattan => {
            pairs.join_numbers(quads, Sizes, to);
            pairs.join_categories(to, |sum, gap| sum + gap);
        }
        Norm::Chebyshev => {
            pairs.join_numbers(quads, Largest, to);
            pairs.join_categories(to, f64::max);
        }
        Norm::Minkowski(p) => {
            pairs.join_numbers(quads, Powers(p), to);
            pairs.finish_minkowski(p, to);
        }
        Norm::Cosine => {
            pairs.join_numbers(quads, Squares, to);
            pairs.finish_cosine(to);
        }
    }
    for distance in to {
        // A row far outside a tiny scale overflows. It is then as far as can be, and never NaN.
        *distance = if *distance < FARTHEST { *distance } else { FARTHEST };
    }
}

const FARTHEST: f64 = 1e300;

trait Terms: Copy {
    fn term<Q: Quads>(self, quads: Q, difference: Q::Q) -> Q::Q;

    #[inline(always)]
    fn join<Q: Quads>(self, quads: Q, a: Q::Q, b: Q::Q) -> Q::Q {
        quads.add(a, b)
    }
}

#[derive(Clone, Copy)]
struct Squares;
#[derive(Clone, Copy)]
struct Sizes;
#[derive(Clone, Copy)]
struct Largest;
#[derive(Clone, Copy)]
struct Powers(f64);

impl Terms for Squares {
    #[inline(always)]
    fn term<Q: Quads>(self, quads: Q, difference: Q::Q) -> Q::Q {
        quads.mul(difference, difference)
    }
}

impl Terms for Sizes {
    #[inline(always)]
    fn term<Q: Quads>(self, quads: Q, difference: Q::Q) -> Q::Q {
        quads.abs(difference)
    }
}

impl Terms for Largest {
    #[inline(always)]
    fn term<Q: Quads>(self, quads: Q, difference: Q::Q) -> Q::Q {
        quads.abs(difference)
    }

    #[inline(always)]
    fn join<Q: Quads>(self, quads: Q, a: Q::Q, b: Q::Q) -> Q::Q {
        quads.max(a, b)
    }
}

impl Terms for Powers {
    #[inline(always)]
    fn term<Q: Quads>(self, quads: Q, difference: Q::Q) -> Q::Q {
        let size = quads.abs(difference);
        let halves = (2.0 * self.0) as u32;
        if f64::from(halves) != 2.0 * self.0 {
            return quads.load(&powers(quads.values(size), self.0));
        }
        let mut power = if halves % 2 == 1 { quads.mul(size, quads.sqrt(size)) } else { size };
        for _ in 1..halves / 2 {
            power = quads.mul(power, size);
        }
        power
    }
}

#[inline(never)]
fn powers(sizes: [f64; 4], p: f64) -> [f64; 4] {
    sizes.map(|size| libm::pow(size, p))
}

struct Pairs<'a> {
    ruler: Ruler<'a>,
    query: Query<'a>,
    points: &'a Points,
    ids: &'a [u32],
}

impl Pairs<'_> {
    #[inline(always)]
    fn join_numbers<Q: Quads>(&self, quads: Q, terms: impl Terms, to: &mut [f64]) {
        with_cells!(&self.points.cells, cells => self.join_cells(quads, terms, cells, to));
    }

    /// Four points at a time, so that their sums overlap in the processor.
    #[inline(always)]
    fn join_cells<Q: Quads, T: Cell>(&self, quads: Q, terms: impl Terms, cells: &[[T; 4]], to: &mut [f64]) {
        let length = self.points.quads();
        let query = &self.query.numbers.as_chunks().0[..length];
        let factors = &self.ruler.factors.as_chunks().0[..length];
        let fills = &self.ruler.fills.as_chunks().0[..length];
        let has_gaps = self.points.has_gaps;
        let fours = self.ids.as_chunks::<4>().0;
        let is_long = length * size_of::<[T; 4]>() >= 1024;
        for (at, (ids, to)) in fours.iter().zip(to.as_chunks_mut().0).enumerate() {
            let next = fours.get(at + 1).unwrap_or(ids);
            let mut rows = [cells; 4];
            for i in 0..4 {
                rows[i] = &cells[ids[i] as usize * length..][..length];
            }
            let mut sums = [quads.load(&[0.0; 4]); 4];
            for j in 0..length {
                let (from, factor) = (quads.load(&query[j]), quads.load(&factors[j]));
                if is_long {
                    for id in [next[j % 2], next[j % 2 + 2]] {
                        prefetch(cells.as_ptr().wrapping_add(id as usize * length + j));
                    }
                }
                for i in 0..4 {
                    let mut cell = T::load(quads, &rows[i][j]);
                    if has_gaps {
                        cell = quads.filled(cell, quads.load(&fills[j]));
                    }
                    sums[i] = terms.join(quads, sums[i], terms.term(quads, quads.mul(quads.sub(cell, from), factor)));
                }
            }
            let [a, b, c, d] = quads.transpose(sums);
            *to = quads.values(terms.join(quads, terms.join(quads, a, b), terms.join(quads, c, d)));
        }
    }

    /// The gap of each category, or 0 where the point matches the query.
    #[inline(always)]
    fn mismatches(&self, id: u32) -> impl Iterator<Item = f64> {
        let codes = self.points.codes(id).iter().zip(self.query.codes);
        codes.zip(self.ruler.gaps).map(|((a, b), &gap)| f64::from(u8::from(a != b)) * gap)
    }

    #[inline(always)]
    fn join_categories(&self, to: &mut [f64], join: impl Fn(f64, f64) -> f64) {
        if self.points.categories > 0 {
            for (sum, &id) in to.iter_mut().zip(self.ids) {
                *sum = self.mismatches(id).fold(*sum, &join);
            }
        }
    }

    #[inline(never)]
    fn finish_cosine(&self, to: &mut [f64]) {
        let last = self.points.width - 1;
        for (sum, &id) in to.iter_mut().zip(self.ids) {
            let (ours, theirs) = (self.query.numbers[last], self.points.number(id, last));
            let half = (*sum + ours * theirs * self.mismatches(id).map(|gap| gap * gap).sum::<f64>()) / 2.0;
            *sum = if ours == 0.0 || theirs == 0.0 {
                1.0
            } else if half < COSINE_NOISE {
                0.0
            } else {
                half
            };
        }
    }

    #[inline(never)]
    fn finish_minkowski(&self, p: f64, to: &mut [f64]) {
        self.join_categories(to, |sum, gap| if gap > 0.0 { sum + libm::pow(gap, p) } else { sum });
        for (sum, &id) in to.iter_mut().zip(self.ids) {
            *sum = match *sum {
                1e-250..1e250 if p == 3.0 => libm::cbrt(*sum),
                1e-250..1e250 => libm::pow(*sum, 1.0 / p),
                _ => self.rescaled_minkowski(p, id),
            };
        }
    }

    /// For sums of powers that leave the range of floats.
    fn rescaled_minkowski(&self, p: f64, id: u32) -> f64 {
        let size = |j: usize| {
            let cell = self.points.number(id, j);
            let cell = if cell.is_nan() { self.ruler.fills[j] } else { cell };
            ((cell - self.query.numbers[j]) * self.ruler.factors[j]).abs()
        };
        let sizes = || (0..self.points.width).map(size).chain(self.mismatches(id));
        let largest = sizes().fold(0.0, f64::max);
        if largest == 0.0 {
            return 0.0;
        }
        largest * libm::pow(sizes().map(|size| libm::pow(size / largest, p)).sum(), 1.0 / p)
    }
}
