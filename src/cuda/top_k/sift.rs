//! Top-k of one sequence of keys of up to 32 bits, for a small k.
//!
//! It chooses groups as [`ByGroups`](super::groups::ByGroups) does, but far larger ones, and sorts only
//! those of their items that do not come after the kth group's least key: usually just over k.

use super::groups::{SMALLEST_GROUP, minima_launch};
use super::shortcut::Scratch;
use super::{load_kernel, threads};
use crate::cuda::abi::common::{Length, WARP};
use crate::cuda::abi::sort::{Items, Spans};
use crate::cuda::abi::top_k::*;
use crate::cuda::kernel::{Kernel, Launch};
use crate::cuda::memory::Memory;
use crate::cuda::sort::Sorter;
use crate::cuda::sort::request::{self, Ends, Format};
use crate::{Cuda, Result};

/// A warp reads a whole group, and this many warps keep the memory busy.
const ENOUGH_GROUPS: usize = 1 << 14;

pub struct BySifting {
    shape: Shape,
    find: Kernel,
    sift: Kernel,
    emit: Kernel,
}

#[derive(Clone, Copy)]
struct Shape {
    k: usize,
    key_bytes: usize,
}

impl Shape {
    /// If every item of the chosen groups passes, sorting this many still takes less scratch than a copy of the keys.
    fn most_listed(self, length: usize) -> usize {
        (length / 64 * self.key_bytes).max(length.min(1 << 17))
    }

    fn group(self, length: usize) -> usize {
        let largest = (length / ENOUGH_GROUPS).max(STRIP_ITEMS as usize);
        // With several times k groups, few items come before the kth group's least.
        let listed = self.most_listed(length).min(length / 4);
        1 << (listed / self.k).clamp(SMALLEST_GROUP, largest).ilog2()
    }

    /// At any length up to this one.
    fn most_groups(self, length: usize) -> usize {
        (3 * (64 / self.key_bytes * self.k).max(ENOUGH_GROUPS)).min(length.div_ceil(SMALLEST_GROUP))
    }

    fn suits(self, length: usize) -> bool {
        length <= u32::MAX as usize && self.k * self.group(length) <= self.most_listed(length)
    }
}

impl BySifting {
    /// `None` if k is too large for any length within the capacity.
    pub fn new(
        gpu: &Cuda,
        format: Format,
        k: usize,
        capacity: usize,
    ) -> Result<Option<(Self, Scratch)>> {
        let (shape, capacity) =
            (Shape { k, key_bytes: format.key_bytes }, capacity.min(u32::MAX as usize));
        if !shape.suits(capacity) {
            return Ok(None);
        }
        let (groups, listed) = (shape.most_groups(capacity), k * shape.group(capacity));
        // The minima, then the same sorted.
        let minima = Memory::scratch(gpu, 2 * groups * format.key_bytes)?;
        let chosen = Memory::scratch(gpu, 4 * groups)?;
        // The length of the list, then the list.
        let list = Memory::scratch(gpu, 8 * (1 + listed))?;
        let minima_sorter =
            Sorter::create(gpu, Format::unsigned(format.key_bytes, 4), false, groups)?;
        let list_sorter = Sorter::create(gpu, Format::unsigned(8, 0), false, listed)?;
        let method = Self {
            shape,
            find: load_kernel(gpu, "find_minima", format)?,
            sift: load_kernel(gpu, "sift_candidates", format)?,
            emit: load_kernel(gpu, "emit_sifted", format)?,
        };
        Ok(Some((
            method,
            Scratch { arrays: [minima, chosen, list], sorters: [minima_sorter, list_sorter] },
        )))
    }

    pub fn suits(&self, row: &Spans) -> bool {
        self.shape.suits(row.row_length as usize)
    }

    /// # Safety
    /// As for `Shortcut::run`, on one row, with the scratch that `new` gave.
    pub unsafe fn run(
        &self,
        gpu: &Cuda,
        scratch: &mut Scratch,
        items: Items,
        row: Spans,
    ) -> Result<()> {
        let Scratch { arrays: [minima, chosen, list], sorters: [minima_sorter, list_sorter] } =
            scratch;
        let (Shape { k, key_bytes }, length) = (self.shape, row.row_length as usize);
        let group = self.shape.group(length);
        let count = length.div_ceil(group);
        let groups = GroupArgs {
            items,
            rows: row,
            bits: minima.address(),
            chosen: chosen.address(),
            sifted: list.address(),
            groups: count as u32,
            group_shift: group.ilog2(),
            k: k as u32,
            ..GroupArgs::default()
        };
        let args = SiftArgs {
            groups,
            sorted_minima: groups.bits + (count * key_bytes) as u64,
            list: groups.sifted + 8,
        };
        let minima = Ends { from: groups.bits, to: args.sorted_minima };
        let numbers = Ends { from: Ends::POSITIONS, to: groups.chosen };
        let whole = |most: usize, count| request::spans(Length { most: most as u64, count }, None);
        let strips = k * group.div_ceil((SIFT_ITEMS * WARP) as usize);
        let following = |count| Launch { overlapped: true, ..threads(count) };
        // SAFETY: groups grow with the length, so the room made for the capacity is enough.
        unsafe {
            self.find.launch(gpu, minima_launch(&groups), &groups)?;
            minima_sorter.sort(gpu, minima, numbers, whole(count, 0))?;
            self.sift.launch(gpu, following(strips * WARP as usize), &args)?;
            list_sorter.sort(
                gpu,
                Ends::in_place(args.list),
                Ends::default(),
                whole(k * group, groups.sifted),
            )?;
            self.emit.launch(gpu, following(k), &args)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_for_a_capacity_is_room_for_every_shorter_length() {
        for (k, key_bytes) in
            [1, 3, 50, 1024, 70_001].into_iter().flat_map(|k| [(k, 1), (k, 2), (k, 4)])
        {
            let shape = Shape { k, key_bytes };
            let lengths = std::iter::successors(Some(4000), |length| Some(length + length / 50));
            let mut last_group = 0;
            for length in
                lengths.take_while(|length| *length < 1 << 32).filter(|length| shape.suits(*length))
            {
                let group = shape.group(length);
                assert!(group >= last_group, "{k} of {length}");
                assert!(
                    (k..=shape.most_groups(length)).contains(&length.div_ceil(group)),
                    "{k} of {length}"
                );
                last_group = group;
            }
            assert!(last_group > 0);
        }
    }
}
