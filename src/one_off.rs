//! The commonest primitives as single calls.

use crate::op::Operator;
use crate::{Backend, Config, Flags, Index, Input, Item, Key, Output, Plan, Result};

/// Calls that make a [`Plan`] with the default options, run it once and drop it.
///
/// ```
/// use parprim::{Cpu, op::Max, prelude::*};
///
/// let (cpu, mut keys) = (Cpu::new(), vec![3, 1, 2]);
/// cpu.sort(&mut keys)?;
/// assert_eq!(keys, [1, 2, 3]);
/// assert_eq!(cpu.reduce(Max, &keys)?, 3);
/// # Ok::<(), parprim::Error>(())
/// ```
pub trait OneOff: Backend {
    /// An inclusive [scan](Config::scan) of `input` into `output`.
    fn scan<T: Item>(
        &self,
        op: impl Operator<Self, T>,
        input: &(impl Input<Self, Item = T> + ?Sized),
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        Plan::new(self, Config::scan(op), input.view().len())?.run(input, output)
    }

    /// [Reduces](Config::reduce) `input`, and waits for the result.
    fn reduce<T: Item>(
        &self,
        op: impl Operator<Self, T>,
        input: &(impl Input<Self, Item = T> + ?Sized),
    ) -> Result<T> {
        Plan::new(self, Config::reduce(op), input.view().len())?.run(input)?.get()
    }

    /// [Compacts](Config::compact) `input` into `output`, and waits for the count.
    fn compact<'a, T: Item>(
        &self,
        input: &(impl Input<Self, Item = T> + ?Sized),
        flags: impl Into<Flags<'a, Self>>,
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<usize> {
        Plan::new(self, Config::compact(), input.view().len())?.run(input, flags, output)?.get()
    }

    /// [Sorts](Config::sort) `keys` in place.
    fn sort<K: Key>(&self, keys: &mut (impl Output<Self, Item = K> + ?Sized)) -> Result<()> {
        Plan::new(self, Config::sort(), keys.view().len())?.run_in_place(keys)
    }

    /// [Sorts](Config::sort_pairs) `keys` and their `values` in place.
    fn sort_pairs<K: Key, V: Item>(
        &self,
        keys: &mut (impl Output<Self, Item = K> + ?Sized),
        values: &mut (impl Output<Self, Item = V> + ?Sized),
    ) -> Result<()> {
        Plan::new(self, Config::sort_pairs(), keys.view().len())?.run_in_place(keys, values)
    }

    /// [Sorts](Config::argsort) `keys` in place, and writes the index that each had.
    fn argsort<K: Key, I: Index>(
        &self,
        keys: &mut (impl Output<Self, Item = K> + ?Sized),
        indices: &mut (impl Output<Self, Item = I> + ?Sized),
    ) -> Result<()> {
        Plan::new(self, Config::argsort(), keys.view().len())?.run_in_place(keys, indices)
    }
}

impl<T: Backend> OneOff for T {}
