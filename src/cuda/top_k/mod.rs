//! Top-k. docs/sort.md explains the method.

mod groups;
mod select;
mod shortcut;
mod sift;

use select::BySelection;
use shortcut::Shortcut;

use super::abi::sort::Spans;
use super::abi::top_k::TOP_THREADS;
use super::kernel::{Kernel, Launch, modules};
use super::memory::could_fit;
use super::sort::Sorter;
use super::sort::request::{self, Ends, Format};
use crate::engine::{Engine, Length};
use crate::primitive::top_k::TopKArgs;
use crate::primitive::{Payload, TopK};
use crate::{Cuda, Key, Result, Rows};

/// The length of the rows is known only in a run, so this is ready for every method.
pub struct Selector {
    format: Format,
    k: usize,
    /// Sorts short rows, or what selection leaves of long ones.
    sorter: Sorter,
    shortcut: Option<Shortcut>,
    selection: Option<BySelection>,
}

impl Selector {
    fn create(
        gpu: &Cuda,
        format: Format,
        k: usize,
        segmented: bool,
        capacity: usize,
    ) -> Result<Self> {
        // The methods cap their scratch, and would take most of the device before they failed.
        could_fit(capacity.saturating_mul(format.key_bytes))?;
        let block = Sorter::block_capacity(gpu);
        let long_rows = capacity > block && (1..=capacity).contains(&k);
        let selected = if k <= block || !long_rows {
            0
        } else if segmented {
            capacity
        } else {
            k
        };
        // Sorting all the rows' outputs takes the whole allowance of scratch.
        let shortcut = match long_rows && selected < capacity {
            true => Shortcut::new(gpu, format, k, segmented, capacity)?,
            false => None,
        };
        let most_rows = if segmented { capacity / block + 1 } else { 1 };
        Ok(Self {
            format,
            k,
            sorter: Sorter::create(gpu, format, segmented && selected > 0, selected)?,
            shortcut,
            selection: long_rows
                .then(|| BySelection::new(gpu, format, k, most_rows))
                .transpose()?,
        })
    }

    /// # Safety
    /// The inputs must hold `rows`, within the capacity, and the outputs k items for each.
    unsafe fn select(&mut self, gpu: &Cuda, keys: Ends, values: Ends, rows: Spans) -> Result<()> {
        if self.k == 0 || rows.segments == 0 {
            return Ok(());
        }
        let items = self.format.items(keys, values);
        let kept = Spans { keep: self.k as u32, ..rows };
        let long = !self.sorter.can_keep(&kept);
        // SAFETY: the caller's promise.
        unsafe {
            match (&mut self.shortcut, &mut self.selection) {
                (Some(shortcut), _) if long && shortcut.suits(&rows) => {
                    shortcut.run(gpu, items, rows)
                }
                (_, Some(selection)) if long => {
                    let selected =
                        request::rows(selection.run(gpu, items, rows)?, Rows::packed(self.k));
                    self.sorter.sort(
                        gpu,
                        Ends::in_place(keys.to),
                        Ends::in_place(values.to),
                        selected,
                    )
                }
                _ => self.sorter.sort(gpu, keys, values, kept),
            }
        }
    }
}

impl<K: Key, P: Payload> Engine<Cuda, TopK<K, P>> for Selector {
    fn new(gpu: &Cuda, job: &TopK<K, P>, segmented: bool, capacity: usize) -> Result<Self> {
        Self::create(gpu, Format::of(&job.sort), job.k, segmented, capacity)
    }

    fn scratch_bytes(&self) -> usize {
        self.sorter.bytes()
            + self.shortcut.as_ref().map_or(0, Shortcut::bytes)
            + self.selection.as_ref().map_or(0, BySelection::bytes)
    }

    fn soil(&mut self, _: &Cuda) -> Result<()> {
        self.shortcut.iter_mut().try_for_each(Shortcut::fill_with_junk)?;
        self.selection.iter_mut().try_for_each(BySelection::fill_with_junk)?;
        self.sorter.fill_with_junk()
    }

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &TopK<K, P>,
        len: Length<Cuda>,
        args: TopKArgs<Cuda, K, P::Value>,
    ) -> Result<()> {
        let keys = Ends { from: args.keys.address(), to: args.top_keys.address() };
        let values = Ends {
            from: args.values.map_or(Ends::POSITIONS, |values| values.address()),
            to: args.top_values.map_or(0, |values| values.address()),
        };
        let rows = request::spans(len.into(), args.rows.map(Into::into));
        // SAFETY: the arguments were checked against each other, k and the capacity.
        unsafe { self.select(gpu, keys, values, rows) }
    }
}

fn load_kernel(gpu: &Cuda, name: &str, format: Format) -> Result<Kernel> {
    Kernel::load(gpu, &modules::TOP_K, &format!("{name}_{}", 8 * format.key_bytes))
}

fn blocks(count: usize) -> Launch {
    Launch { blocks: count as u32, threads: TOP_THREADS, ..Launch::default() }
}

fn threads(count: usize) -> Launch {
    blocks(count.div_ceil(TOP_THREADS as usize))
}
