//! The host's allocator, counted, and with a switch that makes it look nearly full.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// What a nearly full heap still gives.
const MOST_WHEN_FULL: usize = 256 << 10;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static FULL: AtomicBool = AtomicBool::new(false);

pub fn in_use() -> usize {
    IN_USE.load(Relaxed)
}

/// While this lives, large allocations fail.
pub struct Full(());

impl Full {
    pub fn new() -> Self {
        FULL.store(true, Relaxed);
        Self(())
    }
}

impl Drop for Full {
    fn drop(&mut self) {
        FULL.store(false, Relaxed);
    }
}

struct Counted;

#[global_allocator]
static HEAP: Counted = Counted;

fn counted(layout: Layout, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if layout.size() > MOST_WHEN_FULL && FULL.load(Relaxed) {
        return std::ptr::null_mut();
    }
    let pointer = allocate();
    if !pointer.is_null() {
        IN_USE.fetch_add(layout.size(), Relaxed);
    }
    pointer
}

// SAFETY: every call either fails or goes to the system's allocator with the caller's arguments.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(layout, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(layout, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}
