//! Hands out cache-sized tiles of a run to threads, and carries a value from each tile to the next.
//!
//! Tiles are taken in order by ticket, and a thread waits only for a lower tile. A thread that is
//! running has taken that tile, so nothing ever waits for a job that is still in rayon's queue.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::cache::{self, Fence, LINE, STREAM_BYTES};
use super::shared::Shared;
use crate::Item;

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
pub fn piece(index: usize, step: usize, len: usize) -> Range<usize> {
    (index * step).min(len)..((index + 1) * step).min(len)
}

/// How many of the pool's threads to use, given work for `wanted`.
pub fn workers(wanted: usize) -> usize {
    if wanted < 2 { 1 } else { wanted.min(rayon::current_num_threads()) }
}

thread_local! {
    /// Whether this thread is within a tile.
    static WORKING: Cell<bool> = const { Cell::new(false) };
}

struct Queue {
    count: usize,
    taken: AtomicUsize,
    panicked: AtomicBool,
}

impl Queue {
    fn take(&self) -> Option<usize> {
        Some(self.taken.fetch_add(1, Relaxed)).filter(|&index| index < self.count)
    }

    fn drain(&self, work: &dyn Fn(&Ticket)) {
        let mut shift = Shift { queue: self, was_working: WORKING.replace(true), done: false };
        let mut next = self.take();
        while let Some(index) = next.filter(|_| !self.panicked.load(Relaxed)) {
            let ticket = Ticket { index, queue: self, reserved: Cell::new(None) };
            work(&ticket);
            next = ticket.reserve_next();
        }
        shift.done = true;
    }
}

/// Tells the other workers if a user's function unwinds, so that they stop waiting for its tile.
struct Shift<'a> {
    queue: &'a Queue,
    was_working: bool,
    done: bool,
}

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        WORKING.set(self.was_working);
        if !self.done {
            self.queue.panicked.store(true, Relaxed);
        }
    }
}

/// The sole right to one tile.
pub struct Ticket<'a> {
    pub index: usize,
    queue: &'a Queue,
    reserved: Cell<Option<usize>>,
}

impl Ticket<'_> {
    /// Takes the tile that this worker will do next, so that it can be prefetched.
    pub fn reserve_next(&self) -> Option<usize> {
        self.reserved.set(self.reserved.get().or_else(|| self.queue.take()));
        self.reserved.get()
    }
}

/// Calls `work` once for each of `count` tiles, on the calling thread and `workers - 1` others.
pub fn for_each_on(workers: usize, count: usize, work: &(dyn Fn(&Ticket) + Sync)) {
    let queue = &Queue { count, taken: AtomicUsize::new(0), panicked: AtomicBool::new(false) };
    if workers.min(count) <= 1 {
        return queue.drain(work);
    }
    rayon::in_place_scope(|scope| {
        for _ in 1..workers.min(count) {
            scope.spawn(move |_| {
                // A user's function that calls rayon can steal this job, which might then wait for
                // the very tile that it interrupted.
                if !WORKING.get() {
                    queue.drain(work);
                }
            });
        }
        queue.drain(work);
    });
}

/// As [`for_each_on`], with a worker for every `grain` tiles.
pub fn for_each(count: usize, grain: usize, work: &(dyn Fn(&Ticket) + Sync)) {
    for_each_on(workers(count / grain), count, work);
}

/// Calls `work` with the range of each tile of `len` items `T`.
pub fn for_ranges<T>(len: usize, grain: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    match len.div_ceil(tile_len::<T>()) {
        0 | 1 => work(0..len),
        count => for_each(count, grain, &|ticket| work(piece(ticket.index, tile_len::<T>(), len))),
    }
}

/// Calls `work` with each tile of `output`, and its range.
pub fn for_chunks<T: Send>(
    output: &mut [T],
    grain: usize,
    work: &(dyn Fn(Range<usize>, &mut [T]) + Sync),
) {
    let (len, output) = (output.len(), Shared::new(output));
    // SAFETY: tiles do not overlap.
    for_ranges::<T>(len, grain, &|range| work(range.clone(), unsafe { output.part(range) }));
}

