//! Filling, copying and reordering.

use super::simd::vectorized;
use super::tiles::{self, LIGHT};
use super::{cache, indexed, random};
use crate::engine::Length;
use crate::glue::GlueEngine;
use crate::{Cpu, Element, Index, Item, Result, View, ViewMut};

/// Sets `indices` to `first`, the next index, and so on, wrapping.
pub fn count_from<I: Index>(first: I, indices: &mut [I]) {
    vectorized!(_ => indices.iter_mut().fold(first, |next, index| {
        *index = next;
        I::truncate(next.into().wrapping_add(1))
    }));
}

impl GlueEngine for Cpu {
    #[inline]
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

    #[inline]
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

    #[inline]
    fn run_copy<T: Item>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (input, output) = (input.as_slice(), &mut output.into_slice()[..len.get()]);
        let streams = tiles::streams(output);
        tiles::for_outputs(output, LIGHT, &|range, tile| {
            if streams {
                cache::prefetch_later(&input[range.clone()]);
            }
            tile.copy_from_slice(&input[range]);
        });
        Ok(())
    }

    #[inline]
    fn run_gather<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        table: View<Self, T>,
        indices: View<Self, I>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (indices, output) = (&indices.as_slice()[..len.get()], output.into_slice());
        indexed::gather(table.as_slice(), indices, &mut output[..indices.len()])
    }

    #[inline]
    fn run_scatter<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        indices: View<Self, I>,
        table: ViewMut<Self, T>,
    ) -> Result<()> {
        indexed::scatter(input.as_slice(), &indices.as_slice()[..len.get()], table.into_slice())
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
