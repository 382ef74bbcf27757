//! The one 64-bit definition of each distance. Every engine's results are ordered by it.
//!
//! Column j's term goes to lane j mod 4, the lanes are joined as (0 + 1) + (2 + 3), and categories follow.
//! Nothing is fused, so every processor gives the same bits.

mod cosine;

use super::{
    offsets::Located,
    points::{Cell, Points, with_cells},
    ruler::{Norm, Ruler},
    simd::{Quads, prefetch},
};

/// Writes the distance to each of the points `ids`, which come in fours. The query's numbers are padded like theirs.
#[inline(always)]
pub(super) fn measure<Q: Quads>(quads: Q, ruler: Ruler, query: Located, points: &Points, ids: &[u32], to: &mut [f64]) {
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
        Norm::Cosine => with_cells!(&points.cells, cells => pairs.cosines(quads, cells, to)),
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

/// Each of four points' sums, from its four lanes.
#[inline(always)]
fn join_lanes<Q: Quads>(quads: Q, terms: impl Terms, sums: [Q::Q; 4]) -> Q::Q {
    let [a, b, c, d] = quads.transpose(sums);
    terms.join(quads, terms.join(quads, a, b), terms.join(quads, c, d))
}

/// Four points are measured at a time, so that their sums overlap in the processor.
struct Four<'a, T> {
    rows: [&'a [[T; 4]]; 4],
    fills: Option<&'a [[f64; 4]]>,
    /// If rows are long, the next four, to be fetched meanwhile.
    soon: Option<[*const [T; 4]; 4]>,
}

impl<T: Cell> Four<'_, T> {
    /// Each point's `j`-th four cells, with gaps filled.
    #[inline(always)]
    fn cells<Q: Quads>(&self, quads: Q, j: usize) -> [Q::Q; 4] {
        if let Some(soon) = &self.soon {
            prefetch(soon[j % 2].wrapping_add(j));
            prefetch(soon[j % 2 + 2].wrapping_add(j));
        }
        let [a, b, c, d] = self.rows;
        let mut cells = [T::load(quads, &a[j]), T::load(quads, &b[j]), T::load(quads, &c[j]), T::load(quads, &d[j])];
        if let Some(fills) = self.fills {
            for cell in &mut cells {
                *cell = quads.filled(*cell, quads.load(&fills[j]));
            }
        }
        cells
    }
}

struct Pairs<'a> {
    ruler: Ruler<'a>,
    query: Located<'a>,
    points: &'a Points,
    ids: &'a [u32],
}

impl Pairs<'_> {
    #[inline(always)]
    fn join_numbers<Q: Quads>(&self, quads: Q, terms: impl Terms, to: &mut [f64]) {
        with_cells!(&self.points.cells, cells => self.join_cells(quads, terms, cells, to));
    }

    #[inline(always)]
    fn join_cells<Q: Quads, T: Cell>(&self, quads: Q, terms: impl Terms, cells: &[[T; 4]], to: &mut [f64]) {
        let length = self.points.quads();
        let query = &self.query.numbers.as_chunks().0[..length];
        let factors = &self.ruler.factors.as_chunks().0[..length];
        for (at, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
            let (four, mut sums) = (self.four(cells, at), [quads.load(&[0.0; 4]); 4]);
            for j in 0..length {
                let (from, factor) = (quads.load(&query[j]), quads.load(&factors[j]));
                for (sum, cell) in sums.iter_mut().zip(four.cells(quads, j)) {
                    *sum = terms.join(quads, *sum, terms.term(quads, quads.mul(quads.sub(cell, from), factor)));
                }
            }
            *to = quads.values(join_lanes(quads, terms, sums));
        }
    }

    /// The `at`-th four of the points.
    #[inline(always)]
    fn four<'c, T: Cell>(&'c self, cells: &'c [[T; 4]], at: usize) -> Four<'c, T> {
        let (length, fours) = (self.points.quads(), self.ids.as_chunks::<4>().0);
        let (ids, next) = (fours[at], fours[(at + 1).min(fours.len() - 1)]);
        let row = |i: usize| &cells[ids[i] as usize * length..][..length];
        let soon = |i: usize| cells.as_ptr().wrapping_add(next[i] as usize * length);
        Four {
            rows: [row(0), row(1), row(2), row(3)],
            fills: self.points.has_gaps.then_some(&self.ruler.fills.as_chunks().0[..length]),
            soon: (length * size_of::<[T; 4]>() >= 1024).then_some([soon(0), soon(1), soon(2), soon(3)]),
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
