//! Hands tiles out to threads.
//!
//! Tiles are taken in order by ticket, and a thread waits only for a lower tile. A thread that is
//! running has taken that tile, so nothing ever waits for a job that is still in rayon's queue.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::Scope;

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

    /// Starts `helpers` more workers. Waking a thread is slow, so each wakes a few of the others.
    fn recruit<'a>(
        &'a self,
        scope: &Scope<'a>,
        helpers: usize,
        work: &'a (dyn Fn(&Ticket) + Sync),
    ) {
        let fan = helpers.min(3);
        for helper in 0..fan {
            scope.spawn(move |scope| {
                if self.taken.load(Relaxed) < self.count {
                    self.recruit(scope, (helpers + helper) / fan - 1, work);
                }
                // A user's function that calls rayon can steal this job, which might then wait for
                // the very tile that it interrupted.
                if !WORKING.get() {
                    self.drain(work);
                }
            });
        }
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
    /// Whether another worker has panicked, so that the run is over.
    pub fn is_void(&self) -> bool {
        self.queue.panicked.load(Relaxed)
    }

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
        queue.recruit(scope, workers.min(count) - 1, work);
        queue.drain(work);
    });
}
