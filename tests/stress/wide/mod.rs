//! Every primitive on billions of items, with every item of the output checked.
//!
//! Inputs are bytes that repeat with a prime period, so an index that is cut to 31 or 32 bits lands
//! on other data. Outputs then repeat too, or rise by a fixed step, and `gold` need only give one period.

mod moves;
mod scans;
mod sorts;

use std::fmt::Debug;
use std::num::Wrapping;
use std::ops::{Add, Range};
use std::sync::Mutex;

use parprim::{Glue, Input, Item, Output, Result, Rows, View, gold};
use rayon::prelude::*;

use crate::harness::word;
use crate::machine::{CHUNK_BYTES, Machine};

const PERIOD: usize = 100_003;

/// A stream and memory with which one thread reads results.
struct Reader<B: Machine> {
    backend: B,
    landings: [B::Landing; 2],
}

pub struct Wide<B: Machine> {
    backend: B,
    len: usize,
    /// One period of the usual input: even numbers, with room below and above them.
    items: Vec<u8>,
    /// One period of flags, which are set wherever a period or the input ends.
    flags: Vec<bool>,
    readers: Vec<Mutex<Reader<B>>>,
}

impl<B: Machine> Wide<B> {
    pub fn new(len: usize, path: u64) -> Result<Self> {
        let items = gold::map(&gold::random(1, 0, PERIOD), |byte: u8| 2 + byte % 120 * 2);
        let mut flags = gold::map(&gold::random(2, 0, PERIOD), |byte: u8| byte < 24);
        (flags[0], flags[len % PERIOD]) = (true, true);
        let reader = |_| {
            let backend = B::open(0);
            Mutex::new(Reader { landings: [backend.landing(), backend.landing()], backend })
        };
        let readers = (0..rayon::current_num_threads()).map(reader).collect();
        Ok(Self { backend: B::open(path), len, items, flags, readers })
    }

    /// The items of the last period, which is not whole.
    fn tail(&self) -> usize {
        self.len % PERIOD
    }

    /// One row in each period. The last ends with the input.
    fn rows(&self) -> Rows {
        Rows { length: self.tail(), pitch: PERIOD }
    }

    /// A quantity for the whole input, from the same for any number of items from the start of a period.
    fn total(&self, of_first: impl Fn(usize) -> usize) -> usize {
        self.len / PERIOD * of_first(PERIOD) + of_first(self.tail())
    }

    fn sum(&self) -> usize {
        self.total(|len| self.items[..len].iter().copied().map(usize::from).sum())
    }

    fn zeros<T: Item>(&self) -> Result<B::Buffer<T>> {
        self.backend.zeros(self.len)
    }

    fn repeated(&self, period: &[u8]) -> Result<B::Buffer<u8>> {
        let (mut buffer, mut filled) = (self.zeros()?, period.len());
        self.backend.write(period, &mut buffer.slice_mut(..filled))?;
        while filled < self.len {
            let more = filled.min(self.len - filled);
            let (done, mut rest) = buffer.view_mut().split_at(filled);
            self.backend.copy(&done.slice(..more), &mut rest.slice_mut(..more))?;
            filled += more;
        }
        Ok(buffer)
    }

    fn repeated_flags(&self, flags: &[bool]) -> Result<B::Buffer<u8>> {
        self.repeated(&gold::map(flags, u8::from))
    }

    /// The usual input, but for its last item.
    fn ending_in(&self, last: u8) -> Result<B::Buffer<u8>> {
        let mut buffer = self.repeated(&self.items)?;
        self.backend.write(&[last], &mut buffer.slice_mut(self.len - 1..))?;
        Ok(buffer)
    }

    /// Visits `len` items of type `T` a chunk at a time, in parallel, and sums what the visits return.
    /// A chunk leaves room to read one item more.
    fn in_chunks<T>(
        &self,
        len: usize,
        visit: impl Fn(&B, &mut [B::Landing; 2], Range<usize>) -> u64 + Sync,
    ) -> u64 {
        self.backend.wait().unwrap();
        let chunk = CHUNK_BYTES / size_of::<T>() - 16;
        let visit = |index: usize| {
            let reader =
                &mut *self.readers[rayon::current_thread_index().unwrap_or(0)].lock().unwrap();
            visit(
                &reader.backend,
                &mut reader.landings,
                index * chunk..len.min((index + 1) * chunk),
            )
        };
        (0..len.div_ceil(chunk)).into_par_iter().map(visit).reduce(|| 0, u64::wrapping_add)
    }

    /// Checks that `actual` is `period` over and over, with `step` more added each time.
    fn expect<T>(&self, name: &str, actual: View<B, T>, period: &[T], step: usize)
    where
        T: Item + Debug + PartialEq,
        Wrapping<T>: Add<Output = Wrapping<T>>,
    {
        let raised = |item: T, by: T| (Wrapping(item) + Wrapping(by)).0;
        let steps = |times: usize| word::to_item::<T>(step.wrapping_mul(times) as u128);
        // Short periods are joined, so that the inner loop is long enough to be fast.
        let joined = 4096usize.div_ceil(period.len());
        let period = Vec::from_iter(
            (0..joined).flat_map(|time| gold::map(period, |item| raised(item, steps(time)))),
        );
        self.in_chunks::<T>(actual.len(), |backend, [landing, _], range| {
            let (mut at, mut items) = (range.start, backend.read(actual.slice(range), landing));
            while !items.is_empty() {
                let (due, by) = (&period[at % period.len()..], steps(at / period.len() * joined));
                let pairs = items.iter().zip(due);
                if pairs
                    .clone()
                    .fold(false, |wrong, (&item, &due)| wrong | (item != raised(due, by)))
                {
                    let first = pairs.take_while(|&(&item, &due)| item == raised(due, by)).count();
                    panic!(
                        "{name}: item {} is {:?}, not {:?}",
                        at + first,
                        items[first],
                        raised(due[first], by)
                    );
                }
                let done = due.len().min(items.len());
                (at, items) = (at + done, &items[done..]);
            }
            0
        });
    }

    /// As [`expect`](Self::expect) for the first `count` items, and that the rest is still zero.
    fn expect_packed(&self, name: &str, actual: &B::Buffer<u8>, count: usize, period: &[u8]) {
        self.expect(name, actual.slice(..count), period, 0);
        self.expect(name, actual.slice(count..), &[0], 0);
    }

    /// Checks that indices of type `u32` are refused just if `largest` does not fit them.
    fn expect_narrow(&self, largest: usize, outcome: Result<()>) {
        match outcome {
            Err(parprim::Error::IndexTooNarrow { largest: reported, .. }) => {
                assert!(reported == largest && u32::try_from(largest).is_err());
            }
            outcome => assert!(outcome.is_ok() && u32::try_from(largest).is_ok(), "{outcome:?}"),
        }
    }
}
