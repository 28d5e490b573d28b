//! Philox4x32-10, of Salmon, Moraes, Dror and Shaw.

use super::simd::vectorized;
use super::tiles;
use crate::element::{Encoding, NumberType};

const MULTIPLIERS: [u64; 2] = [0xD251_1F53, 0xCD9E_8D57];
const KEY_STEPS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];

/// The bytes that one counter gives.
const BLOCK: usize = 16;

#[inline(always)]
fn philox(seed: u64, counter: u128) -> [u32; 4] {
    let mut key = [seed as u32, (seed >> 32) as u32];
    let mut words = [0, 32, 64, 96].map(|shift| (counter >> shift) as u32);
    for _ in 0..10 {
        let (a, b) = (MULTIPLIERS[0] * u64::from(words[0]), MULTIPLIERS[1] * u64::from(words[2]));
        words = [
            (b >> 32) as u32 ^ words[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ words[3] ^ key[1],
            a as u32,
        ];
        key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
    }
    words.map(u32::to_le)
}

#[inline(always)]
fn generate(seed: u64, mut counter: u128, bytes: &mut [u8]) {
    let (mut blocks, rest) = bytes.as_chunks_mut::<BLOCK>();
    while !blocks.is_empty() {
        // Until the low word of the counter carries, the loop has no wide arithmetic and vectorizes.
        let (high, low) = (counter >> 32 << 32, counter as u32);
        let len = ((1 << 32) - u64::from(low)).min(blocks.len() as u64) as usize;
        let (now, later) = blocks.split_at_mut(len);
        for (at, block) in now.iter_mut().enumerate() {
            *block = bytemuck::cast(philox(seed, high | u128::from(low + at as u32)));
        }
        (blocks, counter) = (later, counter.wrapping_add(len as u128));
    }
    rest.copy_from_slice(&bytemuck::bytes_of(&philox(seed, counter))[..rest.len()]);
}

#[inline(always)]
fn to_fractions(size: usize, bytes: &mut [u8]) {
    if size == 4 {
        for item in bytes.as_chunks_mut().0 {
            *item = ((u32::from_le_bytes(*item) >> 8) as f32 / (1 << 24) as f32).to_ne_bytes();
        }
    } else {
        for item in bytes.as_chunks_mut().0 {
            *item = ((u64::from_le_bytes(*item) >> 11) as f64 / (1u64 << 53) as f64).to_ne_bytes();
        }
    }
}

/// Fills `bytes` with random numbers of the type `number`.
pub fn fill(seed: u64, counter: u128, number: NumberType, bytes: &mut [u8]) {
    tiles::for_chunks(bytes, tiles::LIGHT, &|range, tile| {
        vectorized!(_ => {
            generate(seed, counter.wrapping_add((range.start / BLOCK) as u128), tile);
            if number.encoding == Encoding::Float {
                to_fractions(number.bytes, tile);
            }
        });
    });
}
