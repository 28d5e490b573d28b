//! Sorts wide keys that carry nothing and have few distinct values, by counting them in a hash table.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::tally;
use crate::cpu::order::Order;
use crate::cpu::tiles::{self, MOST_ITEMS};
use crate::element::Word;

const MOST_KEYS: usize = 1024;

/// So sparse that few keys miss their first slot. Only the slots in use reach the cache.
const SLOTS: usize = 8 * MOST_KEYS;

/// Keys that collide more than this are left to the other methods.
const MOST_PROBES: usize = 8;

/// Neighbouring keys take turns at several counters, so that equal ones do not wait on each other.
const COUNTERS: usize = 4;

struct Census<W> {
    /// Each slot's key, and its place in `counts`. Zero marks an empty slot.
    slots: Box<[(W, u16); SLOTS]>,
    /// The first is a stand-in for no key.
    counts: Vec<(W, [usize; COUNTERS])>,
}

impl<W: Word> Census<W> {
    fn new() -> Self {
        let slots = vec![(W::zeroed(), 0); SLOTS].try_into().expect("it has that length");
        Self { slots, counts: vec![(W::zeroed(), [0; _])] }
    }

    /// The place of `key` in `counts`, or `None` if there is no room for it.
    #[inline(always)]
    fn place(&mut self, key: W) -> Option<u16> {
        let slot =
            (key.into().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS.ilog2())) as usize;
        match self.slots[slot] {
            (held, place @ 1..) if held == key => Some(place),
            _ => self.probe(key, slot),
        }
    }

    #[cold]
    fn probe(&mut self, key: W, first: usize) -> Option<u16> {
        let mut slots = (first..first + MOST_PROBES).map(|slot| slot % SLOTS);
        let slot = slots.find(|&slot| self.slots[slot].0 == key || self.slots[slot].1 == 0)?;
        if self.slots[slot].1 == 0 {
            if self.counts.len() > MOST_KEYS {
                return None;
            }
            self.slots[slot] = (key, self.counts.len() as u16);
            self.counts.push((key, [0; _]));
        }
        Some(self.slots[slot].1)
    }

    fn count(&mut self, keys: &[W]) -> Option<()> {
        // Apart from the counting, the look-ups do not wait to learn where its stores go.
        let mut places = [0; 256];
        for keys in keys.chunks(places.len()) {
            for (place, &key) in places.iter_mut().zip(keys) {
                *place = self.place(key)?;
            }
            for (at, &place) in places[..keys.len()].iter().enumerate() {
                self.counts[usize::from(place)].1[at % COUNTERS] += 1;
            }
        }
        Some(())
    }
}

/// Whether nearly all of some keys from far on are among the first keys too.
fn seem_few<W: Word>(keys: &[W]) -> bool {
    let first = &keys[..(keys.len() / 64).min(2 * MOST_KEYS)];
    let probes = (1..=16).map(|probe| keys[keys.len() / 17 * probe]);
    probes
        .filter(|key| !first.iter().fold(false, |found, other| found | (other == key)))
        .nth(2)
        .is_none()
}

/// The distinct keys, in order, each with the place where its run ends.
pub struct Tally<W> {
    keys: Vec<W>,
    ends: Vec<usize>,
}

impl<W: Word> Tally<W> {
    /// Gives up if `keys` are too few to pay for a table, or seem or turn out to have too many values.
    #[inline(always)]
    pub fn of(order: Order<W>, keys: &[W], workers: usize) -> Option<Self> {
        (keys.len() >= 1 << 14 && seem_few(keys)).then(|| Self::count(order, keys, workers))?
    }

    fn count(order: Order<W>, keys: &[W], workers: usize) -> Option<Self> {
        let workers = workers.min(keys.len() / (4 * MOST_ITEMS)).max(1);
        let (mut censuses, failed) =
            (Vec::from_iter((0..workers).map(|_| None)), AtomicBool::new(false));
        let tasks = keys.chunks(MOST_ITEMS).take_while(|_| !failed.load(Relaxed));
        tiles::for_tasks(&mut censuses, tasks, |census, keys| {
            if census.get_or_insert_with(Census::new).count(keys).is_none() {
                failed.store(true, Relaxed);
            }
        });
        if failed.into_inner() {
            return None;
        }
        let mut counts =
            Vec::from_iter(censuses.iter().flatten().flat_map(|census| &census.counts[1..]));
        counts.sort_unstable_by_key(|(key, _)| order.encode(*key));
        let mut end = 0;
        let runs = counts.into_iter().map(|(key, counts)| {
            end += counts.iter().sum::<usize>();
            (*key, end)
        });
        let (keys, ends) = runs.unzip();
        Some(Self { keys, ends })
    }

    pub fn write(&self, output: &mut [W]) {
        tally::repeat(|run| self.keys[run], &self.ends, output);
    }
}
