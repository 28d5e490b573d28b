//! Each job as a Rust programmer would write it with the standard library: the reference for
//! results, and one of the CPU's peers.

use std::ops::Range;

use parprim::Cpu;
use parprim::op::{Add, Combine, Max};

use super::buffers::Buffers;
use super::case::{Case, Marks, Op, Primitive, Yield};
use super::contender::{Contender, Scalars};
use super::types::Number;
use super::{Result, elementwise, orders, plain_sort};

type Job = fn(&Case, &mut Buffers<Cpu>) -> Scalars;

pub fn contender(case: &Case) -> Result<Contender<Cpu>> {
    let item = case.item;
    let job: Job = match (case.primitive, case.op) {
        (Primitive::Scan, _) if case.other.is_some() => scan::<u8, u32, Add>,
        (Primitive::Scan, Op::Max) => with_type!(item, T in [f32] => scan::<T, T, Max>),
        (Primitive::Scan, _) => with_type!(item, T => scan::<T, T, Add>),
        (Primitive::Reduce, Op::ArgMax) => with_type!(item, T in [f32] => arg_max::<T>),
        (Primitive::Reduce, Op::Max) => with_type!(item, T in [f32] => reduce::<T, Max>),
        (Primitive::Reduce, _) => with_type!(item, T => reduce::<T, Add>),
        (Primitive::Compact, _) if case.yields == Yield::First => find,
        (Primitive::Compact, _) if case.marks == Marks::Predicate => filter,
        (Primitive::Compact, _) => with_type!(item, T => compact::<T>),
        (Primitive::Unique | Primitive::RunLengths | Primitive::ReduceByKey, _) => {
            with_type!(item, K in [u32, u64] => runs::<K>)
        }
        (Primitive::Map, _) => with_type!(item, _T in [f32] => map),
        (Primitive::Zip | Primitive::Glue(_), _) => return elementwise::contender(case),
        (Primitive::Sort, _) if !case.has_plain_order() => return orders::contender(case),
        (Primitive::Sort | Primitive::Argsort | Primitive::TopK, _) => {
            return plain_sort::contender(case);
        }
    };
    if case.other.is_some_and(|wide| (item.name, wide.name) != ("u8", "u32")) {
        return Err("the widening benchmark is built only for u8 to u32".into());
    }
    Ok(of_job("std", case, job))
}

pub fn of_job(name: &str, case: &Case, job: Job) -> Contender<Cpu> {
    let case = case.clone();
    Contender::new(name, move |buffers, _| Ok(std::hint::black_box(job(&case, buffers))))
}

/// Evaluates `$body` with `$flag` as a function from an index to its flag.
macro_rules! with_flags {
    ($width:expr, $flags:expr, $flag:ident => $body:expr) => {
        match $width {
            1 => {
                let bytes = $flags.items::<u8>();
                let $flag = |i: usize| bytes[i / 8] >> (i % 8) & 1 != 0;
                $body
            }
            8 => {
                let bytes = $flags.items::<u8>();
                let $flag = |i: usize| bytes[i] != 0;
                $body
            }
            _ => {
                let words = $flags.items::<u32>();
                let $flag = |i: usize| words[i] != 0;
                $body
            }
        }
    };
}
#[cfg(not(feature = "cuda"))]
pub(crate) use with_flags;

/// Visits each segment, or all the items as one.
pub fn for_each_segment(case: &Case, offsets: &[u32], mut visit: impl FnMut(Range<usize>)) {
    match case.marks {
        Marks::None => visit(0..case.len()),
        Marks::Rows => {
            let length = case.row_length();
            (0..case.len()).step_by(length).for_each(|start| visit(start..start + length));
        }
        _ => offsets.windows(2).for_each(|ends| visit(ends[0] as usize..ends[1] as usize)),
    }
}

/// Scans items, each of which comes with its place in the output and whether it starts a segment.
fn scan_items<'a, T: Into<U>, U: Number, O: Combine<U> + Default>(
    exclusive: bool,
    items: impl Iterator<Item = (T, &'a mut U, bool)>,
) {
    let op = O::default();
    items.fold(op.identity(), |sum, (item, place, restarts)| {
        let before = if restarts { op.identity() } else { sum };
        let after = op.combine(before, item.into());
        *place = if exclusive { before } else { after };
        after
    });
}

