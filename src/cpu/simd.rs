//! Running a loop with the best vector instructions that the machine has.

use fearless_simd::Level;

#[inline]
pub fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = super::tests::LEVEL.get() {
        return level;
    }
    Level::new()
}

/// Compiles `$body` once for each level, and runs the best. Only what is inlined into it gains.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::cpu::simd::level(), $simd => $body)
    };
}
pub(super) use vectorized;
