//! Top-k: the start of a sort, found without sorting the rest.

use super::sort::check_indices;
use super::{Indices, KeysOnly, Payload, Sort, Values};
use crate::check::Check;
use crate::config::Segmentable;
use crate::engine::{Job, Primitive};
use crate::{
    Backend, Config, Error, Index, Input, Item, Key, Output, Plan, Result, Rows, Segmented, View,
    ViewMut,
};

/// The first items of a [`Sort`]. See [`Config::top`].
#[derive(Clone, Debug)]
pub struct TopK<K, P = KeysOnly> {
    pub(crate) sort: Sort<K, P>,
    pub(crate) k: usize,
}

impl<K, P, S> Config<Sort<K, P>, S> {
    /// Gives just the first `k` items of this sort, or if it is segmented, of each row.
    ///
    /// Each output has `k` items for each row. Where [`up_to`](Input::up_to) leaves a row fewer than
    /// `k` items, the rest of its outputs is left alone.
    ///
    /// ```
    /// use parprim::{Cpu, prelude::*};
    ///
    /// let (mut largest, mut indices) = ([0.0; 2], [0u32; 2]);
    /// let mut plan = Plan::new(&Cpu::new(), Config::argsort().descending().top(2), 5)?;
    /// plan.run(&[0.1, 0.7, 0.3, 0.9, 0.7], &mut largest, &mut indices)?;
    /// assert_eq!((largest, indices), ([0.9, 0.7], [3, 1]));
    /// # Ok::<(), parprim::Error>(())
    /// ```
    pub fn top(self, k: usize) -> Config<TopK<K, P>, S> {
        Config::of(TopK { sort: self.job, k })
    }
}

impl<K, P> Segmentable for TopK<K, P> {}

pub struct TopKArgs<'a, B, K, V> {
    pub keys: View<'a, B, K>,
    /// `None` for keys alone and for indices.
    pub values: Option<View<'a, B, V>>,
    pub rows: Option<Rows>,
    pub top_keys: ViewMut<'a, B, K>,
    /// `None` for keys alone.
    pub top_values: Option<ViewMut<'a, B, V>>,
}

impl<'a, B, K, V> TopKArgs<'a, B, K, V> {
    fn of_keys(
        keys: &'a (impl Input<B, Item = K> + ?Sized),
        rows: Option<Rows>,
        top_keys: &'a mut (impl Output<B, Item = K> + ?Sized),
    ) -> Self {
        let (keys, top_keys) = (keys.view(), top_keys.view_mut());
        Self { keys, values: None, rows, top_keys, top_values: None }
    }
}

impl<B: Backend, K: Key, P: Payload> Job<B> for TopK<K, P> {
    type Args<'a> = TopKArgs<'a, B, K, P::Value>;

    fn validate(&self) -> Result<()> {
        Job::<B>::validate(&self.sort)
    }

    #[inline(always)]
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()> {
        check.items("keys", &args.keys)?;
        if let Some(values) = &args.values {
            check.items("values", values)?;
        }
        if let Some(rows) = &args.rows {
            check.rows(*rows)?;
        }
        let (rows, len) =
            args.rows.map_or((1, check.len()), |rows| (rows.count(check.len()), rows.length));
        if self.k > len {
            return Err(Error::KTooLarge { k: self.k, len });
        }
        check.sized("top_keys", &args.top_keys, rows * self.k)?;
        let name = if P::INDICES { "indices" } else { "top_values" };
        if let Some(values) = &args.top_values {
            check.sized(name, values, rows * self.k)?;
        }
        check_indices::<B, P>(check, len)
    }
}

impl<B: Backend, K: Key, P: Payload> Primitive<B> for TopK<K, P> {
    type Engine = B::TopK<K, P>;
    type Value = ();
    const HAS_RESULTS: bool = false;
}

impl<B: Backend, K: Key> Plan<B, TopK<K, KeysOnly>> {
    /// Writes the first `k` sorted keys to `top_keys`.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        top_keys: &mut (impl Output<B, Item = K> + ?Sized),
    ) -> Result<()> {
        self.execute(TopKArgs::of_keys(keys, None, top_keys))
    }
}

impl<B: Backend, K: Key, V: Item> Plan<B, TopK<K, Values<V>>> {
    /// Writes the first `k` sorted keys to `top_keys`, and their values to `top_values`.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        values: &(impl Input<B, Item = V> + ?Sized),
        top_keys: &mut (impl Output<B, Item = K> + ?Sized),
        top_values: &mut (impl Output<B, Item = V> + ?Sized),
    ) -> Result<()> {
        let (values, top_values) = (Some(values.view()), Some(top_values.view_mut()));
        self.execute(TopKArgs { values, top_values, ..TopKArgs::of_keys(keys, None, top_keys) })
    }
}

impl<B: Backend, K: Key, I: Index> Plan<B, TopK<K, Indices<I>>> {
    /// Writes the first `k` sorted keys to `top_keys`, and their positions to `indices`.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        top_keys: &mut (impl Output<B, Item = K> + ?Sized),
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<()> {
        let top_values = Some(indices.view_mut());
        self.execute(TopKArgs { top_values, ..TopKArgs::of_keys(keys, None, top_keys) })
    }
}

impl<B: Backend, K: Key> Plan<B, TopK<K, KeysOnly>, Segmented> {
    /// Writes the first `k` keys of each sorted row to `top_keys`, row after row.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        rows: Rows,
        top_keys: &mut (impl Output<B, Item = K> + ?Sized),
    ) -> Result<()> {
        self.execute(TopKArgs::of_keys(keys, Some(rows), top_keys))
    }
}

impl<B: Backend, K: Key, V: Item> Plan<B, TopK<K, Values<V>>, Segmented> {
    /// Writes the first `k` keys of each sorted row to `top_keys`, row after row, and their values to `top_values`.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        values: &(impl Input<B, Item = V> + ?Sized),
        rows: Rows,
        top_keys: &mut (impl Output<B, Item = K> + ?Sized),
        top_values: &mut (impl Output<B, Item = V> + ?Sized),
    ) -> Result<()> {
        let (values, top_values) = (Some(values.view()), Some(top_values.view_mut()));
        self.execute(TopKArgs {
            values,
            top_values,
            ..TopKArgs::of_keys(keys, Some(rows), top_keys)
        })
    }
}

impl<B: Backend, K: Key, I: Index> Plan<B, TopK<K, Indices<I>>, Segmented> {
    /// Writes the first `k` keys of each sorted row to `top_keys`, row after row, and their columns to `indices`.
    pub fn run(
        &mut self,
        keys: &(impl Input<B, Item = K> + ?Sized),
        rows: Rows,
        top_keys: &mut (impl Output<B, Item = K> + ?Sized),
        indices: &mut (impl Output<B, Item = I> + ?Sized),
    ) -> Result<()> {
        let top_values = Some(indices.view_mut());
        self.execute(TopKArgs { top_values, ..TopKArgs::of_keys(keys, Some(rows), top_keys) })
    }
}
