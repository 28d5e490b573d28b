//! Zip and the glue as plain loops: the reference for their results, and the CPU's peer.

use parprim::{Cpu, gold};
use rayon::prelude::*;

use super::Result;
use super::buffers::Buffers;
use super::case::{Case, Primitive, Step};
use super::contender::{Contender, Scalars};
use super::distribution::mix;
use super::plain::of_job;
use super::types::Number;

/// The value of a fill. Mirrored in ../cub/glue.cu.
pub const FILLED: u8 = 7;
pub const SEED: u64 = 1;

/// Each of `0..n` once, in a random order.
pub fn scattered_indices(n: usize) -> Vec<u32> {
    let bits = n.next_power_of_two().ilog2().max(2);
    // Each step permutes the numbers of that many bits, so a walk from below `n` comes back there.
    let step = |x: u64, round| {
        let x = x.wrapping_mul(mix(round) | 1) % (1 << bits);
        x ^ x >> (bits / 2)
    };
    let walk = |i: u64| {
        let mut path = std::iter::successors(Some(i), |&x| Some((0..3).fold(x, step))).skip(1);
        path.find(|&x| x < n as u64).unwrap_or(i) as u32
    };
    (0..n as u64).into_par_iter().map(walk).collect()
}

pub fn contender(case: &Case) -> Result<Contender<Cpu>> {
    let job: fn(&Case, &mut Buffers<Cpu>) -> Scalars = match case.primitive {
        Primitive::Zip => with_type!(case.item, _T in [f32] => zip),
        _ => with_type!(case.item, T in [u8, u32, u64] => glue::<T>),
    };
    Ok(of_job("std", case, job))
}

fn zip(_: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let pairs = b.input.items::<f32>().iter().zip(b.values.items::<f32>());
    for (place, (left, right)) in b.output.items_mut::<f32>().iter_mut().zip(pairs) {
        *place = left + right;
    }
    [0, 0]
}

fn glue<T: Number + From<u8> + gold::FromRandom>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let Primitive::Glue(step) = case.primitive else { unreachable!("a zip goes to `zip`") };
    let (input, indices) = (b.input.items::<T>(), b.values.items::<u32>());
    let (indices, output) = (indices.iter().map(|&index| index as usize), b.output.items_mut());
    match step {
        Step::Fill => output.fill(T::from(FILLED)),
        Step::Iota => b.output.items_mut().iter_mut().zip(0u32..).for_each(|(place, i)| *place = i),
        Step::Copy => output.copy_from_slice(input),
        Step::Gather => output.iter_mut().zip(indices).for_each(|(place, at)| *place = input[at]),
        Step::Scatter => input.iter().zip(indices).for_each(|(&item, at)| output[at] = item),
        Step::Random => output.copy_from_slice(&gold::random(SEED, 0, case.len())),
    }
    [0, 0]
}
