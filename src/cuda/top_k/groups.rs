//! Top-k for a small k, with one pass over the keys.
//!
//! A row is cut into groups. Its first k items lie within the k groups whose least keys come first,
//! since any other item has those k keys before it. So two small sorts find them, whatever the keys.

use super::shortcut::Scratch;
use super::{load_kernel, threads};
use crate::cuda::abi::common::{Length, WARP};
use crate::cuda::abi::sort::{Items, Spans};
use crate::cuda::abi::top_k::*;
use crate::cuda::kernel::{Kernel, Launch};
use crate::cuda::memory::Memory;
use crate::cuda::sort::Sorter;
use crate::cuda::sort::request::{self, Ends, Format};
use crate::{Cuda, Result, Rows};

pub const SMALLEST_GROUP: usize = WARP as usize;

pub struct ByGroups {
    k: usize,
    /// The most minima, or candidates, of all the rows together.
    room: usize,
    minima: Kernel,
    gather: Kernel,
    emit: Kernel,
}

/// The log of the size of group that leaves about as many minima as candidates.
fn group_shift(length: usize, k: usize) -> u32 {
    (length / k).max(SMALLEST_GROUP * SMALLEST_GROUP).ilog2().div_ceil(2)
}

/// A warp for each strip of each row.
pub fn minima_launch(args: &GroupArgs) -> Launch {
    let strips = args.rows.row_length.div_ceil(STRIP_ITEMS.max(1 << args.group_shift).into());
    threads((args.rows.segments * strips) as usize * WARP as usize)
}

impl ByGroups {
    /// `None` if k is too large for any row within the capacity.
    pub fn new(
        gpu: &Cuda,
        format: Format,
        k: usize,
        segmented: bool,
        capacity: usize,
    ) -> Result<Option<(Self, Scratch)>> {
        let block = Sorter::block_capacity(gpu);
        // Scratch stays below one copy of the keys: each item of `room` takes two keys and two positions.
        let allowed = (capacity / 16).max(capacity.min(1 << 18)).min(u32::MAX as usize);
        let room =
            if segmented { allowed } else { allowed.min(2 * (k << group_shift(capacity, k))) };
        if k * SMALLEST_GROUP > room.min(capacity / 2) {
            return Ok(None);
        }
        let most_chosen = if segmented { room / SMALLEST_GROUP } else { k };
        let bits = Memory::scratch(gpu, room * format.key_bytes)?;
        let positions = Memory::scratch(gpu, room * 4)?;
        let chosen = Memory::scratch(gpu, most_chosen * 4)?;
        let bit_sorter =
            Sorter::create(gpu, Format::unsigned(format.key_bytes, 4), segmented, room)?;
        let group_sorter =
            Sorter::create(gpu, Format::unsigned(4, 0), false, if k > block { k } else { 0 })?;
        let method = Self {
            k,
            room,
            minima: load_kernel(gpu, "find_minima", format)?,
            gather: load_kernel(gpu, "gather_candidates", format)?,
            emit: load_kernel(gpu, "emit_winners", format)?,
        };
        Ok(Some((
            method,
            Scratch { arrays: [bits, positions, chosen], sorters: [bit_sorter, group_sorter] },
        )))
    }

    /// Whether the groups leave out at least half of each row, and fit the scratch.
    pub fn suits(&self, rows: &Spans) -> bool {
        let length = rows.row_length as usize;
        let shift = group_shift(length, self.k);
        let (groups, candidates) = (length.div_ceil(1 << shift), self.k << shift);
        candidates <= length / 2 && groups.max(candidates) * rows.segments as usize <= self.room
    }

    /// # Safety
    /// As for `Shortcut::run`, with the scratch that `new` gave.
    pub unsafe fn run(
        &self,
        gpu: &Cuda,
        scratch: &mut Scratch,
        items: Items,
        rows: Spans,
    ) -> Result<()> {
        let Scratch { arrays: [bits, positions, chosen], sorters: [bit_sorter, group_sorter] } =
            scratch;
        let (k, row_count, length) = (self.k, rows.segments as usize, rows.row_length as usize);
        let shift = group_shift(length, k);
        let (groups, candidates) = (length.div_ceil(1 << shift), k << shift);
        let args = GroupArgs {
            items,
            rows,
            bits: bits.address(),
            chosen: chosen.address(),
            winners: positions.address(),
            winners_pitch: candidates as u32,
            groups: groups as u32,
            group_shift: shift,
            k: k as u32,
            sifted: 0,
        };
        let following = |count| Launch { overlapped: true, ..threads(row_count * count) };
        let rows_of = |length, pitch| {
            request::rows(
                Length { most: (row_count * pitch) as u64, count: 0 },
                Rows { length, pitch },
            )
        };
        let (bits, positions) =
            (Ends::in_place(args.bits), Ends { from: Ends::POSITIONS, to: args.winners });
        // Sorting the chosen groups' numbers also closes the gaps between rows.
        let chosen = Ends { from: args.winners, to: args.chosen };
        let first_k = Spans {
            keep: if row_count > 1 { k as u32 } else { 0 },
            ..rows_of(k, if row_count > 1 { groups } else { k })
        };
        // SAFETY: `suits` found room for these rows, and k fits a block unless there is one row.
        unsafe {
            self.minima.launch(gpu, minima_launch(&args), &args)?;
            bit_sorter.sort(gpu, bits, positions, rows_of(groups, groups))?;
            group_sorter.sort(gpu, chosen, Ends::default(), first_k)?;
            self.gather.launch(gpu, following(candidates), &args)?;
            bit_sorter.sort(gpu, bits, positions, rows_of(candidates, candidates))?;
            self.emit.launch(gpu, following(k), &args)
        }
    }
}
