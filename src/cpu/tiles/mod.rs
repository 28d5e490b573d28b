//! Cuts a run into cache-sized tiles, and loops over them on as many threads as they pay for.

mod chain;
mod outputs;
mod queue;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use self::chain::Chain;
pub use self::outputs::{for_outputs, streams};
pub use self::queue::Ticket;
use self::queue::for_each_on;
use super::shared::Shared;

/// The most items in a tile.
pub const MOST_ITEMS: usize = 1 << 15;

/// The tiles that pay for waking a thread, where the work is little more than a copy.
pub const LIGHT: usize = 8;

/// The same, where the work is a user's function or is scattered over memory.
pub const HEAVY: usize = 2;

/// The items in a tile: a multiple of 64, of which two tiles fit any second-level cache.
pub const fn tile_len<T>() -> usize {
    match size_of::<T>().next_power_of_two() {
        ..=4 => MOST_ITEMS,
        size @ ..=2048 => MOST_ITEMS * 4 / size,
        _ => 64,
    }
}

/// Piece `index` of `0..len`, cut every `step`.
#[inline]
pub fn piece(index: usize, step: usize, len: usize) -> Range<usize> {
    (index * step).min(len)..((index + 1) * step).min(len)
}

/// How many of the pool's threads to use, given work for `wanted`.
#[inline]
pub fn workers(wanted: usize) -> usize {
    if wanted < 2 { 1 } else { wanted.min(rayon::current_num_threads()) }
}

/// As [`for_each_on`], with a worker for every `grain` tiles.
pub fn for_each(count: usize, grain: usize, work: &(dyn Fn(&Ticket) + Sync)) {
    for_each_on(workers(count / grain), count, work);
}

/// Calls `work` with the range of each tile of `len` items `T`.
#[inline(always)]
pub fn for_ranges<T>(len: usize, grain: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    if len <= tile_len::<T>() {
        return work(0..len);
    }
    let count = len.div_ceil(tile_len::<T>());
    for_each(count, grain, &|ticket| work(piece(ticket.index, tile_len::<T>(), len)));
}

/// Calls `work` with each tile of `output` and its range, or with all of it if one thread will do.
#[inline(always)]
pub fn for_chunks<T: Send>(
    output: &mut [T],
    grain: usize,
    work: &(dyn Fn(Range<usize>, &mut [T]) + Sync),
) {
    let len = output.len();
    if len < 2 * grain * tile_len::<T>() {
        return work(0..len, output);
    }
    let output = Shared::new(output);
    // SAFETY: tiles do not overlap.
    for_ranges::<T>(len, grain, &|range| work(range.clone(), unsafe { output.part(range) }));
}

/// Calls `work` once for each task, in any order, with one worker for each of `states`.
pub fn for_tasks<S: Send, T>(
    states: &mut [S],
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut S, T) + Sync,
) {
    let (workers, states, tasks) = (states.len(), Mutex::new(states.iter_mut()), Mutex::new(tasks));
    fn next<I: Iterator>(items: &Mutex<I>) -> Option<I::Item> {
        items.lock().ok()?.next()
    }
    for_each_on(workers, workers, &|_| {
        let Some(state) = next(&states) else { return };
        while let Some(task) = next(&tasks) {
            work(state, task);
        }
    });
}

/// The result of `work` for each of `count` tasks.
pub fn collect<T: Send>(
    workers: usize,
    count: usize,
    work: &(dyn Fn(usize) -> T + Sync),
) -> Vec<T> {
    let mut results = Vec::from_iter((0..count).map(|_| None));
    let tasks = results.iter_mut().enumerate();
    for_tasks(&mut vec![(); workers], tasks, |(), (index, result)| *result = Some(work(index)));
    results.into_iter().flatten().collect()
}

/// Whether `test` holds for every tile of `len` items `T`.
#[inline(always)]
pub fn all<T>(len: usize, test: &(dyn Fn(Range<usize>) -> bool + Sync)) -> bool {
    if len <= tile_len::<T>() {
        return test(0..len);
    }
    let holds = AtomicBool::new(true);
    for_ranges::<T>(len, LIGHT, &|range| {
        if holds.load(Relaxed) && !test(range) {
            holds.store(false, Relaxed);
        }
    });
    holds.into_inner()
}
