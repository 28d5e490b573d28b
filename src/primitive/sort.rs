//! Stable sorts, of keys alone, with values, or with their indices.

use std::marker::PhantomData;
use std::ops::Range;

use crate::check::Check;
use crate::config::Segmentable;
use crate::element::Word;
use crate::engine::{Job, Primitive};
use crate::view::InOut;
use crate::{
    Backend, Config, Error, Index, Input, Item, Key, Output, Plan, Result, Segmented, Spans,
};

/// A sort of keys `K` that carry the payload `P`. See [`Config::sort`].
#[derive(Clone, Debug)]
pub struct Sort<K, P = KeysOnly> {
    pub(crate) descending: bool,
    /// The bits of [`ordered_bits`](crate::element::Number::ordered_bits) that are compared.
    pub(crate) bits: Range<u32>,
    types: PhantomData<(K, P)>,
}

/// What moves along with each key of a sort: [`KeysOnly`], [`Values`] or [`Indices`].
pub trait Payload: Carried {}
impl<P: Carried> Payload for P {}

pub trait Carried: Send + 'static {
    type Value: Item;
    /// Whether the values are the keys' first positions, which the sort makes and does not read.
    const INDICES: bool = false;
}

/// No [`Payload`].
#[derive(Clone, Debug)]
pub enum KeysOnly {}

/// A [`Payload`] of the caller's values.
#[derive(Clone, Debug)]
pub struct Values<V>(PhantomData<V>);

/// A [`Payload`] of the position that each key had.
#[derive(Clone, Debug)]
pub struct Indices<I>(PhantomData<I>);

impl Carried for KeysOnly {
    type Value = ();
}

impl<V: Item> Carried for Values<V> {
    type Value = V;
}

impl<I: Index> Carried for Indices<I> {
    type Value = I;
    const INDICES: bool = true;
}

impl<K: Key, P> Sort<K, P> {
    fn ascending() -> Self {
        Self { descending: false, bits: 0..K::Bits::BITS, types: PhantomData }
    }
}

impl<K: Key> Config<Sort<K>> {
    /// A stable ascending sort of keys. Floats go in `total_cmp` order and keep their bits.
    ///
    /// ```
    /// use parprim::{Cpu, Rows, prelude::*};
    ///
    /// let cpu = Cpu::new();
    /// let mut keys = [4, -1, 9, 0, 7, 2];
    /// Plan::new(&cpu, Config::sort().segmented(), 6)?.run_in_place(&mut keys, Rows::packed(3))?;
    /// assert_eq!(keys, [-1, 4, 9, 0, 2, 7]);
    /// Plan::new(&cpu, Config::sort(), 6)?.run_in_place(&mut keys)?;
    /// assert_eq!(keys, [-1, 0, 2, 4, 7, 9]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn sort() -> Self {
        Self::of(Sort::ascending())
    }
}

impl<K: Key, V> Config<Sort<K, Values<V>>> {
    /// As [`sort`](Config::sort), with a value that moves along with each key.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let (mut keys, mut values) = ([2, 1, 2, 1, 3], *b"abcde");
    /// Plan::new(&Cpu::new(), Config::sort_pairs(), 5)?.run_in_place(&mut keys, &mut values)?;
    /// assert_eq!((keys, &values), ([1, 1, 2, 2, 3], b"bdace"));
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn sort_pairs() -> Self {
        Self::of(Sort::ascending())
    }
}

impl<K: Key, I> Config<Sort<K, Indices<I>>> {
    /// As [`sort`](Config::sort), and also gives the index that each key had.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let (mut keys, mut indices) = ([2, 1, 2, 1, 3], [0u32; 5]);
    /// Plan::new(&Cpu::new(), Config::argsort().descending(), 5)?.run_in_place(&mut keys, &mut indices)?;
    /// assert_eq!(indices, [4, 0, 2, 1, 3]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn argsort() -> Self {
        Self::of(Sort::ascending())
    }
}

