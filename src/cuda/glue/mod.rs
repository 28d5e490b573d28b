//! Fill, iota, copy, gather, scatter and random numbers.

mod grid;
mod reorder;
mod write;

pub use grid::{is_short, launch_tiles, shared_out};
use reorder::{Reorder, ReorderKernels};

use super::abi::glue::Target;
use super::abi::units::VECTOR_BYTES;
use super::kernel::{Kernel, modules};
use crate::element::Encoding;
use crate::engine::Length;
use crate::glue::GlueEngine;
use crate::{Cuda, Element, Index, Item, Result, View, ViewMut};

/// Kernels move words of each power of two up to this size.
const WIDEST_WORD: usize = VECTOR_BYTES as usize;

/// The logarithm of the widest word that divides `bits`, which are sizes and addresses ored.
fn word_log(bits: u64) -> usize {
    (bits | WIDEST_WORD as u64).trailing_zeros() as usize
}

/// Every glue kernel. A device loads them with its first handle, so a call has none to look up.
pub struct Kernels {
    fill: Kernel,
    fill_vectors: Kernel,
    /// For items of 4 and of 8 bytes.
    iota: [Kernel; 2],
    copy: Kernel,
    random: Kernel,
    gather: ReorderKernels,
    scatter: ReorderKernels,
    short_ramp: Kernel,
    /// By the logarithm of the word's size.
    short_copy: Vec<Kernel>,
}

impl Kernels {
    pub fn load(gpu: &Cuda) -> Result<Self> {
        // The kernels use nothing that the tuned path adds, so one build serves every handle.
        let gpu = gpu.portable();
        let load = |name: &str| Kernel::load(&gpu, &modules::GLUE, name);
        let by_word = |name: &str| -> Result<_> {
            (0..=WIDEST_WORD.ilog2()).map(|log| load(&format!("{name}_{}", 1 << log))).collect()
        };
        let reorder = |name| -> Result<_> {
            let of_size = |size| by_word(&format!("{size}{name}"));
            let (general, short, shortest) =
                (of_size("")?, of_size("short_")?, of_size("shortest_")?);
            Ok(ReorderKernels { general, short, shortest })
        };
        Ok(Self {
            fill: load("fill")?,
            fill_vectors: load("fill_vectors")?,
            iota: [load("iota_4")?, load("iota_8")?],
            copy: load("copy")?,
            random: load("random_numbers")?,
            gather: reorder("gather")?,
            scatter: reorder("scatter")?,
            short_ramp: load("short_ramp")?,
            short_copy: by_word("short_copy")?,
        })
    }
}

impl GlueEngine for Cuda {
    fn run_fill<T: Item>(
        &self,
        len: Length<Self>,
        value: T,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        Target::new(len, output).fill(self, bytemuck::bytes_of(&value))
    }

    fn run_iota<I: Index>(
        &self,
        len: Length<Self>,
        start: I,
        output: ViewMut<Self, I>,
    ) -> Result<()> {
        Target::new(len, output).iota(self, start.into())
    }

    fn run_copy<T: Item>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        // SAFETY: the input is as long as the output.
        unsafe { Target::new(len, output).copy(self, input.address()) }
    }

    fn run_gather<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        table: View<Self, T>,
        indices: View<Self, I>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (items, table_len, table) = (output.address(), table.len(), table.address());
        let reorder =
            Reorder { len: len.into(), item_bytes: size_of::<T>(), items, table, table_len };
        reorder.run(self, &self.glue().gather, indices)
    }

    fn run_scatter<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        indices: View<Self, I>,
        table: ViewMut<Self, T>,
    ) -> Result<()> {
        let (items, table_len, table) = (input.address(), table.len(), table.address());
        let reorder =
            Reorder { len: len.into(), item_bytes: size_of::<T>(), items, table, table_len };
        reorder.run(self, &self.glue().scatter, indices)
    }

    fn run_random<T: Element>(
        &self,
        len: Length<Self>,
        seed: u64,
        counter: u128,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        Target::new(len, output).random(self, seed, counter, T::TYPE.encoding == Encoding::Float)
    }
}
