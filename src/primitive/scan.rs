//! Scans: each output combines the items up to its position.

use std::marker::PhantomData;

use crate::check::Check;
use crate::config::Segmentable;
use crate::element::NumberType;
use crate::engine::{Job, Primitive};
use crate::op::{Add, Operator};
use crate::view::InOut;
use crate::{
    Backend, Config, Element, Input, Item, Output, Plan, Result, Segmented, Segments, ViewMut,
    WidensTo,
};

/// A scan of items `T` into outputs `U` with the operator `O`. See [`Config::scan`].
#[derive(Clone, Debug)]
pub struct Scan<T, U, O> {
    pub(crate) op: O,
    pub(crate) backward: bool,
    pub(crate) exclusive: bool,
    pub(crate) initial: Option<U>,
    /// The type `T`, if it is narrower than `U`.
    pub(crate) widened_from: Option<NumberType>,
    input: PhantomData<T>,
}

impl<T, O> Config<Scan<T, T, O>> {
    /// A forward, inclusive scan: output `i` combines items `0..=i`.
    ///
    /// ```
    /// use parprim::{Cpu, op::Add, prelude::*};
    ///
    /// let cpu = Cpu::new();
    /// let mut sums = [3, 1, 7, 0, 4, 1, 6, 3];
    /// Plan::new(&cpu, Config::scan(Add), 8)?.run_in_place(&mut sums)?;
    /// assert_eq!(sums, [3, 4, 11, 11, 15, 16, 22, 25]);
    ///
    /// let heads: [u8; 8] = [1, 0, 0, 1, 0, 1, 0, 0];
    /// let mut segmented = Plan::new(&cpu, Config::scan(Add).segmented(), 8)?;
    /// segmented.run(&[1, 2, 3, 4, 5, 6, 7, 8], &heads, &mut sums)?;
    /// assert_eq!(sums, [1, 3, 6, 4, 9, 6, 13, 21]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn scan(op: O) -> Self {
        Self::of(Scan {
            op,
            backward: false,
            exclusive: false,
            initial: None,
            widened_from: None,
            input: PhantomData,
        })
    }
}

impl<T, U, O, S> Config<Scan<T, U, O>, S> {
    /// Leaves each item out of its own output.
    pub fn exclusive(mut self) -> Self {
        self.job.exclusive = true;
        self
    }

    /// Starts from the last item: output `i` combines items `i..`. Operands stay in index order.
    pub fn backward(mut self) -> Self {
        self.job.backward = true;
        self
    }

    /// Starts the scan, or that of each segment, from `value` in place of the identity.
    pub fn initial(mut self, value: U) -> Self {
        self.job.initial = Some(value);
        self
    }
}

impl<T> Config<Scan<T, T, Add>> {
    /// Sums integers into the wider type `U`.
    ///
    /// ```
    /// use parprim::{Cpu, op::Add, prelude::*};
    ///
    /// let mut sums = [0; 3];
    /// let config = Config::scan(Add).exclusive().widen::<i32>();
    /// Plan::new(&Cpu::new(), config, 3)?.run(&[100i8, 28, 1], &mut sums)?;
    /// assert_eq!(sums, [0, 100, 128]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn widen<U: Element>(self) -> Config<Scan<T, U, Add>>
    where
        T: WidensTo<U>,
    {
        let Scan { op, backward, exclusive, initial, input, .. } = self.job;
        let initial = initial.map(Into::into);
        Config::of(Scan { op, backward, exclusive, initial, widened_from: Some(T::TYPE), input })
    }
}

impl<T, O> Segmentable for Scan<T, T, O> {}

pub struct ScanArgs<'a, B, T, U> {
    pub data: InOut<'a, B, T, U>,
    pub segments: Option<Segments<'a, B>>,
    /// Never given together with segments.
    pub total: Option<ViewMut<'a, B, U>>,
}

impl<B: Backend, T: Item + Into<U>, U: Item, O: Operator<B, U>> Job<B> for Scan<T, U, O> {
    type Args<'a> = ScanArgs<'a, B, T, U>;

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.in_out(["input", "output"], &args.data)?;
        if let Some(segments) = &args.segments {
            check.segments(segments)?;
        }
        if let Some(total) = &args.total {
            check.sized("total", total, 1)?;
        }
        Ok(())
    }
}

impl<B: Backend, T: Item + Into<U>, U: Item, O: Operator<B, U>> Primitive<B> for Scan<T, U, O> {
    type Engine = B::Scan<T, U, O>;
    type Value = ();
    const HAS_RESULTS: bool = false;
}

impl<B: Backend, T: Item + Into<U>, U: Item, O: Operator<B, U>> Plan<B, Scan<T, U, O>> {
    /// Scans `input` into `output`.
    pub fn run(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        output: &mut (impl Output<B, Item = U> + ?Sized),
    ) -> Result<()> {
        self.execute(ScanArgs { data: InOut::apart(input, output), segments: None, total: None })
    }

    /// Scans `input` into `output`, and writes the combination of the initial value and all the
    /// items to the one item of `total`. This turns lengths into offsets in one call:
    ///
    /// ```
    /// use parprim::{Cpu, op::Add, prelude::*};
    ///
    /// let mut offsets = [0u32; 4];
    /// let (mut starts, mut end) = offsets.view_mut().split_at(3);
    /// let mut scan = Plan::new(&Cpu::new(), Config::scan(Add).exclusive(), 3)?;
    /// scan.run_with_total(&[3, 2, 3], &mut starts, &mut end)?;
    /// assert_eq!(offsets, [0, 3, 5, 8]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn run_with_total(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        output: &mut (impl Output<B, Item = U> + ?Sized),
        total: &mut (impl Output<B, Item = U> + ?Sized),
    ) -> Result<()> {
        self.execute(ScanArgs {
            data: InOut::apart(input, output),
            segments: None,
            total: Some(total.view_mut()),
        })
    }
}

impl<B: Backend, T: Item, O: Operator<B, T>> Plan<B, Scan<T, T, O>> {
    /// Replaces `items` with their scan.
    pub fn run_in_place(&mut self, items: &mut (impl Output<B, Item = T> + ?Sized)) -> Result<()> {
        self.execute(ScanArgs { data: InOut::in_place(items), segments: None, total: None })
    }
}

impl<B: Backend, T: Item, O: Operator<B, T>> Plan<B, Scan<T, T, O>, Segmented> {
    /// Scans each segment of `input` into the same positions of `output`.
    pub fn run<'a>(
        &mut self,
        input: &(impl Input<B, Item = T> + ?Sized),
        segments: impl Into<Segments<'a, B>>,
        output: &mut (impl Output<B, Item = T> + ?Sized),
    ) -> Result<()> {
        self.execute(ScanArgs {
            data: InOut::apart(input, output),
            segments: Some(segments.into()),
            total: None,
        })
    }

    /// Replaces each segment of `items` with its scan.
    pub fn run_in_place<'a>(
        &mut self,
        items: &mut (impl Output<B, Item = T> + ?Sized),
        segments: impl Into<Segments<'a, B>>,
    ) -> Result<()> {
        self.execute(ScanArgs {
            data: InOut::in_place(items),
            segments: Some(segments.into()),
            total: None,
        })
    }
}
