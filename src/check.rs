//! Checks the arguments of a run, the same way for every primitive and back end.
//!
//! Inlined, it leaves only a few comparisons in a call on the CPU.

use std::ops::Range;

use crate::engine::{Device, Length};
use crate::flags::Format;
use crate::segments::OffsetFormat;
use crate::view::{InOut, Words};
use crate::{Error, Flags, Index, Input, Result, Rows, Segments, Spans, View, ViewMut};

type Name = &'static str;

/// The most buffers that any run has, its count included.
const MOST_BUFFERS: usize = 8;

#[derive(Clone, Default)]
struct Region {
    name: Name,
    bytes: Range<usize>,
    written: bool,
}

/// A view of either kind.
pub trait Argument<B>: Input<B> {
    const WRITTEN: bool;
}

impl<B, T: Copy> Argument<B> for View<'_, B, T> {
    const WRITTEN: bool = false;
}

impl<B, T: Copy> Argument<B> for ViewMut<'_, B, T> {
    const WRITTEN: bool = true;
}

/// Takes a run's arguments one by one. The first must have an entry per item: it sets the length.
pub struct Check<'a, B> {
    backend: &'a B,
    capacity: usize,
    len: Option<usize>,
    count: Option<*const u64>,
    regions: [Region; MOST_BUFFERS],
    seen: usize,
}

impl<'a, B: Device> Check<'a, B> {
    #[inline(always)]
    pub fn new(backend: &'a B, capacity: usize) -> Self {
        Self { backend, capacity, len: None, count: None, regions: Default::default(), seen: 0 }
    }

    /// The number of items, before any count.
    pub fn len(&self) -> usize {
        self.len.unwrap_or(0)
    }

    /// The length of the run whose arguments these were.
    ///
    /// # Safety
    /// The result must not outlive those arguments.
    pub unsafe fn finish<'run>(self) -> Length<'run, B> {
        // SAFETY: the count is borrowed for as long as the view that carried it.
        let count = self.count.map(|count| unsafe { View::new(count, 1) });
        Length { most: self.len(), count }
    }

    /// A buffer with an entry per item.
    #[inline(always)]
    pub fn items(&mut self, name: Name, buffer: &impl Argument<B>) -> Result<()> {
        let view = buffer.view();
        self.per_item(name, view.len())?;
        if let Some(count) = view.count {
            match self.count.replace(count) {
                None if B::ONLY_BORROWS => {}
                None => self.place("count", count as usize..count as usize + 8, false)?,
                Some(other) if other == count => {}
                Some(_) => return Err(Error::MisplacedCount { argument: name }),
            }
        }
        self.memory(name, buffer)
    }

    /// A buffer that must have `expected` entries.
    #[inline(always)]
    pub fn sized(&mut self, name: Name, buffer: &impl Argument<B>, expected: usize) -> Result<()> {
        same_length(name, expected, buffer.view().len())?;
        self.table(name, buffer)
    }

    /// A buffer of any length.
    #[inline(always)]
    pub fn table(&mut self, name: Name, buffer: &impl Argument<B>) -> Result<()> {
        if buffer.view().count.is_some() {
            return Err(Error::MisplacedCount { argument: name });
        }
        self.memory(name, buffer)
    }

    #[inline(always)]
    pub fn in_out<T: Copy, U: Copy>(
        &mut self,
        names: [Name; 2],
        data: &InOut<B, T, U>,
    ) -> Result<()> {
        let Some(input) = &data.input else { return self.items(names[0], &data.output) };
        self.items(names[0], input)?;
        self.items(names[1], &data.output)
    }

    /// An output of type `I` that must be able to hold `largest`.
    pub fn fits<I: Index>(&self, argument: Name, largest: usize) -> Result<()> {
        if I::truncate(largest as u64).into() == largest as u64 {
            return Ok(());
        }
        Err(Error::IndexTooNarrow { argument, largest })
    }

    #[inline(always)]
    pub fn flags(&mut self, flags: &Flags<B>) -> Result<()> {
        match flags.0 {
            Format::U32(flags) => self.items("flags", &flags),
            Format::U8(flags) => self.items("flags", &flags),
            Format::Bits { bytes, offset, len } => {
                if offset.checked_add(len).is_none_or(|end| end.div_ceil(8) > bytes.len()) {
                    return Err(Error::BitFlags { offset, len, bytes: bytes.len() });
                }
                self.per_item("flags", len)?;
                self.table("flags", &bytes)
            }
        }
    }

    #[inline(always)]
    pub fn rows(&self, Rows { length, pitch }: Rows) -> Result<()> {
        let len = self.len();
        let whole = len.checked_rem(pitch).map_or(len == 0, |last| last == 0 || last >= length);
        if whole && pitch >= length { Ok(()) } else { Err(Error::Rows { length, pitch, len }) }
    }

    #[inline]
    pub fn spans(&mut self, spans: &Spans<B>) -> Result<()> {
        match spans {
            Spans::Rows(rows) => self.rows(*rows),
            Spans::Offsets(offsets) => {
                self.within_capacity("offsets", offsets.segments().ok_or(Error::BadOffsets)?)?;
                match &offsets.0 {
                    OffsetFormat::U32(offsets) => self.table("offsets", offsets),
                    OffsetFormat::U64(offsets) => self.table("offsets", offsets),
                }
            }
        }
    }

    #[inline]
    pub fn segments(&mut self, segments: &Segments<B>) -> Result<()> {
        match segments {
            Segments::Spans(spans) => self.spans(spans),
            Segments::Flags(flags) => self.flags(flags),
            Segments::Runs(runs) => match &runs.0 {
                Words::U8(keys) => self.items("keys", keys),
                Words::U16(keys) => self.items("keys", keys),
                Words::U32(keys) => self.items("keys", keys),
                Words::U64(keys) => self.items("keys", keys),
            },
        }
    }

    #[inline(always)]
    fn per_item(&mut self, name: Name, len: usize) -> Result<()> {
        same_length(name, *self.len.get_or_insert(len), len)?;
        self.within_capacity(name, len)
    }

    #[inline(always)]
    fn within_capacity(&self, argument: Name, needed: usize) -> Result<()> {
        if needed > self.capacity {
            return Err(Error::Capacity { argument, needed, capacity: self.capacity });
        }
        Ok(())
    }

    #[inline(always)]
    fn memory<A: Argument<B>>(&mut self, name: Name, buffer: &A) -> Result<()> {
        if B::ONLY_BORROWS {
            return Ok(());
        }
        let view = buffer.view();
        let start = view.pointer as usize;
        self.place(name, start..start + view.len() * size_of::<A::Item>(), A::WRITTEN)
    }

    fn place(&mut self, name: Name, bytes: Range<usize>, written: bool) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.backend.check_address(name, bytes.start)?;
        for other in &self.regions[..self.seen] {
            if (written || other.written)
                && bytes.start < other.bytes.end
                && other.bytes.start < bytes.end
            {
                let (output, other) = if written { (name, other.name) } else { (other.name, name) };
                return Err(Error::Overlap { output, other });
            }
        }
        self.regions[self.seen] = Region { name, bytes, written };
        self.seen += 1;
        Ok(())
    }
}

#[inline(always)]
pub fn same_length(argument: Name, expected: usize, actual: usize) -> Result<()> {
    if actual == expected { Ok(()) } else { Err(Error::Length { argument, expected, actual }) }
}
