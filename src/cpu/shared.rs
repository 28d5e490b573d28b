//! An output that several threads write, each in its own part.

use std::marker::PhantomData;
use std::ops::Range;

/// A `&mut [T]` whose split between threads is only known as they run.
#[derive(Clone, Copy)]
pub struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it only lends `&mut [T]`, which may go to another thread where `T` may.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self { start: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// Where item `index` is, for a prefetch.
    pub fn address(&self, index: usize) -> *const u8 {
        self.start.wrapping_add(index).cast()
    }

    /// # Safety
    /// No two parts that overlap may be in use at once.
    #[inline(always)]
    pub unsafe fn part(&self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is within the borrow, and the caller keeps it exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }

    /// # Safety
    /// As for [`part`](Self::part).
    #[inline(always)]
    pub unsafe fn set(&self, index: usize, item: T) {
        // SAFETY: the caller's promise.
        unsafe { self.part(index..index + 1)[0] = item };
    }
}
