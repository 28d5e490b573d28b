//! Compaction and search by a predicate.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::compact::Choice;
use super::stateless::Run;
use super::{marks, tiles};
use crate::primitive::filter::{FilterArgs, FindArgs};
use crate::primitive::{Filter, Find};
use crate::{Cpu, Item, Result, Unary};

impl<T: Item, F: Unary<Cpu, T, bool>> Run for Filter<T, F> {
    fn run(&self, len: usize, args: FilterArgs<Cpu, T>) -> Result<()> {
        let (input, predicate) = (args.input.as_slice(), self.predicate.code());
        let mark =
            &|items: Range<usize>, mask: &mut _| marks::test(&input[items], mask, &predicate);
        let choice = Choice { len, backward: false, grain: tiles::HEAVY, mark };
        let rejected = args.rejected.map(|rejected| rejected.into_slice());
        args.count.put(choice.pack(input, args.kept.into_slice(), rejected));
        Ok(())
    }
}

impl<T: Item, F: Unary<Cpu, T, bool>> Run for Find<T, F> {
    fn run(&self, len: usize, args: FindArgs<Cpu, T>) -> Result<()> {
        const WORDS: usize = 8;
        let (input, predicate) = (&args.input.as_slice()[..len], self.predicate.code());
        let search = |items: Range<usize>| {
            input[items.clone()].chunks(64 * WORDS).enumerate().find_map(|(index, block)| {
                let mut mask = [0; WORDS];
                marks::test(block, &mut mask, &predicate);
                Some(items.start + index * 64 * WORDS + marks::first(&mask)?)
            })
        };
        // An early match should not have to wake any thread.
        let early = len.min(tiles::tile_len::<T>());
        let found = search(0..early).or_else(|| {
            let first = AtomicUsize::new(len);
            tiles::for_ranges::<T>(len - early, tiles::HEAVY, &|Range { start, end }| {
                if early + start < first.load(Relaxed) {
                    first.fetch_min(search(early + start..early + end).unwrap_or(len), Relaxed);
                }
            });
            Some(first.into_inner()).filter(|&first| first < len)
        });
        args.index.into_slice()[0] = found.map_or(u64::MAX, |at| at as u64);
        args.item.into_slice()[0] = found.map_or(T::zeroed(), |at| input[at]);
        Ok(())
    }
}