impl<K, P, S> Config<Sort<K, P>, S> {
    /// Puts the greatest key first. Equal keys still keep their order.
    pub fn descending(mut self) -> Self {
        self.job.descending = true;
        self
    }

    /// Compares only these bits of each key, numbered from the least significant. Keys that agree in
    /// them keep their order, so a narrow range is a stable multisplit.
    ///
    /// The bits are those of the key mapped onto an unsigned integer in the same order: signed
    /// integers and positive floats have their top bit flipped, and negative floats every bit.
    pub fn bits(mut self, bits: Range<u32>) -> Self {
        self.job.bits = bits;
        self
    }
}

impl<K, P> Segmentable for Sort<K, P> {}

pub struct SortArgs<'a, B, K, V> {
    pub keys: InOut<'a, B, K>,
    /// `None` for keys alone. Indices are given as if in place. Values are in place just if the keys are.
    pub values: Option<InOut<'a, B, V>>,
    pub spans: Option<Spans<'a, B>>,
}

/// Fails if the payload is indices that cannot number `len` items.
#[inline(always)]
pub(super) fn check_indices<B: Backend, P: Payload>(check: &Check<B>, len: usize) -> Result<()> {
    if P::INDICES && size_of::<P::Value>() == size_of::<u32>() {
        return check.fits::<u32>("indices", len.saturating_sub(1));
    }
    Ok(())
}

impl<B: Backend, K: Key, P: Payload> Job<B> for Sort<K, P> {
    type Args<'a> = SortArgs<'a, B, K, P::Value>;

    fn validate(&self) -> Result<()> {
        let (Range { start, end }, key_bits) = (self.bits.clone(), K::Bits::BITS);
        if start <= end && end <= key_bits {
            Ok(())
        } else {
            Err(Error::BitRange { start, end, key_bits })
        }
    }

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.in_out(["keys", "sorted_keys"], &args.keys)?;
        let names = [if P::INDICES { "indices" } else { "values" }, "sorted_values"];
        if let Some(values) = &args.values {
            check.in_out(names, values)?;
        }
        if let Some(spans) = &args.spans {
            check.spans(spans)?;
        }
        let longest = match args.spans {
            Some(Spans::Rows(rows)) => rows.length,
            _ => check.len(),
        };
        check_indices::<B, P>(check, longest)
    }
}

impl<B: Backend, K: Key, P: Payload> Primitive<B> for Sort<K, P> {
    type Engine = B::Sort<K, P>;
    type Value = ();
    const HAS_RESULTS: bool = false;
}

impl<B: Backend, K: Key> Plan<B, Sort<K, KeysOnly>> {
    /// Sorts `keys` into `sorted_keys`.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        sorted_keys: &mut (impl Output<B, Item = K> + ?Sized),
    ) -> Result<()> {
        self.execute(SortArgs { keys: InOut::apart(keys, sorted_keys), values: None, spans: None })
    }

    /// Sorts `keys`.
    pub fn run_in_place(&mut self, keys: &mut (impl Output<B, Item = K> + ?Sized)) -> Result<()> {
        self.execute(SortArgs { keys: InOut::in_place(keys), values: None, spans: None })
    }
}

impl<B: Backend, K: Key, V: Item> Plan<B, Sort<K, Values<V>>> {
    /// Sorts `keys` into `sorted_keys`, and moves each value along with its key.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        values: &(impl Input<B, Item = V> + ?Sized),
        sorted_keys: &mut (impl Output<B, Item = K> + ?Sized),
        sorted_values: &mut (impl Output<B, Item = V> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::apart(values, sorted_values));
        self.execute(SortArgs { keys: InOut::apart(keys, sorted_keys), values, spans: None })
    }

    /// Sorts `keys`, and moves each value along with its key.
    pub fn run_in_place(
        &mut self,
        keys: &mut (impl Output<B, Item = K> + ?Sized),
        values: &mut (impl Output<B, Item = V> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::in_place(values));
        self.execute(SortArgs { keys: InOut::in_place(keys), values, spans: None })
    }
}

