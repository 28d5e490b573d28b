//! The small steps between primitives. They need no scratch, and so no plan.

use crate::check::Check;
use crate::engine::Length;
use crate::{Backend, Element, Index, Input, Item, Output, Result, View, ViewMut};

/// Filling, copying and reordering. Like a plan's run, each call never waits and can be captured in a graph.
///
/// ```
/// use parprim::{Cpu, prelude::*};
///
/// let cpu = Cpu::new();
/// let (mut indices, mut letters) = ([0u32; 3], [0; 3]);
/// cpu.iota(2, &mut indices)?;
/// cpu.gather(b"parprim", &indices, &mut letters)?;
/// assert_eq!(&letters, b"rpr");
/// # Ok::<(), parprim::Error>(())
/// ```
pub trait Glue: Backend {
    /// Sets every item of `output` to `value`.
    fn fill<T: Item>(
        &self,
        value: T,
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let output = output.view_mut();
        let len = checked(self, |check| check.items("output", &output))?;
        self.run_fill(len, value, output)
    }

    /// Sets item `i` of `output` to `start + i`, which wraps.
    fn iota<I: Index>(
        &self,
        start: I,
        output: &mut (impl Output<Self, Item = I> + ?Sized),
    ) -> Result<()> {
        let output = output.view_mut();
        let len = checked(self, |check| check.items("output", &output))?;
        self.run_iota(len, start, output)
    }

    /// Copies `input` to `output`.
    fn copy<T: Item>(
        &self,
        input: &(impl Input<Self, Item = T> + ?Sized),
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let (input, output) = (input.view(), output.view_mut());
        let len = checked(self, |check| {
            check.items("input", &input)?;
            check.items("output", &output)
        })?;
        self.run_copy(len, input, output)
    }

    /// Sets `output[i]` to `table[indices[i]]`.
    ///
    /// An index outside `table` is never followed, and gives [`BadIndex`](crate::Error::BadIndex).
    fn gather<T: Item, I: Index>(
        &self,
        table: &(impl Input<Self, Item = T> + ?Sized),
        indices: &(impl Input<Self, Item = I> + ?Sized),
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let (table, indices, output) = (table.view(), indices.view(), output.view_mut());
        let len = checked(self, |check| {
            check.items("indices", &indices)?;
            check.items("output", &output)?;
            check.table("table", &table)
        })?;
        self.run_gather(len, table, indices, output)
    }

    /// Sets `table[indices[i]]` to `input[i]`.
    ///
    /// Where an index repeats, any of its items may be the one kept, or on a GPU, for a type that
    /// is larger than its alignment, a mix of their fields. An index outside `table` is never
    /// followed, and gives [`BadIndex`](crate::Error::BadIndex).
    fn scatter<T: Item, I: Index>(
        &self,
        input: &(impl Input<Self, Item = T> + ?Sized),
        indices: &(impl Input<Self, Item = I> + ?Sized),
        table: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let (input, indices, table) = (input.view(), indices.view(), table.view_mut());
        let len = checked(self, |check| {
            check.items("input", &input)?;
            check.items("indices", &indices)?;
            check.table("table", &table)
        })?;
        self.run_scatter(len, input, indices, table)
    }

    /// Fills `output` with random numbers that are the same on every back end.
    ///
    /// The bytes are those of Philox4x32-10 with the key `seed`, at `counter`, `counter + 1` and so
    /// on, 16 for each, with every word little-endian. A float is uniform in `[0, 1)`: the top 24 or
    /// 53 of its bits, as a fraction.
    fn random<T: Element>(
        &self,
        seed: u64,
        counter: u128,
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let output = output.view_mut();
        let len = checked(self, |check| check.items("output", &output))?;
        self.run_random(len, seed, counter, output)
    }
}

impl<B: Backend> Glue for B {}

/// Every caller hands the length to the back end together with the arguments that it came from.
#[inline(always)]
fn checked<'run, B: Backend>(
    backend: &B,
    arguments: impl FnOnce(&mut Check<B>) -> Result<()>,
) -> Result<Length<'run, B>> {
    let mut check = Check::new(backend, usize::MAX);
    arguments(&mut check)?;
    // SAFETY: see above.
    Ok(unsafe { check.finish() })
}

/// A back end's side of [`Glue`], given checked arguments.
pub trait GlueEngine: Sized {
    fn run_fill<T: Item>(
        &self,
        len: Length<Self>,
        value: T,
        output: ViewMut<Self, T>,
    ) -> Result<()>;
    fn run_iota<I: Index>(
        &self,
        len: Length<Self>,
        start: I,
        output: ViewMut<Self, I>,
    ) -> Result<()>;
    fn run_copy<T: Item>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        output: ViewMut<Self, T>,
    ) -> Result<()>;
    fn run_gather<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        table: View<Self, T>,
        indices: View<Self, I>,
        output: ViewMut<Self, T>,
    ) -> Result<()>;
    fn run_scatter<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        indices: View<Self, I>,
        table: ViewMut<Self, T>,
    ) -> Result<()>;
    fn run_random<T: Element>(
        &self,
        len: Length<Self>,
        seed: u64,
        counter: u128,
        output: ViewMut<Self, T>,
    ) -> Result<()>;
}
