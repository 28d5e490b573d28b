//! The CPU's peers: the standard library, rayon, rdst and voracious_radix_sort.

use std::cmp::Ordering;
use std::time::Duration;

use parprim::Cpu;
use parprim::op::{Add, Combine};
use rayon::prelude::*;
use voracious_radix_sort::{RadixSort, Radixable};

use crate::shared::Result;
use crate::shared::bench::Bench;
use crate::shared::buffers::Buffers;
use crate::shared::case::{Case, Marks, Op, Primitive, Step, Yield};
use crate::shared::contender::{Contender, Scalars};
use crate::shared::elementwise::FILLED;
use crate::shared::plain::{fold, of_job, twice_and_one, with_flags};
use crate::shared::plain_sort::{Pair, sorter};
use crate::shared::rig::Rig;
use crate::shared::types::Number;

/// A route that starts this many times slower than the best is timed no further.
pub const SPREAD: f64 = 1.5;
pub const SAMPLING_TIME: Duration = Duration::from_millis(300);
pub const MOST_SAMPLES: usize = 501;

/// The items that one of rayon's tasks takes.
const CHUNK: usize = 1 << 16;

pub struct Peers;

impl Peers {
    pub fn new(_: &Rig) -> Result<Self> {
        Ok(Self)
    }

    pub fn contenders(&self, case: &Case, bench: &Bench) -> Result<Vec<Contender<Cpu>>> {
        let mut peers = vec![bench.rig.reference(case)?];
        let rayon = |job| [of_job("rayon", case, job)];
        match (case.primitive, case.marks, case.other) {
            // The radix sorts take no other order, but keys alone can be reversed after them.
            _ if case.bits.is_some() || case.item.name == "f16" => {}
            (Primitive::Sort | Primitive::Argsort, _, Some(_)) if case.descending => {}
            (Primitive::Sort | Primitive::Argsort, _, None) => {
                with_type!(case.item, K => peers.extend(key_sorts::<K>(case, bench.buffers.segments())));
            }
            (Primitive::Sort | Primitive::Argsort, _, Some(value)) => {
                with_pair!(case.item, value, K, V => {
                    // rdst, and the other sorts of voracious, are not stable.
                    peers.push(sorter("std stable", case, |pairs: &mut [Pair<K, V>], _| pairs.sort_by(Pair::order)));
                    peers.push(sorter("voracious stable", case, |pairs: &mut [Pair<K, V>], _| pairs.voracious_stable_sort()));
                })
            }
            (Primitive::Reduce, Marks::None | Marks::Offsets, _) if case.op == Op::Add => {
                with_type!(case.item, T in [u32, u64, f32] => peers.extend(rayon(sum::<T>)));
            }
            (Primitive::Reduce, ..) if case.op == Op::ArgMax => peers.extend(rayon(arg_max)),
            (Primitive::Compact, Marks::Flags(width), _)
                if !case.backward && case.yields == Yield::Kept =>
            {
                with_type!(case.item, T in [u8, u16, u32, u64] => peers.push(compact::<T>(width)));
            }
            (Primitive::Compact, ..) if case.yields == Yield::First => peers.extend(rayon(find)),
            (Primitive::Map, ..) => peers.extend(rayon(map)),
            (Primitive::Zip, ..) => peers.extend(rayon(zip)),
            // Safe Rust cannot scatter from several threads.
            (Primitive::Glue(Step::Fill | Step::Copy | Step::Gather), ..) => {
                with_type!(case.item, T in [u8, u32, u64] => peers.extend(rayon(glue::<T>)));
            }
            _ => {}
        }
        Ok(peers)
    }

    /// `memcpy` changes its method with the size, so the best split is found by trying.
    pub fn copies(&self) -> Vec<Contender<Cpu>> {
        let copy = |name, chunk_bytes: fn(usize) -> usize| {
            Contender::simple(name, move |buffers: &mut Buffers<Cpu>| {
                let [from, to] = &mut buffers.spare;
                let (from, to) = (from.items::<u8>(), to.items_mut::<u8>());
                let chunk = chunk_bytes(from.len()).max(1);
                if chunk >= from.len() {
                    to.copy_from_slice(from);
                } else {
                    to.par_chunks_mut(chunk)
                        .zip(from.par_chunks(chunk))
                        .for_each(|(to, from)| to.copy_from_slice(from));
                }
                Ok(())
            })
        };
        vec![
            copy("copy on one thread", |bytes| bytes),
            copy("copy in equal parts", |bytes| bytes.div_ceil(rayon::current_num_threads())),
            copy("copy in chunks", |_| 4 * CHUNK),
        ]
    }
}

