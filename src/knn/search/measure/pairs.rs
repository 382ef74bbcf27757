//! Sums the terms of the distances from one query to some points, four points at a time.

use crate::knn::search::{
    distance::ScaledDistance,
    offsets::ScaledRow,
    points::{Element, Points, with_elements},
    simd::{Blocks, Join, prefetch},
};

pub(super) trait Terms: Copy {
    const JOIN: Join = Join::Sum;

    fn term<B: Blocks>(self, blocks: B, difference: B::B) -> B::B;
}

#[derive(Clone, Copy)]
pub(super) struct L2;
#[derive(Clone, Copy)]
pub(super) struct L1;
#[derive(Clone, Copy)]
pub(super) struct LInfinity;
#[derive(Clone, Copy)]
pub(super) struct Lp(pub f64);

impl Terms for L2 {
    #[inline(always)]
    fn term<B: Blocks>(self, blocks: B, difference: B::B) -> B::B {
        blocks.mul(difference, difference)
    }
}

impl Terms for L1 {
    #[inline(always)]
    fn term<B: Blocks>(self, blocks: B, difference: B::B) -> B::B {
        blocks.abs(difference)
    }
}

impl Terms for LInfinity {
    const JOIN: Join = Join::Max;

    #[inline(always)]
    fn term<B: Blocks>(self, blocks: B, difference: B::B) -> B::B {
        blocks.abs(difference)
    }
}

impl Terms for Lp {
    #[inline(always)]
    fn term<B: Blocks>(self, blocks: B, difference: B::B) -> B::B {
        let size = blocks.abs(difference);
        let halves = (2.0 * self.0) as u32;
        if f64::from(halves) != 2.0 * self.0 {
            return blocks.load(powers(blocks.values(size), self.0).each_ref());
        }
        let mut power = if halves % 2 == 1 { blocks.mul(size, blocks.sqrt(size)) } else { size };
        for _ in 1..halves / 2 {
            power = blocks.mul(power, size);
        }
        power
    }
}

#[inline(never)]
fn powers(sizes: [[f64; 4]; 4], p: f64) -> [[f64; 4]; 4] {
    sizes.map(|row| row.map(|size| libm::pow(size, p)))
}

/// Four points are measured at a time, so that their sums overlap in the processor.
pub(super) struct Four<'a, T> {
    rows: [&'a [[T; 4]]; 4],
    fills: Option<&'a [[f64; 4]]>,
    /// If rows are long, the next four, to be fetched meanwhile.
    soon: Option<[*const [T; 4]; 4]>,
}

impl<T: Element> Four<'_, T> {
    /// Each point's `j`-th four cells, with missing values filled.
    #[inline(always)]
    pub(super) fn cells<B: Blocks>(&self, blocks: B, j: usize) -> B::B {
        if let Some(soon) = &self.soon {
            prefetch(soon[j % 2].wrapping_add(j));
            prefetch(soon[j % 2 + 2].wrapping_add(j));
        }
        let [a, b, c, d] = self.rows;
        let cells = T::load(blocks, [&a[j], &b[j], &c[j], &d[j]]);
        if let Some(fills) = self.fills { blocks.filled(cells, blocks.splat(&fills[j])) } else { cells }
    }
}

pub(super) struct Pairs<'a> {
    pub scaled: ScaledDistance<'a>,
    pub query: ScaledRow<'a>,
    pub points: &'a Points,
    pub ids: &'a [u32],
}

impl Pairs<'_> {
    #[inline(always)]
    pub(super) fn join_numbers<B: Blocks>(&self, blocks: B, terms: impl Terms, to: &mut [f64]) {
        with_elements!(&self.points.cells, cells => self.join_cells(blocks, terms, cells.as_chunks().0, to));
    }

    #[inline(always)]
    fn join_cells<B: Blocks, T: Element, N: Terms>(&self, blocks: B, terms: N, cells: &[[T; 4]], to: &mut [f64]) {
        let length = self.points.quads();
        let query = &self.query.numbers.as_chunks().0[..length];
        let factors = &self.scaled.factors.as_chunks().0[..length];
        for (at, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
            let four = self.four(cells, at);
            let mut sums = blocks.splat(&[0.0; 4]);
            for j in 0..length {
                let difference = blocks.sub(four.cells(blocks, j), blocks.splat(&query[j]));
                sums =
                    blocks.join(N::JOIN, sums, terms.term(blocks, blocks.mul(difference, blocks.splat(&factors[j]))));
            }
            *to = blocks.totals(N::JOIN, sums);
        }
    }

    /// The `at`-th four of the points.
    #[inline(always)]
    pub(super) fn four<'c, T: Element>(&'c self, cells: &'c [[T; 4]], at: usize) -> Four<'c, T> {
        let length = self.points.quads();
        let fours = self.ids.as_chunks::<4>().0;
        let ids = fours[at];
        let next = fours[(at + 1).min(fours.len() - 1)];
        let row = |i: usize| &cells[self.points.start(ids[i])..][..length];
        let soon = |i: usize| cells.as_ptr().wrapping_add(self.points.start(next[i]));
        Four {
            rows: [row(0), row(1), row(2), row(3)],
            fills: self.points.has_missing.then_some(&self.scaled.fills.as_chunks().0[..length]),
            soon: (length * size_of::<[T; 4]>() >= 1024).then(|| [soon(0), soon(1), soon(2), soon(3)]),
        }
    }

    /// What each category adds, or 0 where the point matches the query.
    #[inline(always)]
    pub(super) fn mismatches(&self, id: u32) -> impl Iterator<Item = f64> {
        let codes = self.points.codes(id).iter().zip(self.query.codes);
        codes.zip(self.scaled.mismatches).map(|((a, b), &mismatch)| f64::from(u8::from(a != b)) * mismatch)
    }

    #[inline(always)]
    pub(super) fn join_categories(&self, to: &mut [f64], join: impl Fn(f64, f64) -> f64) {
        if self.points.categories > 0 {
            for (sum, &id) in to.iter_mut().zip(self.ids) {
                *sum = self.mismatches(id).fold(*sum, &join);
            }
        }
    }

    #[inline(never)]
    pub(super) fn finish_minkowski(&self, p: f64, to: &mut [f64]) {
        self.join_categories(to, |sum, mismatch| if mismatch > 0.0 { sum + libm::pow(mismatch, p) } else { sum });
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
            let cell = if cell.is_nan() { self.scaled.fills[j] } else { cell };
            ((cell - self.query.numbers[j]) * self.scaled.factors[j]).abs()
        };
        let sizes = || (0..self.points.width).map(size).chain(self.mismatches(id));
        let largest = sizes().fold(0.0, f64::max);
        if largest == 0.0 {
            return 0.0;
        }
        largest * libm::pow(sizes().map(|size| libm::pow(size / largest, p)).sum(), 1.0 / p)
    }
}
