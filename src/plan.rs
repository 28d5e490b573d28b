//! A config made ready to run.

use std::marker::PhantomData;

use crate::check::Check;
use crate::config::Extent;
use crate::engine::{Engine, Primitive};
use crate::{Backend, Config, Count, Error, Input, Item, Output, Result, Value, ViewMut, Whole};

/// The kernels and scratch memory to run one [`Config`] on any length up to a capacity.
///
/// On a GPU a run allocates nothing, never waits, and touches only its back end's stream, so it can
/// be captured in a graph. A [`Count`] or [`Value`] that a run returns lives in the plan, and so
/// borrows it.
pub struct Plan<B: Backend, P: Primitive<B>, S = Whole> {
    backend: B,
    job: P,
    capacity: usize,
    engine: P::Engine,
    results: Option<Held<B, P::Value>>,
    extent: PhantomData<S>,
}

/// The memory of the results that stay in a plan.
struct Held<B: Backend, T: Item> {
    count: B::Slot<u64>,
    value: B::Slot<T>,
}

/// Where a run writes the results that stay in its plan.
pub(crate) struct Slots<'a, B, T> {
    pub count: ViewMut<'a, B, u64>,
    pub value: ViewMut<'a, B, T>,
}

/// What a run left in its plan.
pub(crate) struct Results<'a, B, T> {
    pub count: Count<'a, B>,
    pub value: Value<'a, B, T>,
}

impl<B: Backend, P: Primitive<B>, S: Extent> Plan<B, P, S> {
    /// Prepares `config` for up to `capacity` items and, if it is segmented, as many segments.
    #[inline]
    pub fn new(backend: &B, config: Config<P, S>, capacity: usize) -> Result<Self> {
        config.job.validate()?;
        let held = || Ok::<_, Error>(Held { count: backend.slot()?, value: backend.slot()? });
        Ok(Self {
            engine: Engine::new(backend, &config.job, S::SEGMENTED, capacity)?,
            results: P::HAS_RESULTS.then(held).transpose()?,
            backend: backend.clone(),
            job: config.job,
            capacity,
            extent: PhantomData,
        })
    }

    /// The most items, and the most segments, that a run may have.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The size of the scratch memory that the plan holds.
    pub fn scratch_bytes(&self) -> usize {
        self.engine.scratch_bytes()
    }

    /// For tests: puts the scratch into the worst state that earlier runs could have left.
    #[doc(hidden)]
    pub fn soil(&mut self) -> Result<()> {
        self.engine.soil(&self.backend)
    }

    /// Checks the arguments, then runs.
    #[inline(always)]
    pub(crate) fn execute(&mut self, args: P::Args<'_>) -> Result<()> {
        execute(&self.backend, &self.job, self.capacity, &mut self.engine, args)
    }

    /// As [`execute`](Self::execute), for a run that writes to the plan's slots.
    ///
    /// The second argument of `args` only tells the compiler that the run's buffers outlive the slots.
    #[inline(always)]
    pub(crate) fn execute_with<'plan, 'args>(
        &'plan mut self,
        args: impl for<'slots> FnOnce(Slots<'slots, B, P::Value>, &'slots &'args ()) -> P::Args<'slots>,
    ) -> Result<Results<'plan, B, P::Value>> {
        const { assert!(P::HAS_RESULTS) };
        let held = self.results.as_mut().expect("the primitive has results");
        let slots = Slots { count: held.count.view_mut(), value: held.value.view_mut() };
        execute(&self.backend, &self.job, self.capacity, &mut self.engine, args(slots, &&()))?;
        Ok(Results {
            count: Count(Value::new(&self.backend, held.count.view())),
            value: Value::new(&self.backend, held.value.view()),
        })
    }

    /// As [`execute`](Self::execute), for a run that leaves just a count.
    #[inline(always)]
    pub(crate) fn execute_counted<'plan, 'args>(
        &'plan mut self,
        args: impl for<'slot> FnOnce(ViewMut<'slot, B, u64>, &'slot &'args ()) -> P::Args<'slot>,
    ) -> Result<Count<'plan, B>> {
        Ok(self.execute_with(|slots, bound| args(slots.count, bound))?.count)
    }
}

#[inline(always)]
fn execute<B: Backend, P: Primitive<B>>(
    backend: &B,
    job: &P,
    capacity: usize,
    engine: &mut P::Engine,
    args: P::Args<'_>,
) -> Result<()> {
    let mut check = Check::new(backend, capacity);
    job.check(&args, &mut check)?;
    // SAFETY: the length and the arguments go to the same call.
    engine.run(backend, job, unsafe { check.finish() }, args)
}
