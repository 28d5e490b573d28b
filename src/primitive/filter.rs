//! Compaction and search by a predicate.

use std::marker::PhantomData;

use super::compact::Packing;
use crate::check::Check;
use crate::engine::{Job, Primitive};
use crate::{
    Backend, Config, Count, Found, Input, Item, Output, Plan, Result, Unary, View, ViewMut,
};

/// A compaction of items `T` by the predicate `F`. See [`Config::filter`].
#[derive(Clone, Debug)]
pub struct Filter<T, F> {
    pub(crate) predicate: F,
    item: PhantomData<T>,
}

impl<T, F> Config<Filter<T, F>> {
    /// Packs the items for which `predicate` holds at the front of the output, in order.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut odd = [0; 5];
    /// let mut filter = Plan::new(&Cpu::new(), Config::filter(|item: i32| item % 2 == 1), 5)?;
    /// let count = filter.run(&[1, 2, 3, 4, 5], &mut odd)?.get()?;
    /// assert_eq!(odd[..count], [1, 3, 5]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn filter(predicate: F) -> Self {
        Self::of(Filter { predicate, item: PhantomData })
    }
}

impl<B: Backend, T: Item, F: Unary<B, T, bool>> Job<B> for Filter<T, F> {
    type Args<'a> = Packing<'a, B, T>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        args.check(check)
    }
}

impl<B: Backend, T: Item, F: Unary<B, T, bool>> Primitive<B> for Filter<T, F> {
    type Engine = B::Filter<T, F>;
    type Value = ();
}

impl<B: Backend, T: Item, F: Unary<B, T, bool>> Plan<B, Filter<T, F>> {
    /// Packs the chosen items of `input` into `output`, and returns their number.
    ///
    /// `output` must be as long as `input`, and is left alone past the count.
    pub fn run(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        output: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (input, kept) = (input.view(), output.view_mut());
        self.execute_counted(|count, _| Packing { input, kept, rejected: None, count })
    }

    /// As [`run`](Self::run), and packs the other items into `rejected` in the same way.
    pub fn run_partition(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        output: &mut (impl Output<B, Item = T> + ?Sized),
        rejected: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (input, kept, rejected) = (input.view(), output.view_mut(), Some(rejected.view_mut()));
        self.execute_counted(|count, _| Packing { input, kept, rejected, count })
    }
}

/// A search of items `T` by the predicate `F`. See [`Config::find`].
#[derive(Clone, Debug)]
pub struct Find<T, F> {
    pub(crate) predicate: F,
    item: PhantomData<T>,
}

impl<T, F> Config<Find<T, F>> {
    /// Finds the first item for which `predicate` holds.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut find = Plan::new(&Cpu::new(), Config::find(|item: i32| item < 0), 4)?;
    /// assert_eq!(find.run(&[3, 1, -4, -1])?.get()?, Some((2, -4)));
    /// assert_eq!(find.run(&[3, 1])?.get()?, None);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn find(predicate: F) -> Self {
        Self::of(Find { predicate, item: PhantomData })
    }
}

pub struct FindArgs<'a, B, T> {
    pub input: View<'a, B, T>,
    pub index: ViewMut<'a, B, u64>,
    pub item: ViewMut<'a, B, T>,
}

impl<B: Backend, T: Item, F: Unary<B, T, bool>> Job<B> for Find<T, F> {
    type Args<'a> = FindArgs<'a, B, T>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.items("input", &args.input)
    }
}

impl<B: Backend, T: Item, F: Unary<B, T, bool>> Primitive<B> for Find<T, F> {
    type Engine = B::Find<T, F>;
    type Value = T;
}

impl<B: Backend, T: Item, F: Unary<B, T, bool>> Plan<B, Find<T, F>> {
    /// Searches `input`.
    pub fn run(&mut self, input: &(impl Input<B, Item = T> + ?Sized)) -> Result<Found<'_, B, T>> {
        let input = input.view();
        let results = self.execute_with(|slots, _| FindArgs {
            input,
            index: slots.count,
            item: slots.value,
        })?;
        Ok(Found { index: results.count.0, item: results.value })
    }
}
