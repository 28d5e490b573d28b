//! The back end that runs on the host's cores.

mod arena;
mod arg_extreme;
mod cache;
mod compact;
mod compress;
mod cuts;
mod filter;
mod fold;
mod glue;
mod indexed;
mod lanes;
mod map;
mod marks;
mod masks;
mod memory;
mod order;
mod random;
mod reduce;
mod runs;
mod scan;
mod segments;
mod shared;
mod simd;
mod sort;
mod stateless;
#[cfg(test)]
mod tests;
mod tiles;
mod top_k;

use bytemuck::NoUninit;

use self::stateless::Stateless;
use crate::check::same_length;
use crate::engine::{Device, Engines};
use crate::op::{BuiltIn, Operator};
use crate::primitive::Payload;
use crate::{Backend, Binary, Index, Input, Item, Key, Output, Result, Unary, View};

/// The back end that runs on plain slices, in the caller's rayon pool.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cpu;

impl Cpu {
    /// The CPU back end.
    pub fn new() -> Self {
        Self
    }
}

impl Backend for Cpu {
    type Buffer<T: NoUninit + Send + Sync> = Vec<T>;

    fn upload<T: NoUninit + Send + Sync>(&self, items: &[T]) -> Result<Vec<T>> {
        Ok(items.to_vec())
    }

    fn zeros<T: Item>(&self, len: usize) -> Result<Vec<T>> {
        memory::zeros(len)
    }

    fn write<T: NoUninit + Send + Sync>(
        &self,
        items: &[T],
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let output = output.view_mut().into_slice();
        same_length("output", items.len(), output.len())?;
        output.copy_from_slice(items);
        Ok(())
    }

    fn download<T: Item>(&self, input: &(impl Input<Self, Item = T> + ?Sized)) -> Result<Vec<T>> {
        let input = input.view();
        Ok(input.as_slice()[..input.length().get()].to_vec())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

impl Device for Cpu {
    type Code<Host: Clone + Send + Sync> = Host;
    type Slot<T: Item> = [T; 1];

    const ONLY_BORROWS: bool = true;

    fn built_in<Host: Clone + Send + Sync>(host: Host, _: BuiltIn) -> Host {
        host
    }

    fn slot<T: Item>(&self) -> Result<[T; 1]> {
        Ok([T::zeroed()])
    }

    fn read_slot<T: Item>(&self, slot: View<Self, T>) -> Result<T> {
        Ok(slot.as_slice()[0])
    }

    fn check_address(&self, _: &'static str, _: usize) -> Result<()> {
        Ok(())
    }
}

impl Engines<Self> for Cpu {
    type Scan<T: Item + Into<U>, U: Item, O: Operator<Self, U>> = Stateless;
    type Reduce<T: Item, O: Operator<Self, T>> = Stateless;
    type ArgExtreme<K: Key> = Stateless;
    type Compact<T: Item> = Stateless;
    type FlagIndices<I: Index> = Stateless;
    type Unique<K: Key> = Stateless;
    type RunLengths<K: Key, I: Index> = Stateless;
    type ReduceByKey<K: Key, T: Item, O: Operator<Self, T>> = Stateless;
    type Filter<T: Item, F: Unary<Self, T, bool>> = Stateless;
    type Find<T: Item, F: Unary<Self, T, bool>> = Stateless;
    type Map<T: Item, U: Item, F: Unary<Self, T, U>> = Stateless;
    type Zip<T: Item, V: Item, U: Item, F: Binary<Self, T, V, U>> = Stateless;
    type Sort<K: Key, P: Payload> = sort::Sorter;
    type TopK<K: Key, P: Payload> = top_k::Selector<K, P>;
}
