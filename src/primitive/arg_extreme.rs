//! Arg-min and arg-max.

use std::marker::PhantomData;

use super::reduce::check_reduced;
use crate::check::Check;
use crate::config::Segmentable;
use crate::engine::{Job, Primitive};
use crate::{
    Backend, Config, Count, Found, Input, Key, Output, Plan, Result, Segmented, Segments, View,
    ViewMut,
};

/// The search for the least or greatest of keys `K`. See [`Config::arg_min`].
#[derive(Clone, Debug)]
pub struct ArgExtreme<K> {
    pub(crate) greatest: bool,
    key: PhantomData<K>,
}

impl<K> Config<ArgExtreme<K>> {
    /// Finds the key that an ascending sort would put first: the least, at its lowest index.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut least = Plan::new(&Cpu::new(), Config::arg_min(), 4)?;
    /// assert_eq!(least.run(&[5, 2, 9, 2])?.get()?, Some((1, 2)));
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn arg_min() -> Self {
        Self::of(ArgExtreme { greatest: false, key: PhantomData })
    }

    /// Finds the key that a descending sort would put first: the greatest, at its lowest index.
    pub fn arg_max() -> Self {
        Self::of(ArgExtreme { greatest: true, key: PhantomData })
    }
}

impl<K> Segmentable for ArgExtreme<K> {}

pub struct ArgExtremeArgs<'a, B, K> {
    pub input: View<'a, B, K>,
    pub segments: Option<Segments<'a, B>>,
    /// Like `extremes`, has one item if there are no segments.
    pub indices: ViewMut<'a, B, u64>,
    pub extremes: ViewMut<'a, B, K>,
    /// Takes the number of segments. Given just if there are any.
    pub count: Option<ViewMut<'a, B, u64>>,
}

impl<B: Backend, K: Key> Job<B> for ArgExtreme<K> {
    type Args<'a> = ArgExtremeArgs<'a, B, K>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        let outputs = check_reduced(&args.input, &args.segments, check)?;
        check.sized("indices", &args.indices, outputs)?;
        check.sized("extremes", &args.extremes, outputs)
    }
}

impl<B: Backend, K: Key> Primitive<B> for ArgExtreme<K> {
    type Engine = B::ArgExtreme<K>;
    type Value = K;
}

impl<B: Backend, K: Key> Plan<B, ArgExtreme<K>> {
    /// Searches all of `input`.
    pub fn run(&mut self, input: &(impl Input<B, Item = K> + ?Sized)) -> Result<Found<'_, B, K>> {
        let input = input.view();
        let results = self.execute_with(|slots, _| ArgExtremeArgs {
            input,
            segments: None,
            indices: slots.count,
            extremes: slots.value,
            count: None,
        })?;
        Ok(Found { index: results.count.0, item: results.value })
    }
}

impl<B: Backend, K: Key> Plan<B, ArgExtreme<K>, Segmented> {
    /// Searches each segment of `input`, and returns the number of segments.
    ///
    /// An index counts from the start of its segment. An empty segment gives the index `u64::MAX`
    /// and the key zero. The outputs have the lengths of a segmented [reduction](Config::reduce)'s.
    pub fn run<'a>(
        &mut self,
        input: &(impl Input<B, Item = K> + ?Sized),
        segments: impl Into<Segments<'a, B>>,
        indices: &mut (impl Output<B, Item = u64> + ?Sized),
        extremes: &mut (impl Output<B, Item = K> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (input, segments) = (input.view(), Some(segments.into()));
        let (indices, extremes) = (indices.view_mut(), extremes.view_mut());
        self.execute_counted(|count, _| ArgExtremeArgs {
            input,
            segments,
            indices,
            extremes,
            count: Some(count),
        })
    }
}
