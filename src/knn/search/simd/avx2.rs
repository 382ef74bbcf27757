//! Eight lanes, on x86-64 processors since about 2013.

use std::arch::x86_64::*;

use super::{
    blocks::{Blocks, ByPoint},
    lanes::{Lanes, Quads, SimdTask},
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("bmi1");
        found.then_some(Self(()))
    }

    pub fn enter<K: SimdTask>(self, task: K) -> K::Output {
        #[target_feature(enable = "avx2,fma,popcnt,bmi1")]
        fn enabled<K: SimdTask>(lanes: Avx2, task: K) -> K::Output {
            task.run(lanes)
        }
        // SAFETY: `detect` found these features.
        unsafe { enabled(self, task) }
    }
}

/// For each mask, the lanes that it holds, moved to the front.
static PACKED_LANES: LaneTable = {
    let mut table = [[0; 8]; 256];
    let mut mask = 0;
    while mask < 256 {
        let mut lane = 0;
        let mut count = 0;
        while lane < 8 {
            if mask >> lane & 1 == 1 {
                table[mask][count] = lane;
                count += 1;
            }
            lane += 1;
        }
        mask += 1;
    }
    LaneTable(table)
};

#[repr(align(32))]
struct LaneTable([[i32; 8]; 256]);

#[inline(always)]
fn packed_lanes(mask: u32) -> *const __m256i {
    PACKED_LANES.0[mask as usize & 255].as_ptr().cast()
}

impl Lanes for Avx2 {
    const WIDTH: usize = 8;
    type F = __m256;
    type I = __m256i;

    #[inline(always)]
    fn blocks(self) -> impl Blocks {
        ByPoint(self)
    }

    operations! {
        fn splat(value: f32) -> __m256 { _mm256_set1_ps(value) }
        fn load(from: &[f32]) -> __m256 { _mm256_loadu_ps(from[..8].as_ptr()) }
        fn add(a: __m256, b: __m256) -> __m256 { _mm256_add_ps(a, b) }
        fn sub(a: __m256, b: __m256) -> __m256 { _mm256_sub_ps(a, b) }
        fn mul(a: __m256, b: __m256) -> __m256 { _mm256_mul_ps(a, b) }
        fn add_product(sum: __m256, a: __m256, b: __m256) -> __m256 { _mm256_fmadd_ps(a, b, sum) }
        fn min(a: __m256, b: __m256) -> __m256 { _mm256_min_ps(a, b) }
        fn max(a: __m256, b: __m256) -> __m256 { _mm256_max_ps(a, b) }
        fn abs(a: __m256) -> __m256 { _mm256_andnot_ps(_mm256_set1_ps(-0.0), a) }
        fn sqrt(a: __m256) -> __m256 { _mm256_sqrt_ps(a) }
        fn below(a: __m256, b: __m256) -> u32 { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(a, b)) as u32 }
        fn pack(mask: u32, key: __m256, id: __m256i, keys: &mut [f32], ids: &mut [i32]) {
            let order = _mm256_loadu_si256(packed_lanes(mask));
            _mm256_storeu_ps(keys[..8].as_mut_ptr(), _mm256_permutevar8x32_ps(key, order));
            _mm256_storeu_si256(ids[..8].as_mut_ptr().cast(), _mm256_permutevar8x32_epi32(id, order));
        }
        fn pack_counting(mask: u32, key: __m256, first: i32, keys: &mut [f32], ids: &mut [i32]) {
            let order = _mm256_loadu_si256(packed_lanes(mask));
            _mm256_storeu_ps(keys[..8].as_mut_ptr(), _mm256_permutevar8x32_ps(key, order));
            _mm256_storeu_si256(ids[..8].as_mut_ptr().cast(), _mm256_add_epi32(_mm256_set1_epi32(first), order));
        }

