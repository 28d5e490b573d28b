use std::ops::Range;

use super::{bytes, everywhere, flags, mixed_offsets, random};
use crate::cpu::cache::STREAM_BYTES;
use crate::gold::{self, ScanMode};
use crate::op::{Add, Closure, Combine, Max, Min, Mul, Operator, Xor};
use crate::prelude::*;
use crate::{Cpu, Element, Error, Offsets, Rows, Segments};

/// Long enough for several workers, and a whole number of rows of 7.
const LEN: usize = 900_004;

type Shape<'a> = (&'a (dyn Fn() -> Segments<'a, Cpu> + Sync), Vec<Range<usize>>);

/// Scans and reduces whole and in every kind of segment. Only an `exact` operator must match `gold`.
fn scan_and_reduce<T: Element, O: Operator<Cpu, T> + Combine<T>>(op: O, items: &[T], exact: bool) {
    let (len, cpu) = (items.len(), Cpu::new());
    let (heads, offsets) = (flags(60, len), mixed_offsets(len));
    let tiny = Rows::packed(7);
    let (short, long) =
        (Rows { length: 1, pitch: 9 }, Rows { length: len / 2 - 3, pitch: len / 2 + 1 });
    let shapes: [Shape; 6] = [
        (&|| Rows::packed(len).into(), gold::segments::by_rows(Rows::packed(len), len)),
        (&|| (&heads).into(), gold::segments::by_flags(&heads)),
        (&|| Offsets::new(&offsets).into(), gold::segments::by_offsets(&offsets, len).unwrap()),
        (&|| tiny.into(), gold::segments::by_rows(tiny, len)),
        (&|| short.into(), gold::segments::by_rows(short, len)),
        (&|| long.into(), gold::segments::by_rows(long, len)),
    ];
    for (segments, spans) in shapes {
        for backward in [false, true] {
            let mode =
                ScanMode { backward, exclusive: backward, initial: backward.then_some(items[1]) };
            let scanned = everywhere(|| {
                let config = Config::scan(op.clone()).segmented();
                let config =
                    if backward { config.backward().exclusive().initial(items[1]) } else { config };
                let mut output = items.to_vec();
                Plan::new(&cpu, config, len)
                    .unwrap()
                    .run_in_place(&mut output, segments())
                    .unwrap();
                bytes(&output)
            });
            let mut expected = items.to_vec();
            for span in spans.iter().cloned() {
                expected[span.clone()].copy_from_slice(&gold::scan(&op, &items[span], mode));
            }
            assert!(!exact || scanned == bytes(&expected));
        }
        let reduced = everywhere(|| {
            let mut output = vec![T::zeroed(); segments().most(len)];
            let mut plan = Plan::new(&cpu, Config::reduce(op.clone()).segmented(), len).unwrap();
            let count = plan.run(items, segments(), &mut output).unwrap().get().unwrap();
            bytes(&output[..count])
        });
        let expected: Vec<T> =
            spans.into_iter().map(|span| gold::reduce(&op, &items[span])).collect();
        assert!(!exact || reduced == bytes(&expected));
    }
}

#[test]
fn integers_of_every_width() {
    scan_and_reduce(Add, &random::<u8>(1, LEN), true);
    scan_and_reduce(Min, &random::<i16>(2, LEN), true);
    scan_and_reduce(Xor, &random::<u32>(3, LEN), true);
    scan_and_reduce(Mul, &Vec::from_iter(random::<u64>(4, LEN).iter().map(|item| item | 1)), true);
}

#[test]
fn floats_have_the_same_bits_everywhere() {
    scan_and_reduce(Add, &random::<f32>(5, LEN), false);
    scan_and_reduce(Closure::new(0.0, |a, b| a + b), &random::<f32>(5, LEN), false);
    scan_and_reduce(Add, &random::<f64>(6, LEN), false);
    scan_and_reduce(Max, &random::<f32>(7, LEN), true);
    let special = [0.0, -0.0, 1.5, -2.5, f64::INFINITY, -1e-320];
    let picks = random::<u8>(7, LEN).into_iter().map(|pick| special[usize::from(pick) % 6]);
    scan_and_reduce(Min, &Vec::from_iter(picks), true);
}

#[test]
fn outputs_that_are_written_past_the_cache() {
    let items = random::<u32>(8, STREAM_BYTES / 4 + 5);
    let expected = gold::scan(&Xor, &items, ScanMode::<u32>::default());
    for shift in [0, 1] {
        assert!(everywhere(|| {
            let mut output = vec![0; shift + items.len()];
            Cpu::new().scan(Xor, &items, &mut output[shift..]).unwrap();
            let scanned = output[shift..] == expected;
            let mut not =
                Plan::new(&Cpu::new(), Config::map(|item: u32| !item), items.len()).unwrap();
            not.run(&items, &mut output[shift..]).unwrap();
            scanned && output[shift..].iter().zip(&items).all(|(&output, &item)| output == !item)
        }));
    }
}

fn partition_and_search<T: Element + gold::Ordered>() {
    let (items, cpu) = (random::<T>(10, LEN), Cpu::new());
    for (period, backward) in [(2, false), (3, true), (100, false)] {
        let flags = flags(period, LEN);
        let (kept, rejected) = gold::partition(&items, &flags, backward);
        assert!(everywhere(|| {
            let config = if backward { Config::compact().backward() } else { Config::compact() };
            let (mut yes, mut no) = (items.clone(), items.clone());
            let mut plan = Plan::new(&cpu, config, LEN).unwrap();
            let count =
                plan.run_partition(&items, &flags, &mut yes, &mut no).unwrap().get().unwrap();
            yes == [&kept, &items[count..]].concat()
                && no == [&rejected, &items[LEN - count..]].concat()
        }));
    }
    let greatest = || Plan::new(&cpu, Config::arg_max(), LEN)?.run(&items)?.get();
    assert_eq!(everywhere(greatest), Ok(gold::arg_max(&items)));
    let unique = everywhere(|| {
        let mut unique = items.clone();
        let mut plan = Plan::new(&cpu, Config::unique(), LEN).unwrap();
        let count = plan.run(&items, &mut unique).unwrap().get().unwrap();
        unique[..count].to_vec()
    });
    assert!(unique == gold::unique(&items));
}

#[test]
fn compaction_of_every_width() {
    partition_and_search::<u8>();
    partition_and_search::<i16>();
    partition_and_search::<f32>();
    partition_and_search::<u64>();
}

#[test]
fn random_numbers_across_a_carry_of_the_counter() {
    let counter = u128::from(u64::MAX) - 1000;
    let drawn = everywhere(|| {
        let mut items = vec![0.0f32; LEN];
        Cpu::new().random(11, counter, &mut items).unwrap();
        items
    });
    assert!(drawn == gold::random::<f32>(11, counter, LEN));
}

#[test]
fn scatter_keeps_the_last_of_a_repeated_index() {
    const TABLE: u32 = 300_001;
    let items = random::<u64>(12, LEN);
    let patterns: [fn(u32, u32) -> u32; 4] = [
        |_, word| word % TABLE,
        |at, _| at % TABLE,
        |at, word| 7 + at / 4 + word % 1000,
        |_, _| TABLE - 1,
    ];
    for pattern in patterns {
        let mut indices =
            Vec::from_iter((0..).zip(&items).map(|(at, &item)| pattern(at, item as u32)));
        let mut expected = vec![0; TABLE as usize];
        indices.iter().zip(&items).for_each(|(&index, &item)| expected[index as usize] = item);
        let scatter = |indices: &[u32]| {
            let mut table = vec![0; TABLE as usize];
            (Cpu::new().scatter(&items, indices, &mut table), table)
        };
        assert!(everywhere(|| scatter(&indices)) == (Ok(()), expected));
        indices[LEN - 1] = TABLE;
        assert!(
            everywhere(|| scatter(&indices)) == (Err(Error::BadIndex), vec![0; TABLE as usize])
        );
    }
}
