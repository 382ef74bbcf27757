//! Four lanes in plain Rust, for any processor. This is also what the others are tested against.

use super::{
    blocks::{Blocks, ByPoint},
    lanes::{Lanes, Quads},
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Portable;

type F = [f32; 4];
type I = [i32; 4];
type Q = [f64; 4];

/// Like the standard one, which builds slowly and is not always inlined.
#[inline(always)]
fn from_fn<T>(lane: impl Fn(usize) -> T) -> [T; 4] {
    [lane(0), lane(1), lane(2), lane(3)]
}

#[inline(always)]
fn bits(holds: impl Fn(usize) -> bool) -> u32 {
    let [a, b, c, d] = from_fn(|lane| u32::from(holds(lane)) << lane);
    a | b | c | d
}

impl Lanes for Portable {
    const WIDTH: usize = 4;
    type F = F;
    type I = I;

    #[inline(always)]
    fn pack_counting(self, mask: u32, key: F, first: i32, keys: &mut [f32], ids: &mut [i32]) {
        self.pack(mask, key, from_fn(|lane| first + lane as i32), keys, ids);
    }

    operations! {
        fn blocks() -> impl Blocks { ByPoint(Self) }
        fn splat(value: f32) -> F { [value; 4] }
        fn load(from: &[f32]) -> F { from_fn(|i| from[..4][i]) }
        fn add(a: F, b: F) -> F { from_fn(|i| a[i] + b[i]) }
        fn sub(a: F, b: F) -> F { from_fn(|i| a[i] - b[i]) }
        fn mul(a: F, b: F) -> F { from_fn(|i| a[i] * b[i]) }
        fn add_product(sum: F, a: F, b: F) -> F { from_fn(|i| sum[i] + a[i] * b[i]) }
        fn min(a: F, b: F) -> F { from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] }) }
        fn max(a: F, b: F) -> F { from_fn(|i| if a[i] > b[i] { a[i] } else { b[i] }) }
        fn abs(a: F) -> F { from_fn(|i| a[i].abs()) }
        fn sqrt(a: F) -> F { from_fn(|i| a[i].sqrt()) }
        fn below(a: F, b: F) -> u32 { bits(|i| a[i] < b[i]) }
        fn pack(mask: u32, key: F, id: I, keys: &mut [f32], ids: &mut [i32]) {
            let mut count = 0;
            for lane in 0..4 {
                keys[count] = key[lane];
                ids[count] = id[lane];
                count += (mask >> lane & 1) as usize;
            }
        }

        fn splat_int(value: i32) -> I { [value; 4] }
        fn splat_pair(pair: &[i32]) -> I { from_fn(|i| pair[i % 2]) }
        fn load_int(from: &[i32]) -> I { from_fn(|i| from[..4][i]) }
        fn store_int(a: I, to: &mut [i32]) { to[..4].copy_from_slice(&a) }
        fn add_int(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_add(b[i])) }
        fn sub_int(a: I, b: I) -> I { from_fn(|i| a[i].wrapping_sub(b[i])) }
        fn max_int(a: I, b: I) -> I { from_fn(|i| a[i].max(b[i])) }
        fn below_int(a: I, b: I) -> u32 { bits(|i| a[i] < b[i]) }
        fn count_below(count: I, a: I, b: I) -> I { from_fn(|i| count[i] + i32::from(a[i] < b[i])) }
        fn total(a: I) -> i32 { a[0].wrapping_add(a[1]).wrapping_add(a[2]).wrapping_add(a[3]) }
        fn add_mismatch(sum: I, a: I, b: I, cost: I) -> I { from_fn(|i| sum[i] + if a[i] == b[i] { 0 } else { cost[i] }) }
        fn add_dots(sum: I, a: I, b: I) -> I {
            from_fn(|i| sum[i] + i32::from(a[i] as i16) * i32::from(b[i] as i16) + (a[i] >> 16) * (b[i] >> 16))
        }
        fn add_byte_differences(sum: I, a: I, b: I) -> I {
            let apart = |i: usize| {
                let [w, x, y, z] = from_fn(|byte| i32::from(a[i].to_le_bytes()[byte].abs_diff(b[i].to_le_bytes()[byte])));
                w + x + y + z
            };
            [sum[0] + apart(0) + apart(1), 0, sum[2] + apart(2) + apart(3), 0]
        }
        fn interleave(even: I, odd: I) -> I { [even[0], odd[0], even[2], odd[2]] }
    }
}

impl Quads for Portable {
    type Q = Q;

    operations! {
        fn load(from: &Q) -> Q { *from }
        fn load_singles(from: &F) -> Q { from_fn(|i| from[i].into()) }
        fn load_bytes(from: &[u8; 4]) -> Q { from_fn(|i| from[i].into()) }
        fn values(a: Q) -> Q { a }
        fn add(a: Q, b: Q) -> Q { from_fn(|i| a[i] + b[i]) }
        fn sub(a: Q, b: Q) -> Q { from_fn(|i| a[i] - b[i]) }
        fn mul(a: Q, b: Q) -> Q { from_fn(|i| a[i] * b[i]) }
        fn max(a: Q, b: Q) -> Q { from_fn(|i| if a[i] > b[i] { a[i] } else { b[i] }) }
        fn abs(a: Q) -> Q { from_fn(|i| a[i].abs()) }
        fn sqrt(a: Q) -> Q { from_fn(|i| a[i].sqrt()) }
        fn filled(a: Q, fill: Q) -> Q { from_fn(|i| if a[i].is_nan() { fill[i] } else { a[i] }) }
        fn transpose(rows: [Q; 4]) -> [Q; 4] { from_fn(|i| from_fn(|j| rows[j][i])) }
    }
}
