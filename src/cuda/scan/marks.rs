//! Flags, keys, rows and offsets in the one form that the kernels take.

use crate::cuda::abi::scan::*;
use crate::flags::Format;
use crate::segments::OffsetFormat;
use crate::view::Words;
use crate::{Cuda, Flags, Rows, Segments, Spans, View};

impl Marks {
    fn stored<T>(source: u32, data: View<Cuda, T>) -> Self {
        Self { source, bits: 8 * size_of::<T>() as u32, data: data.address(), ..Self::default() }
    }

    pub(super) fn flags(flags: Flags<Cuda>) -> Self {
        match flags.0 {
            Format::U32(flags) => Self::stored(MARKS_FLAGS, flags),
            Format::U8(flags) => Self::stored(MARKS_FLAGS, flags),
            Format::Bits { bytes, offset, .. } => Self {
                bits: 1,
                data: bytes.address() + offset as u64 / 8,
                first_bit: (offset % 8) as u32,
                ..Self::stored(MARKS_FLAGS, bytes)
            },
        }
    }

    pub(super) fn keys<K>(keys: View<Cuda, K>) -> Self {
        Self::stored(MARKS_KEYS, keys)
    }

    /// The bits for each item that a tile copies to shared memory.
    pub(super) fn staged_bits(&self) -> u32 {
        if matches!(self.source, MARKS_FLAGS | MARKS_KEYS) { self.bits } else { 0 }
    }

    fn rows(rows: Rows, len: usize) -> Self {
        let pitch = rows.pitch.max(1);
        Self {
            source: MARKS_ROWS,
            comb: (0..32).step_by(pitch).map(|bit| 1 << bit).sum(),
            row_length: rows.length as u64,
            row_pitch: pitch as u64,
            row_count: rows.count(len) as u64,
            ..Self::default()
        }
    }

    fn offsets<I>(gpu: &Cuda, offsets: View<Cuda, I>) -> Self {
        let (offset_count, fault) = (offsets.len() as u64, gpu.fault_address());
        Self { offset_count, fault, ..Self::stored(MARKS_OFFSETS, offsets) }
    }

    /// The starts of the segments of `len` items, if there are segments.
    pub(super) fn segments(gpu: &Cuda, segments: Option<Segments<Cuda>>, len: usize) -> Self {
        match segments {
            None => Self { row_length: len as u64, ..Self::default() },
            Some(Segments::Flags(flags)) => Self::flags(flags),
            Some(Segments::Spans(Spans::Rows(rows))) => Self::rows(rows, len),
            Some(Segments::Spans(Spans::Offsets(offsets))) => match offsets.0 {
                OffsetFormat::U32(offsets) => Self::offsets(gpu, offsets),
                OffsetFormat::U64(offsets) => Self::offsets(gpu, offsets),
            },
            Some(Segments::Runs(runs)) => match runs.0 {
                Words::U8(keys) => Self::keys(keys),
                Words::U16(keys) => Self::keys(keys),
                Words::U32(keys) => Self::keys(keys),
                Words::U64(keys) => Self::keys(keys),
            },
        }
    }
}
