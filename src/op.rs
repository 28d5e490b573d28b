//! The operators of scans and reductions.
//!
//! Integers wrap. [`Min`] and [`Max`] of floats propagate NaN and put `-0.0` below `+0.0`.

use std::convert::Infallible;

use crate::element::{Number, NumberType};
use crate::{Backend, Cpu, Item};

/// An associative operator that the host can apply.
pub trait Combine<T>: Clone + Send + Sync + 'static {
    /// Which built-in operator this is, on which type.
    #[doc(hidden)]
    const BUILT_IN: Option<BuiltIn> = None;

    /// The value that leaves any other unchanged.
    fn identity(&self) -> T;

    /// Combines two values, of which `left` has the lower index.
    fn combine(&self, left: T, right: T) -> T;
}

/// An associative operator on `T` that the back end `B` can run.
pub trait Operator<B: Backend, T>: Clone + Send + Sync + 'static {
    /// The form that the host applies.
    #[doc(hidden)]
    type Host: Combine<T>;

    /// The value that leaves any other unchanged.
    #[doc(hidden)]
    fn neutral(&self) -> T;

    /// The form that `B` runs.
    #[doc(hidden)]
    fn code(&self) -> B::Code<Self::Host>;
}

/// The host form of an operator that has none.
impl<T> Combine<T> for Infallible {
    fn identity(&self) -> T {
        match *self {}
    }
    fn combine(&self, _: T, _: T) -> T {
        match *self {}
    }
}

/// A built-in operator on one type, as a value: what a back end picks kernels by.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuiltIn {
    pub kind: Kind,
    pub number: NumberType,
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind { $($name),* }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default)]
            pub struct $name;

            impl<B: Backend, T: Number> Operator<B, T> for $name
            where
                Self: Combine<T>,
            {
                type Host = Self;
                fn neutral(&self) -> T {
                    self.identity()
                }
                fn code(&self) -> B::Code<Self> {
                    B::built_in(*self, BuiltIn { kind: Kind::$name, number: T::TYPE })
                }
            }
        )*
    };
}

operators! {
    /// The sum.
    Add,
    /// The product.
    Mul,
    /// The least value. Its identity is the type's largest, `+inf` for floats.
    Min,
    /// The greatest value. Its identity is the type's smallest, `-inf` for floats.
    Max,
    /// Bitwise and, of integers.
    And,
    /// Bitwise or, of integers.
    Or,
    /// Bitwise exclusive or, of integers.
    Xor,
}

macro_rules! combine {
    ($type:ty: $($name:ident, $identity:expr, $combine:expr;)*) => {$(
        impl Combine<$type> for $name {
            const BUILT_IN: Option<BuiltIn> =
                Some(BuiltIn { kind: Kind::$name, number: <$type>::TYPE });
            #[inline(always)]
            fn identity(&self) -> $type {
                $identity
            }
            #[inline(always)]
            fn combine(&self, left: $type, right: $type) -> $type {
                $combine(left, right)
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {$(combine! { $type:
        Add, 0, <$type>::wrapping_add;
        Mul, 1, <$type>::wrapping_mul;
        Min, <$type>::MAX, Ord::min;
        Max, <$type>::MIN, Ord::max;
        And, !0, std::ops::BitAnd::bitand;
        Or, 0, std::ops::BitOr::bitor;
        Xor, 0, std::ops::BitXor::bitxor;
    })*};
}

macro_rules! floats {
    ($($type:ty),*) => {$(combine! { $type:
        Add, 0.0, std::ops::Add::add;
        Mul, 1.0, std::ops::Mul::mul;
        Min, <$type>::INFINITY, |a: $type, b: $type| {
            if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_le()) { a } else { b }
        };
        Max, <$type>::NEG_INFINITY, |a: $type, b: $type| {
            if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_ge()) { a } else { b }
        };
    })*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64);
floats!(f32, f64);

/// An operator of your own for the [`Cpu`]. It must be associative, and need not be commutative.
///
/// ```
/// use parprim::{Cpu, op::Closure, prelude::*};
///
/// let last_non_zero = Closure::new(0, |left, right| if right == 0 { left } else { right });
/// let mut filled = [0; 5];
/// Cpu::new().scan(last_non_zero, &[0, 4, 0, 9, 0], &mut filled)?;
/// assert_eq!(filled, [0, 4, 4, 9, 9]);
/// # Ok::<(), parprim::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Closure<T, F> {
    identity: T,
    combine: F,
}

impl<T, F: Fn(T, T) -> T> Closure<T, F> {
    /// An operator from its identity and a function of the left and right operands.
    pub fn new(identity: T, combine: F) -> Self {
        Self { identity, combine }
    }
}

impl<T: Item, F: Fn(T, T) -> T + Clone + Send + Sync + 'static> Combine<T> for Closure<T, F> {
    #[inline(always)]
    fn identity(&self) -> T {
        self.identity
    }
    #[inline(always)]
    fn combine(&self, left: T, right: T) -> T {
        (self.combine)(left, right)
    }
}

impl<T: Item, F: Fn(T, T) -> T + Clone + Send + Sync + 'static> Operator<Cpu, T> for Closure<T, F> {
    type Host = Self;
    fn neutral(&self) -> T {
        self.identity
    }
    fn code(&self) -> Self {
        self.clone()
    }
}
