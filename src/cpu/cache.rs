//! Hints to the cache. They never change a result, and only x86-64 takes them.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm_stream_si128};

pub const LINE: usize = 64;

/// An output of this size would not stay in the cache, so it is better written past it.
pub const STREAM_BYTES: usize = 32 << 20;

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

#[inline(always)]
pub fn prefetch_all<T>(items: &[T]) {
    for offset in (0..size_of_val(items)).step_by(LINE) {
        prefetch(items.as_ptr().cast::<u8>().wrapping_add(offset));
    }
}

/// Copies `from` over `to`, where it can without first reading `to` into the cache.
///
/// # Safety
/// This thread must call [`fence`] before anything else reads or writes `to`.
#[inline(always)]
pub unsafe fn stream(from: &[u8], to: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    if let Ok(to) = bytemuck::try_cast_slice_mut::<u8, __m128i>(to) {
        for (to, from) in to.iter_mut().zip(from.as_chunks::<16>().0) {
            // SAFETY: `to` is aligned and exclusive, and the caller fences.
            unsafe { _mm_stream_si128(to, bytemuck::cast(*from)) };
        }
        return;
    }
    to.copy_from_slice(from);
}

/// Orders this thread's earlier [`stream`]s like plain writes.
#[inline(always)]
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE.
    unsafe {
        _mm_sfence()
    };
}
