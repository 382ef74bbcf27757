//! Four columns of four points as 64-bit floats, for exact distances. Every implementation gives the same bits.

use super::lanes::Quads;

/// The same four columns of four points.
pub type FourRows<'a, T> = [&'a [T; 4]; 4];

/// How the terms of a distance become one.
#[derive(Clone, Copy, PartialEq)]
pub enum Join {
    Sum,
    Max,
}

pub trait Blocks: Copy {
    type B: Copy;

    /// These columns for every point.
    fn splat(self, columns: &[f64; 4]) -> Self::B;
    fn load(self, rows: FourRows<f64>) -> Self::B;
    fn load_singles(self, rows: FourRows<f32>) -> Self::B;
    fn load_bytes(self, rows: FourRows<u8>) -> Self::B;
    fn values(self, a: Self::B) -> [[f64; 4]; 4];
    fn join(self, how: Join, a: Self::B, b: Self::B) -> Self::B;
    fn sub(self, a: Self::B, b: Self::B) -> Self::B;
    fn mul(self, a: Self::B, b: Self::B) -> Self::B;
    fn abs(self, a: Self::B) -> Self::B;
    fn sqrt(self, a: Self::B) -> Self::B;
    /// `a`, with `fill` where it is NaN.
    fn filled(self, a: Self::B, fill: Self::B) -> Self::B;
    /// Each point's four columns, joined as (0 + 1) + (2 + 3).
    fn totals(self, how: Join, a: Self::B) -> [f64; 4];
}

/// A vector for each point.
#[derive(Clone, Copy)]
pub struct ByPoint<Q>(pub Q);

/// Defines methods that do the same for each point.
macro_rules! for_each_point {
    ($($name:ident($($argument:ident: $kind:ty),*)),*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $kind),*) -> Self::B {
            let q = self.0;
            [q.$name($($argument[0]),*), q.$name($($argument[1]),*), q.$name($($argument[2]),*), q.$name($($argument[3]),*)]
        }
    )*};
}

impl<Q: Quads> ByPoint<Q> {
    #[inline(always)]
    fn join_one(self, how: Join, a: Q::Q, b: Q::Q) -> Q::Q {
        if how == Join::Sum { self.0.add(a, b) } else { self.0.max(a, b) }
    }
}

impl<Q: Quads> Blocks for ByPoint<Q> {
    type B = [Q::Q; 4];

    for_each_point! {
        load(rows: FourRows<f64>), load_singles(rows: FourRows<f32>), load_bytes(rows: FourRows<u8>), abs(a: Self::B), sqrt(a: Self::B),
        sub(a: Self::B, b: Self::B), mul(a: Self::B, b: Self::B), filled(a: Self::B, fill: Self::B)
    }

    #[inline(always)]
    fn splat(self, columns: &[f64; 4]) -> Self::B {
        [self.0.load(columns); 4]
    }

    #[inline(always)]
    fn values(self, [a, b, c, d]: Self::B) -> [[f64; 4]; 4] {
        [self.0.values(a), self.0.values(b), self.0.values(c), self.0.values(d)]
    }

    #[inline(always)]
    fn join(self, how: Join, mut a: Self::B, b: Self::B) -> Self::B {
        for i in 0..4 {
            a[i] = self.join_one(how, a[i], b[i]);
        }
        a
    }

    #[inline(always)]
    fn totals(self, how: Join, block: Self::B) -> [f64; 4] {
        let [a, b, c, d] = self.0.transpose(block);
        self.0.values(self.join_one(how, self.join_one(how, a, b), self.join_one(how, c, d)))
    }
}
