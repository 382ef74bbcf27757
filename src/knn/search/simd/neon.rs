//! Four lanes, on 64-bit Arm processors.

use std::arch::aarch64::*;

use super::{
    blocks::{Blocks, ByPoint},
    lanes::Lanes,
    portable::Portable,
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        (cfg!(target_endian = "little") && std::arch::is_aarch64_feature_detected!("neon")).then_some(Self(()))
    }
}

/// For each mask, the bytes of the lanes that it holds, moved to the front.
static PACKED_BYTES: [[u8; 16]; 16] = {
    let mut table = [[0; 16]; 16];
    let mut mask = 0;
    while mask < 16 {
        let mut byte = 0;
        let mut count = 0;
        while byte < 16 {
            if mask >> (byte / 4) & 1 == 1 {
                table[mask][count] = byte;
                count += 1;
            }
            byte += 1;
        }
        mask += 1;
    }
    table
};

static LANE_BITS: [u32; 4] = [1, 2, 4, 8];

impl Lanes for Neon {
    const WIDTH: usize = 4;
    type F = float32x4_t;
    type I = int32x4_t;

    /// The compiler turns arrays of four into pairs of NEON vectors.
    #[inline(always)]
    fn blocks(self) -> impl Blocks {
        ByPoint(Portable)
    }

    #[inline(always)]
    fn pack_counting(self, mask: u32, key: float32x4_t, first: i32, keys: &mut [f32], ids: &mut [i32]) {
        self.pack(mask, key, self.add_int(self.splat_int(first), self.load_int(&[0, 1, 2, 3])), keys, ids);
    }

    operations! {
        fn splat(value: f32) -> float32x4_t { vdupq_n_f32(value) }
        fn load(from: &[f32]) -> float32x4_t { vld1q_f32(from[..4].as_ptr()) }
        fn add(a: float32x4_t, b: float32x4_t) -> float32x4_t { vaddq_f32(a, b) }
        fn sub(a: float32x4_t, b: float32x4_t) -> float32x4_t { vsubq_f32(a, b) }
        fn mul(a: float32x4_t, b: float32x4_t) -> float32x4_t { vmulq_f32(a, b) }
        fn add_product(sum: float32x4_t, a: float32x4_t, b: float32x4_t) -> float32x4_t { vfmaq_f32(sum, a, b) }
        fn min(a: float32x4_t, b: float32x4_t) -> float32x4_t { vminq_f32(a, b) }
        fn max(a: float32x4_t, b: float32x4_t) -> float32x4_t { vmaxq_f32(a, b) }
        fn abs(a: float32x4_t) -> float32x4_t { vabsq_f32(a) }
        fn sqrt(a: float32x4_t) -> float32x4_t { vsqrtq_f32(a) }
        fn below(a: float32x4_t, b: float32x4_t) -> u32 { vaddvq_u32(vandq_u32(vcltq_f32(a, b), vld1q_u32(LANE_BITS.as_ptr()))) }
        fn pack(mask: u32, key: float32x4_t, id: int32x4_t, keys: &mut [f32], ids: &mut [i32]) {
            let order = vld1q_u8(PACKED_BYTES[mask as usize & 15].as_ptr());
            vst1q_u8(keys[..4].as_mut_ptr().cast(), vqtbl1q_u8(vreinterpretq_u8_f32(key), order));
            vst1q_u8(ids[..4].as_mut_ptr().cast(), vqtbl1q_u8(vreinterpretq_u8_s32(id), order));
        }

        fn splat_int(value: i32) -> int32x4_t { vdupq_n_s32(value) }
        fn splat_pair(pair: &[i32]) -> int32x4_t {
            let pair = vld1_s32(pair[..2].as_ptr());
            vcombine_s32(pair, pair)
        }
        fn load_int(from: &[i32]) -> int32x4_t { vld1q_s32(from[..4].as_ptr()) }
        fn store_int(a: int32x4_t, to: &mut [i32]) { vst1q_s32(to[..4].as_mut_ptr(), a) }
        fn add_int(a: int32x4_t, b: int32x4_t) -> int32x4_t { vaddq_s32(a, b) }
        fn sub_int(a: int32x4_t, b: int32x4_t) -> int32x4_t { vsubq_s32(a, b) }
        fn max_int(a: int32x4_t, b: int32x4_t) -> int32x4_t { vmaxq_s32(a, b) }
        fn below_int(a: int32x4_t, b: int32x4_t) -> u32 { vaddvq_u32(vandq_u32(vcltq_s32(a, b), vld1q_u32(LANE_BITS.as_ptr()))) }
        fn count_below(count: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            vsubq_s32(count, vreinterpretq_s32_u32(vcltq_s32(a, b)))
        }
        fn total(a: int32x4_t) -> i32 { vaddvq_s32(a) }
        fn add_mismatch(sum: int32x4_t, a: int32x4_t, b: int32x4_t, cost: int32x4_t) -> int32x4_t {
            vaddq_s32(sum, vbicq_s32(cost, vreinterpretq_s32_u32(vceqq_s32(a, b))))
        }
        fn add_dots(sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            let (a, b) = (vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
            vaddq_s32(sum, vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)))
        }
        fn add_byte_differences(sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
            let mismatches = vabdq_u8(vreinterpretq_u8_s32(a), vreinterpretq_u8_s32(b));
            vreinterpretq_s32_u64(vpadalq_u32(vreinterpretq_u64_s32(sum), vpaddlq_u16(vpaddlq_u8(mismatches))))
        }
        fn interleave(even: int32x4_t, odd: int32x4_t) -> int32x4_t { vtrn1q_s32(even, odd) }
    }
}
