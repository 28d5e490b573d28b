//! The host's memory: its allocator, counted, and a limit that makes it nearly full.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static LARGEST: AtomicUsize = AtomicUsize::new(0);

pub fn in_use() -> usize {
    IN_USE.load(Relaxed)
}

/// The bytes of address space that the process has, from the allocator or not.
pub fn mapped() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kib = status.split_whitespace().skip_while(|&word| word != "VmSize:").nth(1);
    kib.unwrap().parse::<usize>().unwrap() << 10
}

/// The size of the largest allocation since the last call.
pub fn take_largest() -> usize {
    LARGEST.swap(0, Relaxed)
}

/// While this lives, the process can map little more than it has. It holds the limits to put back.
pub struct Full([u64; 2]);

/// Linux's number for the limit on a process's address space.
const RLIMIT_AS: i32 = 9;

unsafe extern "C" {
    safe fn getrlimit(resource: i32, soft_and_hard: &mut [u64; 2]) -> i32;
    safe fn setrlimit(resource: i32, soft_and_hard: &[u64; 2]) -> i32;
}

impl Full {
    pub fn new() -> Self {
        /// Enough to print the backtrace of a failure.
        const LEFT_BYTES: u64 = 256 << 20;

        let mut limits = [0; 2];
        assert_eq!(getrlimit(RLIMIT_AS, &mut limits), 0);
        assert_eq!(setrlimit(RLIMIT_AS, &[mapped() as u64 + LEFT_BYTES, limits[1]]), 0);
        Self(limits)
    }
}

impl Drop for Full {
    fn drop(&mut self) {
        setrlimit(RLIMIT_AS, &self.0);
    }
}

struct Counted;

#[global_allocator]
static HEAP: Counted = Counted;

fn counted(layout: Layout, pointer: *mut u8) -> *mut u8 {
    if !pointer.is_null() {
        IN_USE.fetch_add(layout.size(), Relaxed);
        LARGEST.fetch_max(layout.size(), Relaxed);
    }
    pointer
}

// SAFETY: every call goes to the system's allocator with the caller's arguments.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(layout, unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(layout, unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}
