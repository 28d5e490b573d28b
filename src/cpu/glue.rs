//! Filling, copying and reordering.

use super::simd::vectorized;
use super::tiles::{self, HEAVY, LIGHT};
use super::{marks, random};
use crate::engine::Length;
use crate::glue::GlueEngine;
use crate::{Cpu, Element, Error, Index, Item, Result, View, ViewMut};

/// The indices of the run, if they are all below `limit`.
fn checked<'a, I: Index>(
    len: Length<Cpu>,
    indices: View<'a, Cpu, I>,
    limit: usize,
) -> Result<&'a [I]> {
    let indices = &indices.as_slice()[..len.get()];
    let within = indices.is_empty()
        || tiles::all::<I>(indices.len(), &|range| {
            let indices = indices[range].iter().copied();
            vectorized!(_ => indices.fold(I::zeroed(), Ord::max)).into() < limit as u64
        });
    if within { Ok(indices) } else { Err(Error::BadIndex) }
}

#[inline(always)]
fn position<I: Index>(index: I) -> usize {
    index.into() as usize
}

/// Sets `indices` to `first`, the next index, and so on, wrapping.
pub fn count_from<I: Index>(first: I, indices: &mut [I]) {
    vectorized!(_ => indices.iter_mut().fold(first, |next, index| {
        *index = next;
        I::truncate(next.into().wrapping_add(1))
    }));
}

impl GlueEngine for Cpu {
    fn run_fill<T: Item>(
        &self,
        len: Length<Self>,
        value: T,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        tiles::for_outputs(&mut output.into_slice()[..len.get()], LIGHT, &|_, tile| {
            tile.fill(value)
        });
        Ok(())
    }

    fn run_iota<I: Index>(
        &self,
        len: Length<Self>,
        start: I,
        output: ViewMut<Self, I>,
    ) -> Result<()> {
        tiles::for_outputs(&mut output.into_slice()[..len.get()], LIGHT, &|range, tile| {
            count_from(I::truncate(start.into().wrapping_add(range.start as u64)), tile);
        });
        Ok(())
    }

    fn run_copy<T: Item>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (input, output) = (input.as_slice(), &mut output.into_slice()[..len.get()]);
        tiles::for_outputs(output, LIGHT, &|range, tile| tile.copy_from_slice(&input[range]));
        Ok(())
    }

    fn run_gather<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        table: View<Self, T>,
        indices: View<Self, I>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (indices, table) = (checked(len, indices, table.len())?, table.as_slice());
        tiles::for_outputs(&mut output.into_slice()[..indices.len()], HEAVY, &|range, tile| {
            for (item, &index) in tile.iter_mut().zip(&indices[range]) {
                *item = table[position(index)];
            }
        });
        Ok(())
    }

    /// Each worker owns a part of the table and picks out the indices into it, so that no item is
    /// torn and the last of a repeated index wins on any number of threads.
    fn run_scatter<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        indices: View<Self, I>,
        table: ViewMut<Self, T>,
    ) -> Result<()> {
        const WORDS: usize = 16;
        let indices = checked(len, indices, table.len())?;
        let (input, table) = (input.as_slice(), table.into_slice());
        let workers = tiles::workers(indices.len() / (LIGHT * tiles::MOST_ITEMS));
        if workers == 1 {
            indices.iter().zip(input).for_each(|(&index, &item)| table[position(index)] = item);
            return Ok(());
        }
        let share = table.len().div_ceil(workers);
        let parts = table.chunks_mut(share).zip((0..).step_by(share));
        tiles::for_tasks(&mut vec![(); workers], parts, |(), (part, start)| {
            for (indices, input) in indices.chunks(64 * WORDS).zip(input.chunks(64 * WORDS)) {
                let (mut mask, len) = ([0; WORDS], part.len());
                marks::test(indices, &mut mask, move |index| {
                    position(index).wrapping_sub(start) < len
                });
                marks::for_each(&mask, |at| part[position(indices[at]) - start] = input[at]);
            }
        });
        Ok(())
    }

    fn run_random<T: Element>(
        &self,
        len: Length<Self>,
        seed: u64,
        counter: u128,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let output = bytemuck::cast_slice_mut(&mut output.into_slice()[..len.get()]);
        random::fill(seed, counter, T::TYPE, output);
        Ok(())
    }
}
