//! Compaction and search by a predicate.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::compact::{Choice, SHORT, pack_short};
use super::stateless::Run;
use super::{masks, tiles};
use crate::primitive::compact::Packing;
use crate::primitive::filter::FindArgs;
use crate::primitive::{Filter, Find};
use crate::{Cpu, Item, Result, Unary};

impl<T: Item, F: Unary<Cpu, T, bool>> Run for Filter<T, F> {
    #[inline]
    fn run(&self, len: usize, args: Packing<Cpu, T>) -> Result<()> {
        let (input, predicate) = (&args.input.as_slice()[..len], self.predicate.code());
        let (kept, rejected) =
            (args.kept.into_slice(), args.rejected.map(|rejected| rejected.into_slice()));
        args.count.put(if len <= SHORT && rejected.is_none() {
            pack_short(input.iter().copied().filter(|&item| predicate(item)), kept)
        } else {
            let mark =
                &|items: Range<usize>, mask: &mut _| masks::test(&input[items], mask, &predicate);
            Choice { len, backward: false, grain: tiles::HEAVY, mark }.pack(input, kept, rejected)
        });
        Ok(())
    }
}

impl<T: Item, F: Unary<Cpu, T, bool>> Run for Find<T, F> {
    #[inline]
    fn run(&self, len: usize, args: FindArgs<Cpu, T>) -> Result<()> {
        let (input, predicate) = (&args.input.as_slice()[..len], self.predicate.code());
        let found = match len {
            ..64 => input.iter().position(|&item| predicate(item)),
            _ => find(input, &predicate),
        };
        args.index.into_slice()[0] = found.map_or(u64::MAX, |at| at as u64);
        args.item.into_slice()[0] = found.map_or(T::zeroed(), |at| input[at]);
        Ok(())
    }
}

#[inline(never)]
fn find<T: Item>(input: &[T], predicate: &(impl Fn(T) -> bool + Sync)) -> Option<usize> {
    const WORDS: usize = 8;
    let search = |items: Range<usize>| {
        input[items.clone()].chunks(64 * WORDS).enumerate().find_map(|(index, block)| {
            let mut mask = [0; WORDS];
            masks::test(block, &mut mask, predicate);
            Some(items.start + index * 64 * WORDS + masks::first(&mask)?)
        })
    };
    // An early match should not have to wake any thread.
    let (len, early) = (input.len(), input.len().min(tiles::tile_len::<T>()));
    let found = search(0..early);
    if found.is_some() || early == len {
        return found;
    }
    let first = AtomicUsize::new(len);
    tiles::for_ranges::<T>(len - early, tiles::HEAVY, &|Range { start, end }| {
        if early + start < first.load(Relaxed) {
            first.fetch_min(search(early + start..early + end).unwrap_or(len), Relaxed);
        }
    });
    Some(first.into_inner()).filter(|&first| first < len)
}
