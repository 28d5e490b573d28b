//! Sorts by other libraries, which want a key and its value side by side.
//!
//! Putting them there and back is not timed.

use parprim::{Cpu, Item};
use rayon::prelude::*;

use super::Result;
use super::buffers::Buffers;
use super::case::{Case, Primitive};
use super::contender::{Contender, Run, Scalars};
use super::plain::for_each_segment;
use super::types::Number;

/// Records that could not stay in the cache anyway are made by every thread.
const SHARED_LEN: usize = 1 << 23;

/// The reference: rayon's stable sort, or for top-k the standard library's selection.
pub fn contender(case: &Case) -> Result<Contender<Cpu>> {
    const NAME: &str = "rayon stable";
    Ok(match (case.primitive, case.other) {
        (Primitive::TopK, _) => with_type!(case.item, K in [f32] => sorter("std", case, top::<K>)),
        (_, None) => {
            with_type!(case.item, K => sorter(NAME, case, |keys: &mut [K], _| keys.par_sort_by(K::order)))
        }
        (_, Some(value)) => with_pair!(case.item, value, K, V => {
            sorter(NAME, case, |pairs: &mut [Pair<K, V>], _| pairs.par_sort_by(Pair::order))
        }),
    })
}

fn top<K: Number>(pairs: &mut [Pair<K, u32>], case: &Case) {
    let order = |left: &Pair<K, u32>, right: &Pair<K, u32>| {
        right.order(left).then(left.value.cmp(&right.value))
    };
    pairs.select_nth_unstable_by(case.k - 1, order).0.sort_unstable_by(order);
}

#[derive(Clone, Copy)]
pub struct Pair<K, V> {
    pub key: K,
    pub value: V,
}

impl<K: Number, V> Pair<K, V> {
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.key.order(&other.key)
    }
}

/// What a library sorts: a key, or a [`Pair`].
pub trait Record: Copy + Send + 'static {
    type Key: Item;
    type Value: Item;
    fn join(key: Self::Key, value: impl FnOnce() -> Self::Value) -> Self;
    fn split(self) -> (Self::Key, Option<Self::Value>);
}

impl<K: Number> Record for K {
    type Key = K;
    type Value = u8;
    fn join(key: K, _: impl FnOnce() -> u8) -> K {
        key
    }
    fn split(self) -> (K, Option<u8>) {
        (self, None)
    }
}

impl<K: Number, V: Number> Record for Pair<K, V> {
    type Key = K;
    type Value = V;
    fn join(key: K, value: impl FnOnce() -> V) -> Self {
        Self { key, value: value() }
    }
    fn split(self) -> (K, Option<V>) {
        (self.key, Some(self.value))
    }
}

/// A contender that applies `sort` to the segments, in parallel.
pub fn sorter<R: Record>(name: &str, case: &Case, sort: fn(&mut [R], &Case)) -> Contender<Cpu> {
    Contender::of(name, Sorter { case: case.clone(), records: vec![], sort })
}

struct Sorter<R> {
    case: Case,
    records: Vec<R>,
    sort: fn(&mut [R], &Case),
}

impl<R: Record> Run<Cpu> for Sorter<R> {
    fn prepare(&mut self, b: &Buffers<Cpu>) {
        let (keys, values) = (b.input.items::<R::Key>(), b.values.items::<R::Value>());
        let record = |i: usize, start: usize| {
            let index = || {
                bytemuck::pod_read_unaligned(&(i - start).to_le_bytes()[..size_of::<R::Value>()])
            };
            R::join(keys[i], || values.get(i).copied().unwrap_or_else(index))
        };
        self.records.clear();
        for_each_segment(&self.case, b.offsets.items(), |segment| {
            let start = segment.start;
            if segment.len() < SHARED_LEN {
                self.records.extend(segment.map(|i| record(i, start)));
            } else {
                self.records.par_extend(segment.into_par_iter().map(|i| record(i, start)));
            }
        });
    }

    fn run(&mut self, b: &mut Buffers<Cpu>, collect: bool) -> Result<Scalars> {
        let (case, sort) = (&self.case, self.sort);
        sort_segments(&mut self.records, b.offsets.items(), &|records| {
            sort(records, case);
            if case.descending {
                records.reverse();
            }
        });
        if collect {
            let (keys, values) = (b.output.items_mut(), b.second.items_mut());
            let (most, mut written) = (if case.sorts() { usize::MAX } else { case.k }, 0);
            for_each_segment(case, b.offsets.items(), |segment| {
                for (key, value) in
                    self.records[segment].iter().take(most).map(|record| record.split())
                {
                    keys[written] = key;
                    value.into_iter().for_each(|value| values[written] = value);
                    written += 1;
                }
            });
        }
        Ok([0, 0])
    }
}

fn sort_segments<R: Send>(records: &mut [R], offsets: &[u32], sort: &(impl Fn(&mut [R]) + Sync)) {
    const WORTH_A_TASK: usize = 1 << 13;
    if offsets.len() <= 2 {
        return sort(records);
    }
    let (middle, is_large) = (offsets.len() / 2, records.len() > WORTH_A_TASK);
    let (left, right) = records.split_at_mut((offsets[middle] - offsets[0]) as usize);
    let mut left = || sort_segments(left, &offsets[..=middle], sort);
    let mut right = || sort_segments(right, &offsets[middle..], sort);
    if is_large {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}
