//! Compaction: the flagged items, or their indices, packed at the front of an output.

use std::marker::PhantomData;

use crate::check::Check;
use crate::engine::{Job, Primitive};
use crate::{
    Backend, Config, Count, Flags, Index, Input, Item, Output, Plan, Result, View, ViewMut,
};

/// A compaction of items `T`. See [`Config::compact`].
#[derive(Clone, Debug)]
pub struct Compact<T> {
    pub(crate) backward: bool,
    item: PhantomData<T>,
}

impl<T> Config<Compact<T>> {
    /// Packs the items whose flags are set at the front of the output, in order.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let mut kept = *b"______";
    /// let mut compact = Plan::new(&Cpu::new(), Config::compact(), 6)?;
    /// let count = compact.run(b"abcdef", &[1u32, 0, 2, 1, 0, 1], &mut kept)?;
    /// assert_eq!((count.get()?, &kept), (4, b"acdf__"));
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn compact() -> Self {
        Self::of(Compact { backward: false, item: PhantomData })
    }

    /// Takes the items from last to first, so that they are packed at the front in reverse order.
    pub fn backward(mut self) -> Self {
        self.job.backward = true;
        self
    }
}

/// The buffers of a compaction, however its items are chosen.
pub struct Packing<'a, B, T> {
    pub input: View<'a, B, T>,
    pub kept: ViewMut<'a, B, T>,
    pub rejected: Option<ViewMut<'a, B, T>>,
    pub count: ViewMut<'a, B, u64>,
}

impl<B: Backend, T: Item> Packing<'_, B, T> {
    #[inline(always)]
    pub(super) fn check(&self, check: &mut Check<B>) -> Result<()> {
        check.items("input", &self.input)?;
        check.items("output", &self.kept)?;
        if let Some(rejected) = &self.rejected {
            check.items("rejected", rejected)?;
        }
        Ok(())
    }
}

pub struct CompactArgs<'a, B, T> {
    pub items: Packing<'a, B, T>,
    pub flags: Flags<'a, B>,
}

impl<B: Backend, T: Item> Job<B> for Compact<T> {
    type Args<'a> = CompactArgs<'a, B, T>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        args.items.check(check)?;
        check.flags(&args.flags)
    }
}

impl<B: Backend, T: Item> Primitive<B> for Compact<T> {
    type Engine = B::Compact<T>;
    type Value = ();
}

impl<B: Backend, T: Item> Plan<B, Compact<T>> {
    /// Packs the flagged items of `input` into `output`, and returns their number.
    ///
    /// `output` must be as long as `input`, and is left alone past the count.
    pub fn run<'a>(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        flags: impl Into<Flags<'a, B>>,
        output: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (input, flags, kept) = (input.view(), flags.into(), output.view_mut());
        self.execute_counted(|count, _| CompactArgs {
            items: Packing { input, kept, rejected: None, count },
            flags,
        })
    }

    /// As [`run`](Self::run), and packs the other items into `rejected` in the same way.
    pub fn run_partition<'a>(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        flags: impl Into<Flags<'a, B>>,
        output: &mut (impl Output<B, Item = T> + ?Sized),
        rejected: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (input, flags) = (input.view(), flags.into());
        let (kept, rejected) = (output.view_mut(), Some(rejected.view_mut()));
        self.execute_counted(|count, _| CompactArgs {
            items: Packing { input, kept, rejected, count },
            flags,
        })
    }
}

/// The listing of set flags as indices `I`. See [`Config::flag_indices`].
#[derive(Clone, Debug)]
pub struct FlagIndices<I>(PhantomData<I>);

impl<I> Config<FlagIndices<I>> {
    /// Packs the indices of the set flags at the front of the output, in increasing order.
    ///
    /// ```
    /// use parprim::{Cpu, Flags, prelude::*};
    ///
    /// let mut indices = [0u32; 6];
    /// let mut plan = Plan::new(&Cpu::new(), Config::flag_indices(), 6)?;
    /// let count = plan.run(Flags::bits(&[0b10_1101], 0, 6), &mut indices)?.get()?;
    /// assert_eq!(indices[..count], [0, 2, 3, 5]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn flag_indices() -> Self {
        Self::of(FlagIndices(PhantomData))
    }
}

pub struct FlagIndicesArgs<'a, B, I> {
    pub flags: Flags<'a, B>,
    pub indices: ViewMut<'a, B, I>,
    pub count: ViewMut<'a, B, u64>,
}

impl<B: Backend, I: Index> Job<B> for FlagIndices<I> {
    type Args<'a> = FlagIndicesArgs<'a, B, I>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.flags(&args.flags)?;
        check.items("indices", &args.indices)?;
        check.fits::<I>("indices", check.len().saturating_sub(1))
    }
}

impl<B: Backend, I: Index> Primitive<B> for FlagIndices<I> {
    type Engine = B::FlagIndices<I>;
    type Value = ();
}

impl<B: Backend, I: Index> Plan<B, FlagIndices<I>> {
    /// Lists the set flags in `indices`, and returns their number.
    ///
    /// `indices` must be as long as `flags`, and is left alone past the count.
    pub fn run<'a>(
        &mut self,
        flags: impl Into<Flags<'a, B>>,
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<Count<'_, B>> {
        let (flags, indices) = (flags.into(), indices.view_mut());
        self.execute_counted(|count, _| FlagIndicesArgs { flags, indices, count })
    }
}
