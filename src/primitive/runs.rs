//! One result for each run of adjacent keys that have the same bits.
//!
//! Every output is as long as the input, and is left alone past the number of runs.

use std::marker::PhantomData;

use crate::check::Check;
use crate::engine::{Job, Primitive};
use crate::op::Operator;
use crate::{Backend, Config, Count, Index, Input, Item, Key, Output, Plan, Result, View, ViewMut};

/// The removal of adjacent repeats from keys `K`. See [`Config::unique`].
#[derive(Clone, Debug)]
pub struct Unique<K>(PhantomData<K>);

/// The run-length encoding of keys `K` with lengths `I`. See [`Config::run_lengths`].
#[derive(Clone, Debug)]
pub struct RunLengths<K, I>(PhantomData<(K, I)>);

/// A reduction of values `T` over runs of keys `K`. See [`Config::reduce_by_key`].
#[derive(Clone, Debug)]
pub struct ReduceByKey<K, T, O> {
    pub(crate) op: O,
    types: PhantomData<(K, T)>,
}

impl<K> Config<Unique<K>> {
    /// Keeps one key from each run of adjacent keys that have the same bits.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut unique = [0; 5];
    /// let count = Plan::new(&Cpu::new(), Config::unique(), 5)?.run(&[7, 7, 2, 7, 7], &mut unique)?.get()?;
    /// assert_eq!(unique[..count], [7, 2, 7]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn unique() -> Self {
        Self::of(Unique(PhantomData))
    }
}

impl<K, I> Config<RunLengths<K, I>> {
    /// As [`unique`](Config::unique), with the length of each run.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let (mut unique, mut lengths) = ([0; 5], [0u32; 5]);
    /// let mut encode = Plan::new(&Cpu::new(), Config::run_lengths(), 5)?;
    /// let count = encode.run(&[7, 7, 7, 2, 2], &mut unique, &mut lengths)?.get()?;
    /// assert_eq!((&unique[..count], &lengths[..count]), (&[7, 2][..], &[3, 2][..]));
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn run_lengths() -> Self {
        Self::of(RunLengths(PhantomData))
    }
}

impl<K, T, O> Config<ReduceByKey<K, T, O>> {
    /// As [`unique`](Config::unique), with the combination of each run's values.
    ///
    /// ```
    /// use parprim::{Cpu, op::Max, prelude::*};
    ///
    /// let (mut unique, mut peaks) = ([0; 4], [0.0; 4]);
    /// let mut plan = Plan::new(&Cpu::new(), Config::reduce_by_key(Max), 4)?;
    /// let count = plan.run(&[7, 7, 2, 2], &[1.0, 4.0, 3.0, 2.0], &mut unique, &mut peaks)?.get()?;
    /// assert_eq!((&unique[..count], &peaks[..count]), (&[7, 2][..], &[4.0, 3.0][..]));
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn reduce_by_key(op: O) -> Self {
        Self::of(ReduceByKey { op, types: PhantomData })
    }
}

pub struct UniqueArgs<'a, B, K> {
    pub keys: View<'a, B, K>,
    pub unique: ViewMut<'a, B, K>,
    pub count: ViewMut<'a, B, u64>,
}

pub struct RunLengthsArgs<'a, B, K, I> {
    pub runs: UniqueArgs<'a, B, K>,
    pub lengths: ViewMut<'a, B, I>,
}

pub struct ReduceByKeyArgs<'a, B, K, T> {
    pub runs: UniqueArgs<'a, B, K>,
    pub values: View<'a, B, T>,
    pub reduced: ViewMut<'a, B, T>,
}

impl<B: Backend, K: Key> UniqueArgs<'_, B, K> {
    #[inline(always)]
    fn check(&self, check: &mut Check<B>) -> Result<()> {
        check.items("keys", &self.keys)?;
        check.items("unique", &self.unique)
    }
}

impl<B: Backend, K: Key> Job<B> for Unique<K> {
    type Args<'a> = UniqueArgs<'a, B, K>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        args.check(check)
    }
}

impl<B: Backend, K: Key, I: Index> Job<B> for RunLengths<K, I> {
    type Args<'a> = RunLengthsArgs<'a, B, K, I>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        args.runs.check(check)?;
        check.items("lengths", &args.lengths)?;
        check.fits::<I>("lengths", check.len())
    }
}

impl<B: Backend, K: Key, T: Item, O: Operator<B, T>> Job<B> for ReduceByKey<K, T, O> {
    type Args<'a> = ReduceByKeyArgs<'a, B, K, T>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        args.runs.check(check)?;
        check.items("values", &args.values)?;
        check.items("reduced", &args.reduced)
    }
}

impl<B: Backend, K: Key> Primitive<B> for Unique<K> {
    type Engine = B::Unique<K>;
    type Value = ();
}

impl<B: Backend, K: Key, I: Index> Primitive<B> for RunLengths<K, I> {
    type Engine = B::RunLengths<K, I>;
    type Value = ();
}

impl<B: Backend, K: Key, T: Item, O: Operator<B, T>> Primitive<B> for ReduceByKey<K, T, O> {
    type Engine = B::ReduceByKey<K, T, O>;
    type Value = ();
}

impl<B: Backend, K: Key> Plan<B, Unique<K>> {
    /// Writes the key of each run to `unique`, which must be as long as `keys`, and returns the number of runs.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        unique: &mut (impl Output<B, Item = K> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (keys, unique) = (keys.view(), unique.view_mut());
        self.execute_counted(|count, _| UniqueArgs { keys, unique, count })
    }
}

impl<B: Backend, K: Key, I: Index> Plan<B, RunLengths<K, I>> {
    /// Writes the key and length of each run, and returns the number of runs. All buffers have one length.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        unique: &mut (impl Output<B, Item = K> + ?Sized),
        lengths: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (keys, unique, lengths) = (keys.view(), unique.view_mut(), lengths.view_mut());
        self.execute_counted(|count, _| RunLengthsArgs {
            runs: UniqueArgs { keys, unique, count },
            lengths,
        })
    }
}

impl<B: Backend, K: Key, T: Item, O: Operator<B, T>> Plan<B, ReduceByKey<K, T, O>> {
    /// Writes the key and combined values of each run, and returns the number of runs. All buffers have one length.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        values: &(impl Input<B, Item = T> + ?Sized),
        unique: &mut (impl Output<B, Item = K> + ?Sized),
        reduced: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (keys, values) = (keys.view(), values.view());
        let (unique, reduced) = (unique.view_mut(), reduced.view_mut());
        self.execute_counted(|count, _| ReduceByKeyArgs {
            runs: UniqueArgs { keys, unique, count },
            values,
            reduced,
        })
    }
}
