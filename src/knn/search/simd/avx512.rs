//! Sixteen lanes, on x86-64 processors with AVX-512 and its dot products (VNNI).

use std::arch::x86_64::*;

use super::{
    avx2::Avx2,
    blocks::{Blocks, ByPoint, FourRows, Join},
    lanes::{Lanes, SimdTask},
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Avx512(Avx2);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vnni");
        Avx2::detect().filter(|_| found).map(Self)
    }

    pub fn enter<K: SimdTask>(self, task: K) -> K::Output {
        #[target_feature(enable = "avx2,fma,popcnt,bmi1,avx512f,avx512bw,avx512vl,avx512vnni")]
        fn enabled<K: SimdTask>(lanes: Avx512, task: K) -> K::Output {
            task.run(lanes)
        }
        // SAFETY: `detect` found these features.
        unsafe { enabled(self, task) }
    }
}

static COUNTING: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

impl Lanes for Avx512 {
    const WIDTH: usize = 16;
    type F = __m512;
    type I = __m512i;

    #[inline(always)]
    fn blocks(self) -> impl Blocks {
        self
    }

    #[inline(always)]
    fn pack_counting(self, mask: u32, key: __m512, first: i32, keys: &mut [f32], ids: &mut [i32]) {
        self.pack(mask, key, self.add_int(self.splat_int(first), self.load_int(&COUNTING)), keys, ids);
    }

    operations! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn load(from: &[f32]) -> __m512 { _mm512_loadu_ps(from[..16].as_ptr()) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn add_product(sum: __m512, a: __m512, b: __m512) -> __m512 { _mm512_fmadd_ps(a, b, sum) }
        fn min(a: __m512, b: __m512) -> __m512 { _mm512_min_ps(a, b) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn abs(a: __m512) -> __m512 { _mm512_abs_ps(a) }
        fn sqrt(a: __m512) -> __m512 { _mm512_sqrt_ps(a) }
        fn below(a: __m512, b: __m512) -> u32 { u32::from(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b)) }
        // Compressing into a register and then storing is far faster on AMD than a compressing store.
        fn pack(mask: u32, key: __m512, id: __m512i, keys: &mut [f32], ids: &mut [i32]) {
            _mm512_storeu_ps(keys[..16].as_mut_ptr(), _mm512_mask_compress_ps(key, mask as u16, key));
            _mm512_storeu_si512(ids[..16].as_mut_ptr().cast(), _mm512_mask_compress_epi32(id, mask as u16, id));
        }

        fn splat_int(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn splat_pair(pair: &[i32]) -> __m512i { _mm512_set1_epi64(pair[..2].as_ptr().cast::<i64>().read_unaligned()) }
        fn load_int(from: &[i32]) -> __m512i { _mm512_loadu_si512(from[..16].as_ptr().cast()) }
        fn store_int(a: __m512i, to: &mut [i32]) { _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), a) }
        fn add_int(a: __m512i, b: __m512i) -> __m512i { _mm512_add_epi32(a, b) }
        fn sub_int(a: __m512i, b: __m512i) -> __m512i { _mm512_sub_epi32(a, b) }
        fn max_int(a: __m512i, b: __m512i) -> __m512i { _mm512_max_epi32(a, b) }
        fn below_int(a: __m512i, b: __m512i) -> u32 { u32::from(_mm512_cmplt_epi32_mask(a, b)) }
        fn count_below(count: __m512i, a: __m512i, b: __m512i) -> __m512i {
            _mm512_mask_add_epi32(count, _mm512_cmplt_epi32_mask(a, b), count, _mm512_set1_epi32(1))
        }
        fn total(a: __m512i) -> i32 { _mm512_reduce_add_epi32(a) }
        fn add_mismatch(sum: __m512i, a: __m512i, b: __m512i, cost: __m512i) -> __m512i {
            _mm512_mask_add_epi32(sum, _mm512_cmpneq_epi32_mask(a, b), sum, cost)
        }
        fn add_dots(sum: __m512i, a: __m512i, b: __m512i) -> __m512i { _mm512_dpwssd_epi32(sum, a, b) }
        fn add_byte_differences(sum: __m512i, a: __m512i, b: __m512i) -> __m512i { _mm512_add_epi64(sum, _mm512_sad_epu8(a, b)) }
        fn interleave(even: __m512i, odd: __m512i) -> __m512i { _mm512_or_si512(even, _mm512_slli_epi64::<32>(odd)) }
    }
}

/// Two points to a vector.
type Block = [__m512d; 2];

impl Blocks for Avx512 {
    type B = Block;

    operations! {
        fn splat(columns: &[f64; 4]) -> Block { [_mm512_broadcast_f64x4(_mm256_loadu_pd(columns.as_ptr())); 2] }
        fn load(rows: FourRows<f64>) -> Block {
            let [a, b, c, d] = std::mem::transmute::<[[f64; 4]; 4], [__m256d; 4]>([*rows[0], *rows[1], *rows[2], *rows[3]]);
            [_mm512_insertf64x4::<1>(_mm512_castpd256_pd512(a), b), _mm512_insertf64x4::<1>(_mm512_castpd256_pd512(c), d)]
        }
        fn load_singles(rows: FourRows<f32>) -> Block {
            let [a, b, c, d] = rows;
            [_mm512_cvtps_pd(_mm256_loadu2_m128(b.as_ptr(), a.as_ptr())), _mm512_cvtps_pd(_mm256_loadu2_m128(d.as_ptr(), c.as_ptr()))]
        }
        fn load_bytes(rows: FourRows<u8>) -> Block {
            let all = _mm512_cvtepu8_epi32(std::mem::transmute::<[[u8; 4]; 4], __m128i>([*rows[0], *rows[1], *rows[2], *rows[3]]));
            [_mm512_cvtepi32_pd(_mm512_castsi512_si256(all)), _mm512_cvtepi32_pd(_mm512_extracti64x4_epi64::<1>(all))]
        }
        fn values(a: Block) -> [[f64; 4]; 4] { std::mem::transmute::<Block, [[f64; 4]; 4]>(a) }
        fn join(how: Join, a: Block, b: Block) -> Block {
            match how {
                Join::Sum => [_mm512_add_pd(a[0], b[0]), _mm512_add_pd(a[1], b[1])],
                Join::Max => [_mm512_max_pd(a[0], b[0]), _mm512_max_pd(a[1], b[1])],
            }
        }
        fn sub(a: Block, b: Block) -> Block { [_mm512_sub_pd(a[0], b[0]), _mm512_sub_pd(a[1], b[1])] }
        fn mul(a: Block, b: Block) -> Block { [_mm512_mul_pd(a[0], b[0]), _mm512_mul_pd(a[1], b[1])] }
        fn abs(a: Block) -> Block { [_mm512_abs_pd(a[0]), _mm512_abs_pd(a[1])] }
        fn sqrt(a: Block) -> Block { [_mm512_sqrt_pd(a[0]), _mm512_sqrt_pd(a[1])] }
        fn filled(a: Block, fill: Block) -> Block {
            let missing = [_mm512_cmpunord_pd_mask(a[0], a[0]), _mm512_cmpunord_pd_mask(a[1], a[1])];
            [_mm512_mask_blend_pd(missing[0], a[0], fill[0]), _mm512_mask_blend_pd(missing[1], a[1], fill[1])]
        }
    }

    #[inline(always)]
    fn totals(self, how: Join, a: Block) -> [f64; 4] {
        let by_point = ByPoint(self.0);
        let [a, b, c, d] = self.values(a);
        by_point.totals(how, by_point.load([&a, &b, &c, &d]))
    }
}
