//! Carries a value from each tile to the next.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Ticket;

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
            if ticket.is_void() {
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
