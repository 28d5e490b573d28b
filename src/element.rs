//! The types that primitives work on.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use bytemuck::Pod;

/// Any plain data: what can be compacted, or carried as the values of a sort.
///
/// Derive [`bytemuck::Pod`] to use a type of your own.
pub trait Item: Pod + Send + Sync {}
impl<T: Pod + Send + Sync> Item for T {}

/// How the bits of a number are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
}

/// A number type, as a value: what a back end picks kernels by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumberType {
    pub encoding: Encoding,
    pub bytes: usize,
}

/// An unsigned integer, seen as the bits of a key.
pub trait Word:
    Item
    + Ord
    + Debug
    + Into<u64>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    /// The low bits of `value`.
    fn truncate(value: u64) -> Self;

    /// The difference, which wraps.
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self::truncate(self.into().wrapping_sub(other.into()))
    }
}

/// Keeps the number traits closed, and holds what only the back ends need of them.
pub trait Number: Item {
    /// The unsigned integer of the same width.
    type Bits: Word;
    const TYPE: NumberType;

    /// Bits whose unsigned order is this type's order, which for floats is that of `total_cmp`.
    #[inline(always)]
    fn ordered_bits(self) -> Self::Bits {
        let bits: Self::Bits = bytemuck::cast(self);
        let sign = Self::Bits::truncate(1) << (Self::Bits::BITS - 1);
        match Self::TYPE.encoding {
            Encoding::Unsigned => bits,
            Encoding::Float if bits >= sign => !bits,
            Encoding::Signed | Encoding::Float => bits ^ sign,
        }
    }
}

/// What can be sorted: every [`Element`], and `f16` and `bf16` with the `half` feature.
pub trait Key: Number + Debug {}

/// What the built-in operators combine: the integers of 8 to 64 bits, `f32` and `f64`.
pub trait Element: Key + PartialOrd {}

/// What holds an index, an offset or a length: `u32` or `u64`.
pub trait Index: Element + Word {}
impl Index for u32 {}
impl Index for u64 {}

/// An integer type that [`widen`](crate::Config::widen) can sum into the wider type `U`.
pub trait WidensTo<U: Element>: Element + Into<U> {}

macro_rules! keys {
    ($($key:ty: $encoding:ident $bits:ty),*) => {$(
        impl Number for $key {
            type Bits = $bits;
            const TYPE: NumberType =
                NumberType { encoding: Encoding::$encoding, bytes: size_of::<$key>() };
        }
        impl Key for $key {}
    )*};
}

macro_rules! elements {
    ($($unsigned:ty, $signed:ty $(, $float:ty)?;)*) => {$(
        keys!($unsigned: Unsigned $unsigned, $signed: Signed $unsigned $(, $float: Float $unsigned)?);
        impl Element for $unsigned {}
        impl Element for $signed {}
        $(impl Element for $float {})?
        impl Word for $unsigned {
            const BITS: u32 = <$unsigned>::BITS;
            #[inline(always)]
            fn truncate(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}

macro_rules! widenings {
    ($($narrow:ty => $($wide:ty),*;)*) => {$($(impl WidensTo<$wide> for $narrow {})*)*};
}

elements! {
    u8, i8;
    u16, i16;
    u32, i32, f32;
    u64, i64, f64;
}

#[cfg(feature = "half")]
keys!(half::f16: Float u16, half::bf16: Float u16);

widenings! {
    u8 => u32, i32, u64, i64;
    u16 => u32, i32, u64, i64;
    u32 => u64, i64;
    i8 => i32, i64;
    i16 => i32, i64;
    i32 => i64;
}
