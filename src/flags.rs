//! One yes or no for each item.

use crate::view::copy_borrows;
use crate::{Input, View};

/// A type that holds one flag: `u32`, `u8` or `bool`. Any value but zero is set.
pub trait Flag: Copy + 'static {
    #[doc(hidden)]
    fn flags<B>(view: View<'_, B, Self>) -> Flags<'_, B>;
}

impl Flag for u32 {
    fn flags<B>(view: View<'_, B, u32>) -> Flags<'_, B> {
        Flags(Format::U32(view))
    }
}

impl Flag for u8 {
    fn flags<B>(view: View<'_, B, u8>) -> Flags<'_, B> {
        Flags(Format::U8(view))
    }
}

impl Flag for bool {
    fn flags<B>(view: View<'_, B, bool>) -> Flags<'_, B> {
        u8::flags(view.cast())
    }
}

/// A flag for each item. A reference to a buffer of any [`Flag`] type converts to this.
pub struct Flags<'a, B>(pub(crate) Format<'a, B>);

pub enum Format<'a, B> {
    U32(View<'a, B, u32>),
    U8(View<'a, B, u8>),
    Bits { bytes: View<'a, B, u8>, offset: usize, len: usize },
}

copy_borrows!(Flags<B>, Format<B>);

impl<'a, B> Flags<'a, B> {
    /// `len` flags packed as in Arrow: least significant bit first, starting at bit `offset`.
    pub fn bits(bytes: &'a (impl Input<B, Item = u8> + ?Sized), offset: usize, len: usize) -> Self {
        Self(Format::Bits { bytes: bytes.view(), offset, len })
    }
}

impl<'a, B, M: Input<B, Item: Flag> + ?Sized> From<&'a M> for Flags<'a, B> {
    fn from(flags: &'a M) -> Self {
        Flag::flags(flags.view())
    }
}