impl<B: Backend, K: Key, I: Index> Plan<B, Sort<K, Indices<I>>> {
    /// Sorts `keys` into `sorted_keys`, and writes the index that each had.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        sorted_keys: &mut (impl Output<B, Item = K> + ?Sized),
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::in_place(indices));
        self.execute(SortArgs { keys: InOut::apart(keys, sorted_keys), values, spans: None })
    }

    /// Sorts `keys`, and writes the index that each had.
    pub fn run_in_place(
        &mut self,
        keys: &mut (impl Output<B, Item = K> + ?Sized),
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::in_place(indices));
        self.execute(SortArgs { keys: InOut::in_place(keys), values, spans: None })
    }
}

impl<B: Backend, K: Key> Plan<B, Sort<K, KeysOnly>, Segmented> {
    /// Sorts each segment of `keys` into `sorted_keys`.
    pub fn run<'a>(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        spans: impl Into<Spans<'a, B>>,
        sorted_keys: &mut (impl Output<B, Item = K> + ?Sized),
    ) -> Result<()> {
        self.execute(SortArgs {
            keys: InOut::apart(keys, sorted_keys),
            values: None,
            spans: Some(spans.into()),
        })
    }

    /// Sorts each segment of `keys`.
    pub fn run_in_place<'a>(
        &mut self,
        keys: &mut (impl Output<B, Item = K> + ?Sized),
        spans: impl Into<Spans<'a, B>>,
    ) -> Result<()> {
        self.execute(SortArgs {
            keys: InOut::in_place(keys),
            values: None,
            spans: Some(spans.into()),
        })
    }
}

impl<B: Backend, K: Key, V: Item> Plan<B, Sort<K, Values<V>>, Segmented> {
    /// Sorts each segment of `keys` into `sorted_keys`, and moves each value along with its key.
    pub fn run<'a>(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        values: &(impl Input<B, Item = V> + ?Sized),
        spans: impl Into<Spans<'a, B>>,
        sorted_keys: &mut (impl Output<B, Item = K> + ?Sized),
        sorted_values: &mut (impl Output<B, Item = V> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::apart(values, sorted_values));
        self.execute(SortArgs {
            keys: InOut::apart(keys, sorted_keys),
            values,
            spans: Some(spans.into()),
        })
    }

    /// Sorts each segment of `keys`, and moves each value along with its key.
    pub fn run_in_place<'a>(
        &mut self,
        keys: &mut (impl Output<B, Item = K> + ?Sized),
        values: &mut (impl Output<B, Item = V> + ?Sized),
        spans: impl Into<Spans<'a, B>>,
    ) -> Result<()> {
        let values = Some(InOut::in_place(values));
        self.execute(SortArgs { keys: InOut::in_place(keys), values, spans: Some(spans.into()) })
    }
}

impl<B: Backend, K: Key, I: Index> Plan<B, Sort<K, Indices<I>>, Segmented> {
    /// Sorts each segment of `keys` into `sorted_keys`, and writes the index that each had from the start of its segment.
    pub fn run<'a>(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        spans: impl Into<Spans<'a, B>>,
        sorted_keys: &mut (impl Output<B, Item = K> + ?Sized),
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::in_place(indices));
        self.execute(SortArgs {
            keys: InOut::apart(keys, sorted_keys),
            values,
            spans: Some(spans.into()),
        })
    }

    /// Sorts each segment of `keys`, and writes the index that each had from the start of its segment.
    pub fn run_in_place<'a>(
        &mut self,
        keys: &mut (impl Output<B, Item = K> + ?Sized),
        spans: impl Into<Spans<'a, B>>,
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<()> {
        let values = Some(InOut::in_place(indices));
        self.execute(SortArgs { keys: InOut::in_place(keys), values, spans: Some(spans.into()) })
    }
}