fn scan<T: Number + Into<U>, U: Number, O: Combine<U> + Default>(
    case: &Case,
    b: &mut Buffers<Cpu>,
) -> Scalars {
    let (input, output, exclusive) =
        (b.input.items::<T>(), b.output.items_mut::<U>(), case.exclusive);
    if let Marks::Flags(width) = case.marks {
        let (n, items) = (input.len(), input.iter().copied().zip(output).enumerate());
        with_flags!(width, b.flags, flag => if case.backward {
            let items = items.rev().map(|(i, (item, place))| (item, place, i + 1 < n && flag(i + 1)));
            scan_items::<T, U, O>(exclusive, items);
        } else {
            scan_items::<T, U, O>(exclusive, items.map(|(i, (item, place))| (item, place, flag(i))));
        });
        return [0, 0];
    }
    for_each_segment(case, b.offsets.items(), |segment| {
        let items = input[segment.clone()].iter().zip(&mut output[segment]);
        let items = items.map(|(&item, place)| (item, place, false));
        match case.backward {
            true => scan_items::<T, U, O>(exclusive, items.rev()),
            false => scan_items::<T, U, O>(exclusive, items),
        }
    });
    [0, 0]
}

pub fn fold<T: Number, O: Combine<T> + Default>(items: &[T]) -> T {
    let op = O::default();
    items.iter().fold(op.identity(), |sum, &item| op.combine(sum, item))
}

fn reduce<T: Number, O: Combine<T> + Default>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let input = b.input.items::<T>();
    if !case.is_segmented() {
        return [0, fold::<T, O>(input).bits()];
    }
    let (output, mut count) = (b.output.items_mut::<T>(), 0);
    for_each_segment(case, b.offsets.items(), |segment| {
        output[count] = fold::<T, O>(&input[segment]);
        count += 1;
    });
    [0, 0]
}

fn arg_max<T: Number>(_: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    // `min_by` gives the first of equals, and `max_by` the last.
    let found = b.input.items::<T>().iter().enumerate().min_by(|left, right| right.1.order(left.1));
    found.map_or([0, 0], |(index, item)| [index as u64, item.bits()])
}

fn pack<T>(items: impl Iterator<Item = T>, output: &mut [T]) -> Scalars {
    let count = items.fold(0, |count, item| {
        output[count] = item;
        count + 1
    });
    [count as u64, 0]
}

fn compact<T: Number>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let Marks::Flags(width) = case.marks else { unreachable!("a predicate goes to `filter`") };
    let items = b.input.items::<T>().iter().enumerate();
    with_flags!(width, b.flags, flag => {
        let pack_flagged = |wanted, output| {
            let chosen = items.clone().filter(|&(i, _)| flag(i) == wanted).map(|(_, &item)| item);
            if case.backward { pack(chosen.rev(), output) } else { pack(chosen, output) }
        };
        if case.yields == Yield::Indices {
            return pack((0..items.len()).filter(|&i| flag(i)).map(|i| i as u32), b.output.items_mut());
        }
        if case.yields == Yield::Partition {
            pack_flagged(false, b.second.items_mut());
        }
        pack_flagged(true, b.output.items_mut())
    })
}

fn find(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let (items, threshold) = (b.input.items::<u32>(), case.threshold());
    [items.iter().position(|&item| item < threshold).unwrap_or(items.len()) as u64, 0]
}

fn filter(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let threshold = case.threshold();
    pack(
        b.input.items::<u32>().iter().copied().filter(|&item| item < threshold),
        b.output.items_mut(),
    )
}

fn runs<K: Number>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let (values, second) = (b.values.items::<u32>(), b.second.items_mut::<u32>());
    let mut start = 0;
    let runs = b.input.items::<K>().chunk_by(|left, right| left == right).enumerate();
    let keys = runs.map(|(index, run)| {
        match case.primitive {
            Primitive::RunLengths => second[index] = run.len() as u32,
            Primitive::ReduceByKey => second[index] = fold::<_, Add>(&values[start..][..run.len()]),
            _ => {}
        }
        start += run.len();
        run[0]
    });
    pack(keys, b.output.items_mut())
}

pub fn twice_and_one(item: f32) -> f32 {
    item * 2.0 + 1.0
}

fn map(_: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    for (place, &item) in b.output.items_mut().iter_mut().zip(b.input.items()) {
        *place = twice_and_one(item);
    }
    [0, 0]
}