fn key_sorts<K>(case: &Case, segments: usize) -> Vec<Contender<Cpu>>
where
    K: Number + rdst::RadixKey + Radixable<K> + voracious_radix_sort::RadixKey,
{
    let mut sorts = vec![
        sorter("std unstable", case, |keys: &mut [K], _| keys.sort_unstable_by(K::order)),
        sorter("rayon unstable", case, |keys: &mut [K], _| keys.par_sort_unstable_by(K::order)),
        sorter("voracious", case, |keys: &mut [K], _| keys.voracious_sort()),
    ];
    // These have a large cost for each call.
    if segments <= 1 << 14 {
        sorts.push(sorter("rdst", case, |keys: &mut [K], _| {
            rdst::RadixSort::radix_sort_unstable(keys)
        }));
        sorts.push(sorter("voracious threads", case, |keys: &mut [K], _| {
            keys.voracious_mt_sort(rayon::current_num_threads())
        }));
    }
    sorts
}

impl<K: PartialEq, V> PartialEq for Pair<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<K: PartialOrd, V> PartialOrd for Pair<K, V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.key.partial_cmp(&other.key)
    }
}

macro_rules! radixable {
    ($($key:ty),*) => {$(
        impl<V: Number> Radixable<$key> for Pair<$key, V> {
            type Key = $key;
            #[inline]
            fn key(&self) -> $key {
                self.key
            }
        }
    )*};
}

radixable!(u16, u32, u64, f32);

fn sum<T: Number>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars
where
    Add: Combine<T>,
{
    let input = b.input.items::<T>();
    if case.is_segmented() {
        let segments = b.offsets.items::<u32>().par_windows(2).zip(b.output.items_mut::<T>());
        segments.for_each(|(ends, sum)| {
            *sum = fold::<T, Add>(&input[ends[0] as usize..ends[1] as usize])
        });
        return [0, 0];
    }
    let sums = input.par_chunks(CHUNK).map(fold::<T, Add>);
    [0, sums.reduce(|| Add.identity(), |left, right| Add.combine(left, right)).bits()]
}

fn arg_max(_: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let items = b.input.items::<f32>().par_iter().enumerate();
    let found = items.min_by(|left, right| right.1.order(left.1));
    found.map_or([0, 0], |(index, item)| [index as u64, item.bits()])
}

fn compact<T: Number>(width: usize) -> Contender<Cpu> {
    let mut kept = Vec::new();
    Contender::new("rayon", move |b, collect| {
        let items = b.input.items::<T>().par_iter().enumerate();
        kept.clear();
        with_flags!(width, b.flags, flag => kept.par_extend(items.filter(|&(i, _)| flag(i)).map(|(_, &item)| item)));
        if collect {
            b.output.items_mut()[..kept.len()].copy_from_slice(&kept);
        }
        Ok([kept.len() as u64, 0])
    })
}

fn find(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let (items, threshold) = (b.input.items::<u32>(), case.threshold());
    [items.par_iter().position_first(|&item| item < threshold).unwrap_or(items.len()) as u64, 0]
}

fn map(_: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let items = b.output.items_mut::<f32>().par_iter_mut().zip(b.input.items::<f32>());
    items.with_min_len(CHUNK).for_each(|(place, &item)| *place = twice_and_one(item));
    [0, 0]
}

fn zip(_: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let pairs = b.input.items::<f32>().par_iter().zip(b.values.items::<f32>());
    let items = b.output.items_mut::<f32>().par_iter_mut().zip(pairs);
    items.with_min_len(CHUNK).for_each(|(place, (left, right))| *place = left + right);
    [0, 0]
}

fn glue<T: Number + From<u8>>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let (input, indices) = (b.input.items::<T>(), b.values.items::<u32>());
    b.output.items_mut::<T>().par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, places)| {
        let items = chunk * CHUNK..chunk * CHUNK + places.len();
        match case.primitive {
            Primitive::Glue(Step::Fill) => places.fill(T::from(FILLED)),
            Primitive::Glue(Step::Copy) => places.copy_from_slice(&input[items]),
            _ => places
                .iter_mut()
                .zip(&indices[items])
                .for_each(|(place, &at)| *place = input[at as usize]),
        }
    });
    [0, 0]
}
