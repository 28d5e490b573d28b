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
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::cpu::simd::level(), $simd => $body)
    };
}

/// The same without SSE4.2, which few machines stop at and which is among the slowest to compile.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        match $crate::cpu::simd::level() {
            fearless_simd::Level::Avx512(token) => vectorized!(@with token, $simd => $body),
            fearless_simd::Level::Avx2(token) => vectorized!(@with token, $simd => $body),
            level => {
                let token = level.as_sse2().expect("every x86-64 has SSE2");
                vectorized!(@with token, $simd => $body)
            }
        }
    };
    (@with $token:ident, $simd:pat => $body:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || {
            let $simd = $token;
            $body
        })
    };
}
pub(super) use vectorized;
