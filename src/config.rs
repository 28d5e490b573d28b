//! What to compute.

use std::marker::PhantomData;

/// What to compute: a [primitive](crate::primitive) `P` with its options, over all the items
/// ([`Whole`]) or over each segment of them ([`Segmented`]).
///
/// The item types are inferred from the buffers that the plan is later run on.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config<P, S = Whole> {
    pub(crate) job: P,
    extent: PhantomData<S>,
}

/// Marks a config or plan that treats its items as one sequence.
#[derive(Clone, Copy, Debug)]
pub enum Whole {}

/// Marks a config or plan that treats each segment of its items separately.
#[derive(Clone, Copy, Debug)]
pub enum Segmented {}

pub trait Extent {
    const SEGMENTED: bool;
}

impl Extent for Whole {
    const SEGMENTED: bool = false;
}

impl Extent for Segmented {
    const SEGMENTED: bool = true;
}

/// A primitive that has a segmented form.
pub trait Segmentable {}

impl<P, S> Config<P, S> {
    pub(crate) fn of(job: P) -> Self {
        Self { job, extent: PhantomData }
    }
}

impl<P: Segmentable> Config<P> {
    /// Does the same for each segment of the items. Each run says where the segments are.
    pub fn segmented(self) -> Config<P, Segmented> {
        Config::of(self.job)
    }
}
