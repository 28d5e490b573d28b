//! What the conformance suite cannot reach: each vector level, each shape of pool, and scratch sizes.

mod pools;
mod scan_family;
mod short;
mod sort;

use std::cell::Cell;

use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Cpu, Element, Glue};

thread_local! {
    /// The level that this thread uses in place of the machine's best.
    pub static LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
}

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        best.as_avx512().map(Level::Avx512),
        best.as_avx2().map(Level::Avx2),
        best.as_sse2().map(Level::Sse2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Some(best)];
    levels.into_iter().flatten().collect()
}

fn pool(level: Level, threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.start_handler(move |_| LEVEL.set(Some(level))).build().unwrap()
}

/// Runs `job` at every level on three threads, and at the best on one and on sixteen, and returns
/// what it gave every time.
#[track_caller]
fn everywhere<R: PartialEq + Send>(job: impl Fn() -> R + Sync) -> R {
    let first = pool(Level::new(), 1).install(&job);
    for (level, threads) in levels().into_iter().map(|level| (level, 3)).chain([(Level::new(), 16)])
    {
        assert!(
            pool(level, threads).install(&job) == first,
            "{level:?} on {threads} threads differs"
        );
    }
    first
}

fn random<T: Element>(seed: u64, len: usize) -> Vec<T> {
    let mut items = vec![T::zeroed(); len];
    Cpu::new().random(seed, 0, &mut items).unwrap();
    items
}

/// Flags of which about one in `period` is set.
fn flags(period: u32, len: usize) -> Vec<bool> {
    random::<u32>(period.into(), len).iter().map(|word| word % period == 0).collect()
}

/// Offsets of segments that are empty, tiny, middling and giant, with items outside them at both ends.
fn mixed_offsets(len: usize) -> Vec<u32> {
    let mut offsets = vec![5; 70_000];
    for word in random::<u32>(9, len) {
        let longest = [1, 16, 16, 600, 5000][word as usize % 5];
        let length = if word % 701 == 0 { len as u32 / 5 } else { (word >> 8) % longest };
        match offsets[offsets.len() - 1] + length {
            end if end as usize + 3 <= len => offsets.push(end),
            _ => break,
        }
    }
    offsets
}

fn bytes<T: Element>(items: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(items).to_vec()
}
