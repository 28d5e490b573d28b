//! What a back end implements. None of it can be named outside the crate.

use crate::check::Check;
use crate::op::{BuiltIn, Operator};
use crate::primitive::{
    ArgExtreme, Compact, Filter, Find, FlagIndices, Map, Payload, Reduce, ReduceByKey, RunLengths,
    Scan, Sort, TopK, Unique, Zip,
};
use crate::{Backend, Binary, Index, Item, Key, Output, Result, Unary, View};

/// How many items a run has: `most`, or `count` if there is one and it is less.
pub struct Length<'a, B> {
    pub most: usize,
    pub count: Option<View<'a, B, u64>>,
}

/// A computation that the back end `B` can be asked for.
pub trait Job<B>: Send + Sized {
    /// The buffers of one run.
    type Args<'a>
    where
        B: 'a;

    /// Rejects a config that no run could follow.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Shows every argument to `check`.
    fn check(&self, args: &Self::Args<'_>, check: &mut Check<B>) -> Result<()>;
}

/// A job, with its engine on every back end.
pub trait Primitive<B: Backend>: Job<B> {
    type Engine: Engine<B, Self>;
    /// The type of the [`Value`](crate::Value) that a run leaves in its plan, or `()`.
    type Value: Item;
    /// Whether a run leaves anything in its plan at all.
    const HAS_RESULTS: bool = true;
}

/// The kernels and scratch with which the back end `B` does the job `J`.
pub trait Engine<B, J: Job<B>>: Send + Sized {
    /// Prepares for up to `capacity` items, and if `segmented`, up to as many segments.
    fn new(backend: &B, job: &J, segmented: bool, capacity: usize) -> Result<Self>;

    fn scratch_bytes(&self) -> usize {
        0
    }

    /// Puts the scratch into the worst state that earlier runs could have left: junk wherever
    /// nothing is carried between runs, and any epoch about to wrap.
    fn soil(&mut self, _: &B) -> Result<()> {
        Ok(())
    }

    /// Runs on arguments that passed [`Job::check`], and have segments just if the engine is segmented.
    fn run(&mut self, backend: &B, job: &J, len: Length<B>, args: J::Args<'_>) -> Result<()>;
}

/// What every primitive needs of a back end.
pub trait Device: Clone + Send + Sync + 'static {
    /// A user's function in the form that this back end runs. `Host` is its form on the CPU.
    type Code<Host: Clone + Send + Sync>: Clone + Send + Sync;

    /// Memory for the one-item results that a plan holds.
    type Slot<T: Item>: Output<Self, Item = T> + Send + Sync;

    /// Whether every view comes from a Rust borrow, so that none can be foreign or overlap an output.
    const ONLY_BORROWS: bool = false;

    fn built_in<Host: Clone + Send + Sync>(host: Host, which: BuiltIn) -> Self::Code<Host>;

    /// One item, with no particular contents.
    fn slot<T: Item>(&self) -> Result<Self::Slot<T>>;

    /// Waits, and returns the item of a slot.
    fn read_slot<T: Item>(&self, slot: View<Self, T>) -> Result<T>
    where
        Self: Backend,
    {
        Ok(self.download(&slot)?[0])
    }

    /// Fails if a run could not use the memory at `address`.
    fn check_address(&self, argument: &'static str, address: usize) -> Result<()>;
}

/// A back end's engine for each primitive.
pub trait Engines<B: Backend> {
    type Scan<T: Item + Into<U>, U: Item, O: Operator<B, U>>: Engine<B, Scan<T, U, O>>;
    type Reduce<T: Item, O: Operator<B, T>>: Engine<B, Reduce<T, O>>;
    type ArgExtreme<K: Key>: Engine<B, ArgExtreme<K>>;
    type Compact<T: Item>: Engine<B, Compact<T>>;
    type FlagIndices<I: Index>: Engine<B, FlagIndices<I>>;
    type Unique<K: Key>: Engine<B, Unique<K>>;
    type RunLengths<K: Key, I: Index>: Engine<B, RunLengths<K, I>>;
    type ReduceByKey<K: Key, T: Item, O: Operator<B, T>>: Engine<B, ReduceByKey<K, T, O>>;
    type Filter<T: Item, F: Unary<B, T, bool>>: Engine<B, Filter<T, F>>;
    type Find<T: Item, F: Unary<B, T, bool>>: Engine<B, Find<T, F>>;
    type Map<T: Item, U: Item, F: Unary<B, T, U>>: Engine<B, Map<T, U, F>>;
    type Zip<T: Item, V: Item, U: Item, F: Binary<B, T, V, U>>: Engine<B, Zip<T, V, U, F>>;
    type Sort<K: Key, P: Payload>: Engine<B, Sort<K, P>>;
    type TopK<K: Key, P: Payload>: Engine<B, TopK<K, P>>;
}
