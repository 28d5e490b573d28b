use super::{everywhere, mixed_offsets, random};
use crate::gold::{self, Order, Ordered};
use crate::prelude::*;
use crate::primitive::{Sort, Values};
use crate::{Cpu, Item, Key, Offsets};

/// Several desks' worth.
const LEN: usize = 400_003;

/// Makes a key from its index and a random word.
const SHAPES: [fn(u64, u64) -> u64; 14] = [
    |_, word| word,
    |_, word| word >> 44,
    // Zipf, whose commonest keys crowd their bins.
    |_, word| (word >> 44 >> (word % 21)).wrapping_mul(0x9E37_79B9_7F4A_7C15),
    |_, word| word >> (word % 64),
    |_, word| (word % 3).wrapping_mul(0x9E37_79B9_7F4A_7C15),
    |_, word| if word % 100 == 0 { word } else { u64::MAX / 3 },
    |_, word| if word % 100 == 0 { word } else { u64::MAX / 3 + (word >> 50) },
    |_, word| word & 0xF000_000F_0000_00FF,
    // Few enough values to count, with some that collide; and too many, but only near the end.
    |_, word| (word % 500).pow(3).wrapping_mul(0x9E37_79B9_7F4A_7C15),
    |index, word| if index > LEN as u64 - 5000 { word } else { word << 60 },
    |index, _| index << 40,
    |index, word| (index + word % 50) << 44,
    |index, _| !(index << 40),
    |index, _| !(index / 3 * 1_000_000_007),
];

fn shaped(shape: fn(u64, u64) -> u64, len: usize) -> Vec<u64> {
    (0..).zip(random(1, len)).map(|(index, word)| shape(index, word)).collect()
}

fn sort<K: Ordered + PartialEq>(keys: &[K]) {
    sort_prefixes(keys, keys.len());
}

/// Sorts each prefix of `keys` from the length `shortest` on, alone and with its indices.
fn sort_prefixes<K: Ordered + PartialEq>(keys: &[K], shortest: usize) {
    let prefixes = (shortest..=keys.len()).map(|len| &keys[..len]);
    let cases = Vec::from_iter(prefixes.map(|keys| (keys, gold::argsort(keys, &Order::default()))));
    assert!(everywhere(|| cases.iter().all(|(keys, (expected, places))| {
        let (mut alone, mut paired, mut indices) =
            (keys.to_vec(), keys.to_vec(), vec![0u32; keys.len()]);
        Cpu::new().sort(&mut alone).unwrap();
        Cpu::new().argsort(&mut paired, &mut indices).unwrap();
        alone == *expected
            && paired == *expected
            && indices.iter().map(|&at| at as usize).eq(places.iter().copied())
    })));
}

#[test]
fn skewed_keys() {
    for shape in SHAPES {
        let keys = shaped(shape, LEN);
        sort(&keys);
        sort(&Vec::from_iter(keys.iter().map(|&key| (key >> 32) as u32)));
        sort(&Vec::from_iter(keys.iter().map(|&key| (key >> 43) as i16)));
    }
}

#[test]
fn bytes() {
    sort(&random::<i8>(4, LEN));
}

#[test]
fn every_length_of_leaf() {
    for shape in [SHAPES[0], SHAPES[6], SHAPES[10], SHAPES[12], SHAPES[13]] {
        let keys = shaped(shape, 300);
        sort_prefixes(&keys, 0);
        sort_prefixes(&Vec::from_iter(keys.iter().map(|&key| (key >> 20) as i32)), 0);
        sort_prefixes(&Vec::from_iter(keys.iter().map(|&key| (key >> 36) as u16)), 0);
    }
}

#[test]
fn buckets_that_are_written_past_the_cache() {
    sort(&random::<u64>(2, 2_100_000));
}

#[test]
fn segments_of_every_size() {
    let (keys, offsets) = (random::<u32>(3, 3 * LEN), mixed_offsets(3 * LEN));
    let mut expected = keys.clone();
    for span in gold::segments::by_offsets(&offsets, keys.len()).unwrap() {
        expected[span].sort_unstable();
    }
    assert!(everywhere(|| {
        let mut sorted = keys.clone();
        let mut plan = Plan::new(&Cpu::new(), Config::sort().segmented(), keys.len()).unwrap();
        plan.run_in_place(&mut sorted, Offsets::new(&offsets)).unwrap();
        sorted == expected
    }));
}

#[test]
fn top_k_by_both_methods() {
    for shape in SHAPES {
        let keys = shaped(shape, LEN);
        let (expected, places) = gold::argsort(&keys, &Order::default());
        for k in [1, 700, 100_000] {
            assert!(everywhere(|| {
                let (mut top, mut indices) = (vec![0; k], vec![0u32; k]);
                let mut plan = Plan::new(&Cpu::new(), Config::argsort().top(k), LEN).unwrap();
                plan.run(&keys, &mut top, &mut indices).unwrap();
                top == expected[..k]
                    && indices.iter().map(|&at| at as usize).eq(places[..k].iter().copied())
            }));
        }
    }
}

fn scratch_follows_the_rule<K: Key, V: Item>() {
    let mut smaller = 0;
    for capacity in (0..52).map(|step| 1.4f64.powi(step) as usize) {
        let config: Config<Sort<K, Values<V>>> = Config::sort_pairs();
        let scratch = Plan::new(&Cpu::new(), config, capacity).unwrap().scratch_bytes();
        let copy = capacity * (size_of::<K>() + size_of::<V>());
        assert!(
            (smaller..=copy + copy / 20 + 16_000_000).contains(&scratch),
            "{capacity}: {scratch}"
        );
        smaller = scratch;
    }
}

#[test]
fn scratch_is_about_one_copy_and_never_shrinks() {
    scratch_follows_the_rule::<u8, ()>();
    scratch_follows_the_rule::<u8, u32>();
    scratch_follows_the_rule::<u32, ()>();
    scratch_follows_the_rule::<u64, [u8; 9]>();
}

/// Only a plan this large has a desk for every worker on any machine.
#[test]
fn middling_lengths_are_shared_by_many_workers() {
    for (shape, len) in SHAPES.into_iter().zip([32_768, 40_001, 100_003].into_iter().cycle()) {
        let keys = Vec::from_iter(shaped(shape, len).iter().map(|&key| (key >> 32) as u32));
        let (expected, places) = gold::argsort(&keys, &Order::default());
        assert!(everywhere(|| {
            let (mut sorted, mut indices) = (keys.clone(), vec![0u32; len]);
            let mut plan = Plan::new(&Cpu::new(), Config::argsort(), LEN).unwrap();
            plan.run_in_place(&mut sorted, &mut indices).unwrap();
            sorted == expected && indices.iter().map(|&at| at as usize).eq(places.iter().copied())
        }));
    }
}
