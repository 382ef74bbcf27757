//! Lets the compiler vectorise plain loops for the processor at hand.

/// Runs `work`, and what is inlined into it, with the processor's widest vectors. The bits are the same with any.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    with_fused_products(
        #[inline(always)]
        |_| work(),
    )
}

/// The same, where `work` is told whether [`f32::mul_add`] is a single instruction.
#[inline(always)]
pub fn with_fused_products<T>(work: impl FnOnce(bool) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512vl")]
        fn with_avx512<T>(work: impl FnOnce(bool) -> T) -> T {
            work(true)
        }
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<T>(work: impl FnOnce(bool) -> T) -> T {
            work(true)
        }
        // SAFETY, for both: the processor has the instructions.
        if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl") {
            return unsafe { with_avx512(work) };
        }
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            return unsafe { with_avx2(work) };
        }
    }
    work(cfg!(target_arch = "aarch64"))
}