/// As [`for_chunks`], where `work` sets every item and reads none. A large output is made a little at
/// a time in the cache and then written past it, which saves reading it from memory first.
pub fn for_outputs<T: Item>(
    output: &mut [T],
    grain: usize,
    work: &(dyn Fn(Range<usize>, &mut [T]) + Sync),
) {
    #[repr(align(64))]
    struct Stage([u8; 2048]);

    if size_of_val(output) < STREAM_BYTES || !LINE.is_multiple_of(size_of::<T>()) {
        return for_chunks(output, grain, work);
    }
    for_chunks(output, grain, &|range, tile| {
        let (mut stage, mut start) = (Stage([0; _]), range.start);
        let _fence = Fence;
        for piece in bytemuck::cast_slice_mut::<T, u8>(tile).chunks_mut(size_of::<Stage>()) {
            let items: &mut [T] = bytemuck::cast_slice_mut(&mut stage.0[..piece.len()]);
            work(start..start + items.len(), items);
            start += items.len();
            // SAFETY: each piece is written once, and fenced when the tile ends or unwinds.
            unsafe { cache::stream_all(bytemuck::cast_slice(items), piece) };
        }
    });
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

/// Runs two jobs, which if `parallel` other threads may steal.
pub fn both(parallel: bool, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    if parallel {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}

/// Whether `test` holds for every tile of `len` items `T`.
pub fn all<T>(len: usize, test: &(dyn Fn(Range<usize>) -> bool + Sync)) -> bool {
    let holds = AtomicBool::new(true);
    for_ranges::<T>(len, LIGHT, &|range| {
        if holds.load(Relaxed) && !test(range) {
            holds.store(false, Relaxed);
        }
    });
    holds.into_inner()
}

/// A value that every tile updates in turn, so that it never depends on timing.
pub struct Chain<T> {
    /// Changes only while `link` is held.
    turn: AtomicUsize,
    link: Mutex<Link<T>>,
    wake: Condvar,
}

struct Link<T> {
    value: T,
    sleepers: usize,
}

impl<T: Copy> Chain<T> {
    pub fn new(value: T) -> Self {
        Self {
            turn: AtomicUsize::new(0),
            link: Mutex::new(Link { value, sleepers: 0 }),
            wake: Condvar::new(),
        }
    }

    /// Updates the value after all lower tiles have, and returns what they left. Every tile must
    /// call this once. `None` means that another worker panicked, and the run is over.
    pub fn pass(&self, ticket: &Ticket, update: impl FnOnce(T) -> T) -> Option<T> {
        let mut link = self.wait(ticket)?;
        let (before, sleepers) = (link.value, link.sleepers);
        link.value = update(before);
        self.turn.store(ticket.index + 1, Relaxed);
        drop(link);
        if sleepers > 0 {
            self.wake.notify_all();
        }
        Some(before)
    }

    fn wait(&self, ticket: &Ticket) -> Option<MutexGuard<'_, Link<T>>> {
        // A wait that outlasts several tiles is for a thread that has lost its core, and needs this one.
        const SPINS: usize = 4000;
        let early = || self.turn.load(Relaxed) != ticket.index;
        (0..SPINS).take_while(|_| early()).for_each(|_| std::hint::spin_loop());
        let mut link = self.link.lock().ok()?;
        while early() {
            if ticket.queue.panicked.load(Relaxed) {
                return None;
            }
            link.sleepers += 1;
            link = self.wake.wait_timeout(link, Duration::from_millis(10)).ok()?.0;
            link.sleepers -= 1;
        }
        Some(link)
    }

    pub fn finish(self) -> T {
        self.link.into_inner().unwrap_or_else(PoisonError::into_inner).value
    }
}
