//! The ways to cut items into segments.

use crate::view::{Words, copy_borrows};
use crate::{Flag, Flags, Index, Input, Key, View};

/// Segments of one length at a fixed distance. The padding between them is left alone.
///
/// The buffer's length gives the number of rows. It may end anywhere in the last row's padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// The number of items in a row.
    pub length: usize,
    /// The distance from the start of one row to the start of the next, in items.
    pub pitch: usize,
}

impl Rows {
    /// Rows with no padding.
    pub fn packed(length: usize) -> Self {
        Self { length, pitch: length }
    }

    /// How many rows start within `len` items.
    pub(crate) fn count(self, len: usize) -> usize {
        len.div_ceil(self.pitch.max(1))
    }
}

/// Segments in the form of CSR and Arrow: segment `i` is items `offsets[i]..offsets[i + 1]`.
///
/// Segments may be empty, and items outside all of them are left alone.
pub struct Offsets<'a, B>(pub(crate) OffsetFormat<'a, B>);

pub enum OffsetFormat<'a, B> {
    U32(View<'a, B, u32>),
    U64(View<'a, B, u64>),
}

impl<'a, B> Offsets<'a, B> {
    /// Offsets of type `u32` or `u64`: one more than there are segments, never decreasing.
    pub fn new<I: Index>(offsets: &'a (impl Input<B, Item = I> + ?Sized)) -> Self {
        // SAFETY: `I` is the unsigned integer of its size.
        Self(unsafe {
            match size_of::<I>() {
                4 => OffsetFormat::U32(offsets.view().retype()),
                _ => OffsetFormat::U64(offsets.view().retype()),
            }
        })
    }

    /// The number of segments, or `None` if there are no offsets at all.
    pub(crate) fn segments(&self) -> Option<usize> {
        match self.0 {
            OffsetFormat::U32(offsets) => offsets.len().checked_sub(1),
            OffsetFormat::U64(offsets) => offsets.len().checked_sub(1),
        }
    }
}

/// Segments as runs of adjacent keys that have the same bits.
pub struct Runs<'a, B>(pub(crate) Words<'a, B>);

impl<'a, B> Runs<'a, B> {
    /// The runs of `keys`, which has a key for each item.
    pub fn new<K: Key>(keys: &'a (impl Input<B, Item = K> + ?Sized)) -> Self {
        Self(Words::of(keys.view()))
    }
}

/// Segments whose number the host knows: what a segmented sort takes.
pub enum Spans<'a, B> {
    /// See [`Rows`].
    Rows(Rows),
    /// See [`Offsets`].
    Offsets(Offsets<'a, B>),
}

impl<B> Spans<'_, B> {
    /// The number of segments that `len` items are cut into.
    pub(crate) fn count(&self, len: usize) -> usize {
        match self {
            Self::Rows(rows) => rows.count(len),
            Self::Offsets(offsets) => offsets.segments().unwrap_or(0),
        }
    }
}

/// Segments in any form. [`Rows`], [`Offsets`], [`Runs`], [`Flags`] and a reference to a buffer of
/// flags all convert to this.
pub enum Segments<'a, B> {
    /// Rows or offsets.
    Spans(Spans<'a, B>),
    /// A set flag marks the lowest index of a segment, in both directions. The first flag does not matter.
    Flags(Flags<'a, B>),
    /// See [`Runs`].
    Runs(Runs<'a, B>),
}

impl<B> Segments<'_, B> {
    /// The most segments that `len` items can be cut into.
    pub(crate) fn most(&self, len: usize) -> usize {
        match self {
            Self::Spans(spans) => spans.count(len),
            Self::Flags(_) | Self::Runs(_) => len,
        }
    }
}

copy_borrows!(Offsets<B>, OffsetFormat<B>, Runs<B>, Spans<B>, Segments<B>);

macro_rules! conversions {
    ($($from:ty => $to:ident by $convert:expr;)*) => {$(
        impl<'a, B> From<$from> for $to<'a, B> {
            fn from(from: $from) -> Self {
                $convert(from.into())
            }
        }
    )*};
}

conversions! {
    Rows => Spans by Self::Rows;
    Offsets<'a, B> => Spans by Self::Offsets;
    Rows => Segments by Self::Spans;
    Offsets<'a, B> => Segments by Self::Spans;
    Spans<'a, B> => Segments by Self::Spans;
    Flags<'a, B> => Segments by Self::Flags;
    Runs<'a, B> => Segments by Self::Runs;
}

impl<'a, B, M: Input<B, Item: Flag> + ?Sized> From<&'a M> for Segments<'a, B> {
    fn from(flags: &'a M) -> Self {
        Self::Flags(flags.into())
    }
}
