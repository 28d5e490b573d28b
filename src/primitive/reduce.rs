//! Reductions: all the items, or those of each segment, combined into one value.

use std::marker::PhantomData;

use crate::check::Check;
use crate::config::Segmentable;
use crate::engine::{Job, Primitive};
use crate::op::Operator;
use crate::{
    Backend, Config, Count, Input, Item, Output, Plan, Result, Segmented, Segments, Value, View,
    ViewMut,
};

/// A reduction of items `T` with the operator `O`. See [`Config::reduce`].
#[derive(Clone, Debug)]
pub struct Reduce<T, O> {
    pub(crate) op: O,
    item: PhantomData<T>,
}

impl<T, O> Config<Reduce<T, O>> {
    /// Combines the items in index order. No items give the operator's identity.
    ///
    /// ```
    /// use parprim::{Cpu, Offsets, op::Add, prelude::*};
    ///
    /// let (cpu, items) = (Cpu::new(), [1, 2, 3, 4, 5]);
    /// assert_eq!(Plan::new(&cpu, Config::reduce(Add), 5)?.run(&items)?.get()?, 15);
    ///
    /// let mut sums = [0; 3];
    /// let mut segmented = Plan::new(&cpu, Config::reduce(Add).segmented(), 5)?;
    /// segmented.run(&items, Offsets::new(&[0u32, 3, 3, 5]), &mut sums)?;
    /// assert_eq!(sums, [6, 0, 9]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn reduce(op: O) -> Self {
        Self::of(Reduce { op, item: PhantomData })
    }
}

impl<T, O> Segmentable for Reduce<T, O> {}

pub struct ReduceArgs<'a, B, T> {
    pub input: View<'a, B, T>,
    pub segments: Option<Segments<'a, B>>,
    /// Has one item if there are no segments.
    pub output: ViewMut<'a, B, T>,
    /// Takes the number of segments, if there are any.
    pub count: ViewMut<'a, B, u64>,
}

/// Checks the input and segments of a reduction, and returns the length that its outputs must have.
#[inline(always)]
pub(super) fn check_reduced<B: Backend, T: Item>(
    input: &View<B, T>,
    segments: &Option<Segments<B>>,
    check: &mut Check<B>,
) -> Result<usize> {
    check.items("input", input)?;
    let Some(segments) = segments else { return Ok(1) };
    check.segments(segments)?;
    Ok(segments.most(input.len()))
}

impl<B: Backend, T: Item, O: Operator<B, T>> Job<B> for Reduce<T, O> {
    type Args<'a> = ReduceArgs<'a, B, T>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        let outputs = check_reduced(&args.input, &args.segments, check)?;
        check.sized("output", &args.output, outputs)
    }
}

impl<B: Backend, T: Item, O: Operator<B, T>> Primitive<B> for Reduce<T, O> {
    type Engine = B::Reduce<T, O>;
    type Value = T;
}

impl<B: Backend, T: Item, O: Operator<B, T>> Plan<B, Reduce<T, O>> {
    /// Combines all of `input`.
    pub fn run(&mut self, input: &(impl Input<B, Item = T> + ?Sized)) -> Result<Value<'_, B, T>> {
        let input = input.view();
        let results = self.execute_with(|slots, _| ReduceArgs {
            input,
            segments: None,
            output: slots.value,
            count: slots.count,
        })?;
        Ok(results.value)
    }
}

impl<B: Backend, T: Item, O: Operator<B, T>> Plan<B, Reduce<T, O>, Segmented> {
    /// Combines each segment of `input` into an item of `output`, and returns the number of segments.
    ///
    /// For rows and offsets, `output` has an item for each segment. For flags and runs it is as long
    /// as `input`, and is left alone past the count.
    pub fn run<'a>(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        segments: impl Into<Segments<'a, B>>,
        output: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (input, segments, output) = (input.view(), Some(segments.into()), output.view_mut());
        self.execute_counted(|count, _| ReduceArgs { input, segments, output, count })
    }
}