        fn splat_int(value: i32) -> __m256i { _mm256_set1_epi32(value) }
        fn splat_pair(pair: &[i32]) -> __m256i { _mm256_set1_epi64x(pair[..2].as_ptr().cast::<i64>().read_unaligned()) }
        fn load_int(from: &[i32]) -> __m256i { _mm256_loadu_si256(from[..8].as_ptr().cast()) }
        fn store_int(a: __m256i, to: &mut [i32]) { _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), a) }
        fn add_int(a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi32(a, b) }
        fn sub_int(a: __m256i, b: __m256i) -> __m256i { _mm256_sub_epi32(a, b) }
        fn max_int(a: __m256i, b: __m256i) -> __m256i { _mm256_max_epi32(a, b) }
        fn below_int(a: __m256i, b: __m256i) -> u32 {
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a))) as u32
        }
        fn four_below_int(a: [__m256i; 4], b: [__m256i; 4]) -> u64 {
            let first = _mm256_packs_epi32(_mm256_cmpgt_epi32(b[0], a[0]), _mm256_cmpgt_epi32(b[1], a[1]));
            let second = _mm256_packs_epi32(_mm256_cmpgt_epi32(b[2], a[2]), _mm256_cmpgt_epi32(b[3], a[3]));
            let in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            u64::from(_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(_mm256_packs_epi16(first, second), in_order)) as u32)
        }
        fn count_below(count: __m256i, a: __m256i, b: __m256i) -> __m256i {
            _mm256_sub_epi32(count, _mm256_cmpgt_epi32(b, a))
        }
        fn total(a: __m256i) -> i32 {
            let four = _mm_add_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256::<1>(a));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
        fn add_mismatch(sum: __m256i, a: __m256i, b: __m256i, cost: __m256i) -> __m256i {
            _mm256_add_epi32(sum, _mm256_andnot_si256(_mm256_cmpeq_epi32(a, b), cost))
        }
        fn add_dots(sum: __m256i, a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi32(sum, _mm256_madd_epi16(a, b)) }
        fn add_byte_differences(sum: __m256i, a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi64(sum, _mm256_sad_epu8(a, b)) }
        fn interleave(even: __m256i, odd: __m256i) -> __m256i { _mm256_or_si256(even, _mm256_slli_epi64::<32>(odd)) }
    }
}

impl Quads for Avx2 {
    type Q = __m256d;

    operations! {
        fn load(from: &[f64; 4]) -> __m256d { _mm256_loadu_pd(from.as_ptr()) }
        fn load_singles(from: &[f32; 4]) -> __m256d { _mm256_cvtps_pd(_mm_loadu_ps(from.as_ptr())) }
        fn load_bytes(from: &[u8; 4]) -> __m256d {
            _mm256_cvtepi32_pd(_mm_cvtepu8_epi32(_mm_cvtsi32_si128(i32::from_le_bytes(*from))))
        }
        fn values(a: __m256d) -> [f64; 4] { std::mem::transmute::<__m256d, [f64; 4]>(a) }
        fn add(a: __m256d, b: __m256d) -> __m256d { _mm256_add_pd(a, b) }
        fn sub(a: __m256d, b: __m256d) -> __m256d { _mm256_sub_pd(a, b) }
        fn mul(a: __m256d, b: __m256d) -> __m256d { _mm256_mul_pd(a, b) }
        fn max(a: __m256d, b: __m256d) -> __m256d { _mm256_max_pd(a, b) }
        fn abs(a: __m256d) -> __m256d { _mm256_andnot_pd(_mm256_set1_pd(-0.0), a) }
        fn sqrt(a: __m256d) -> __m256d { _mm256_sqrt_pd(a) }
        fn filled(a: __m256d, fill: __m256d) -> __m256d { _mm256_blendv_pd(a, fill, _mm256_cmp_pd::<_CMP_UNORD_Q>(a, a)) }
        fn transpose(rows: [__m256d; 4]) -> [__m256d; 4] {
            let [a, b, c, d] = rows;
            let ab_even = _mm256_unpacklo_pd(a, b);
            let ab_odd = _mm256_unpackhi_pd(a, b);
            let cd_even = _mm256_unpacklo_pd(c, d);
            let cd_odd = _mm256_unpackhi_pd(c, d);
            [
                _mm256_permute2f128_pd::<0x20>(ab_even, cd_even),
                _mm256_permute2f128_pd::<0x20>(ab_odd, cd_odd),
                _mm256_permute2f128_pd::<0x31>(ab_even, cd_even),
                _mm256_permute2f128_pd::<0x31>(ab_odd, cd_odd),
            ]
        }
    }
}
