//! Hints to the cache. They never change a result, and only x86-64 takes them.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{
    __m128i, __m512i, _MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm_stream_si128, _mm512_stream_si512,
};
#[cfg(target_arch = "x86_64")]
use std::mem::transmute;

use fearless_simd::{prelude::*, u8x64};

use super::simd::vectorized;

pub const LINE: usize = 64;

/// How far ahead memory is fetched. The processor's own guesses stop at each page and each wrong branch.
pub const AHEAD: usize = 4096;

/// An output of this size would not stay in the cache, so it is better written past it.
pub const STREAM_BYTES: usize = 32 << 20;

/// How many of `items` end before the first line that starts within them.
#[inline(always)]
pub fn before_line<T>(items: &[T]) -> usize {
    (items.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>().max(1)).min(items.len())
}

/// Starts to fetch the line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T1>(address.cast())
    };
    let _ = address;
}

/// Starts to fetch as many bytes from `start` as `items` have.
#[inline(always)]
pub fn prefetch_as<T>(items: &[T], start: *const u8) {
    for offset in (0..size_of_val(items)).step_by(LINE) {
        prefetch(start.wrapping_add(offset));
    }
}

#[inline(always)]
pub fn prefetch_all<T>(items: &[T]) {
    prefetch_as(items, items.as_ptr().cast());
}

/// For a reader that takes pieces of this length in turn, and between them stalls on other work.
#[inline(always)]
pub fn prefetch_later<T>(piece: &[T]) {
    prefetch_as(piece, piece.as_ptr().cast::<u8>().wrapping_add(AHEAD));
}

/// Copies `from` over `to`, where it can without first reading `to` into the cache.
///
/// # Safety
/// This thread must drop a [`Fence`] before anything else reads or writes `to`.
#[inline(always)]
pub unsafe fn stream<S: Simd>(from: u8x64<S>, to: &mut [u8; LINE]) {
    #[cfg(target_arch = "x86_64")]
    {
        let line = to.as_mut_ptr().cast::<__m512i>();
        if from.simd.level().as_avx512().is_some() && line.is_aligned() {
            // SAFETY: the machine has AVX-512, any 64 bytes are a vector, `line` is aligned and
            // exclusive, and the caller fences.
            return unsafe {
                _mm512_stream_si512(line, transmute::<[u8; LINE], __m512i>(from.to_array()))
            };
        }
        if let Ok(to) = bytemuck::try_from_bytes_mut::<[__m128i; 4]>(to) {
            for (to, from) in to.iter_mut().zip(bytemuck::cast::<_, [__m128i; 4]>(from.to_array()))
            {
                // SAFETY: `to` is aligned and exclusive, and the caller fences.
                unsafe { _mm_stream_si128(to, from) };
            }
            return;
        }
    }
    from.store_array(to);
}

/// As [`stream`], for slices of one length.
///
/// # Safety
/// As for [`stream`].
pub unsafe fn stream_all(from: &[u8], to: &mut [u8]) {
    let ((from, from_rest), (to, to_rest)) = (from.as_chunks(), to.as_chunks_mut());
    vectorized!(simd => for (from, to) in from.iter().zip(to) {
        // SAFETY: the caller's promise.
        unsafe { stream(u8x64::load_array_ref(simd, from), to) };
    });
    if !from_rest.is_empty() {
        to_rest.copy_from_slice(from_rest);
    }
}

/// When dropped, orders this thread's earlier [`stream`]s like plain writes.
pub struct Fence;

impl Drop for Fence {
    #[inline(always)]
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has SSE.
        unsafe {
            _mm_sfence()
        };
    }
}
