//! Vector instructions, chosen at run time.

/// Compiles a function for each vector unit, and picks among them at run time. What it calls must be
/// `#[inline(always)]` to benefit.
macro_rules! kernel {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512bitalg+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}
pub(crate) use kernel;

/// Call this in a loop over blocks. The compiler would otherwise vectorise across the rounds of the
/// loop instead of within each block, which is many times slower, to compile and to run.
#[inline(always)]
pub(crate) fn one_block_at_a_time() {
    std::hint::black_box(());
}
