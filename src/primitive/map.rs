//! A function applied at each position of one buffer, or of two.

use std::marker::PhantomData;

use crate::check::Check;
use crate::engine::{Job, Primitive};
use crate::view::InOut;
use crate::{Backend, Binary, Config, Input, Item, Output, Plan, Result, Unary, View};

/// The function `F` applied to items `T`, giving `U`. See [`Config::map`].
#[derive(Clone, Debug)]
pub struct Map<T, U, F> {
    pub(crate) function: F,
    types: PhantomData<(T, U)>,
}

impl<T, U, F> Config<Map<T, U, F>> {
    /// Output `i` is `function` of item `i`.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut sizes = [0.0; 3];
    /// Plan::new(&Cpu::new(), Config::map(f32::abs), 3)?.run(&[-1.5, 2.0, -0.0], &mut sizes)?;
    /// assert_eq!(sizes, [1.5, 2.0, 0.0]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn map(function: F) -> Self {
        Self::of(Map { function, types: PhantomData })
    }
}

impl<B: Backend, T: Item, U: Item, F: Unary<B, T, U>> Job<B> for Map<T, U, F> {
    type Args<'a> = InOut<'a, B, T, U>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.in_out(["input", "output"], args)
    }
}

impl<B: Backend, T: Item, U: Item, F: Unary<B, T, U>> Primitive<B> for Map<T, U, F> {
    type Engine = B::Map<T, U, F>;
    type Value = ();
    const HAS_RESULTS: bool = false;
}

impl<B: Backend, T: Item, U: Item, F: Unary<B, T, U>> Plan<B, Map<T, U, F>> {
    /// Maps `input` into `output`.
    pub fn run(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        output: &mut (impl Output<B, Item = U> + ?Sized),
    ) -> Result<()> {
        self.execute(InOut::apart(input, output))
    }
}

impl<B: Backend, T: Item, F: Unary<B, T, T>> Plan<B, Map<T, T, F>> {
    /// Replaces each item with its result.
    pub fn run_in_place(&mut self, items: &mut (impl Output<B, Item = T> + ?Sized)) -> Result<()> {
        self.execute(InOut::in_place(items))
    }
}

/// The function `F` applied to items `T` and `V`, giving `U`. See [`Config::zip`].
#[derive(Clone, Debug)]
pub struct Zip<T, V, U, F> {
    pub(crate) function: F,
    types: PhantomData<(T, V, U)>,
}

impl<T, V, U, F> Config<Zip<T, V, U, F>> {
    /// Output `i` is `function` of item `i` of two buffers.
    ///
    /// A right buffer of just one item, such as a [`Value`](crate::Value), serves every position.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut items = [8, 6, 4];
    /// let mut subtract = Plan::new(&Cpu::new(), Config::zip(|left: i32, right: i32| left - right), 3)?;
    /// subtract.run_in_place(&mut items, &[1, 2, 3])?;
    /// subtract.run_in_place(&mut items, &[1])?;
    /// assert_eq!(items, [6, 3, 0]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn zip(function: F) -> Self {
        Self::of(Zip { function, types: PhantomData })
    }
}

pub struct ZipArgs<'a, B, T, V, U> {
    pub data: InOut<'a, B, T, U>,
    /// Has an item for each position, or one for all.
    pub right: View<'a, B, V>,
}

impl<B: Backend, T: Item, V: Item, U: Item, F: Binary<B, T, V, U>> Job<B> for Zip<T, V, U, F> {
    type Args<'a> = ZipArgs<'a, B, T, V, U>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.in_out(["left", "output"], &args.data)?;
        if args.right.len() == 1 && check.len() != 1 {
            check.table("right", &args.right)
        } else {
            check.items("right", &args.right)
        }
    }
}

impl<B: Backend, T: Item, V: Item, U: Item, F: Binary<B, T, V, U>> Primitive<B>
    for Zip<T, V, U, F>
{
    type Engine = B::Zip<T, V, U, F>;
    type Value = ();
    const HAS_RESULTS: bool = false;
}

impl<B: Backend, T: Item, V: Item, U: Item, F: Binary<B, T, V, U>> Plan<B, Zip<T, V, U, F>> {
    /// Combines `left` and `right` into `output`.
    pub fn run(
        &mut self,
        left: &(impl Input<B, Item = T> + ?Sized),
        right: &(impl Input<B, Item = V> + ?Sized),
        output: &mut (impl Output<B, Item = U> + ?Sized),
    ) -> Result<()> {
        self.execute(ZipArgs { data: InOut::apart(left, output), right: right.view() })
    }
}

impl<B: Backend, T: Item, V: Item, F: Binary<B, T, V, T>> Plan<B, Zip<T, V, T, F>> {
    /// Replaces each item of `left` with its result.
    pub fn run_in_place(
        &mut self,
        left: &mut (impl Output<B, Item = T> + ?Sized),
        right: &(impl Input<B, Item = V> + ?Sized),
    ) -> Result<()> {
        self.execute(ZipArgs { data: InOut::in_place(left), right: right.view() })
    }
}
