//! Users' own functions, as CUDA C++.

mod nvrtc;
mod source;
mod types;

use std::convert::Infallible;

pub use source::Source;
pub use types::CppType;

use crate::op::{BuiltIn, Operator};
use crate::{Binary, Cuda, Item, Unary};

/// An operator or function in the form that a GPU runs.
#[derive(Clone, Debug)]
pub enum Code {
    BuiltIn(BuiltIn),
    Snippet(Source),
}

impl Code {
    /// The source of a [`Unary`] or [`Binary`] function.
    pub fn function(&self) -> &Source {
        match self {
            Self::Snippet(source) => source,
            Self::BuiltIn(_) => unreachable!("only operators are built in"),
        }
    }
}

/// An operator, predicate or function of your own for a GPU: the body of a CUDA C++ function.
///
/// NVRTC compiles it into the library's kernels when a plan is first made with it, and the result
/// is kept for the life of the process. If it does not compile, [`Plan::new`](crate::Plan::new)
/// returns [`Error::Compile`](crate::Error::Compile) with the compiler's log.
///
/// The body may use CUDA's maths functions and Rust's names for the number types, but includes no
/// headers. Each type in its signature must be a [`CppType`].
///
/// ```
/// use parprim::{Cuda, cuda::Snippet, prelude::*};
///
/// // SAFETY: the body only computes with its arguments.
/// let last_non_zero = unsafe { Snippet::operator(0, "return right != 0 ? right : left;") };
///
/// let gpu = Cuda::new(0)?;
/// let mut filled = gpu.zeros(5)?;
/// gpu.scan(last_non_zero, &gpu.upload(&[0, 4, 0, 9, 0])?, &mut filled)?;
/// assert_eq!(gpu.download(&filled)?, [0, 4, 4, 9, 9]);
/// # Ok::<(), parprim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snippet<Signature> {
    source: Source,
    /// Just for an operator, whose identity it holds.
    signature: Option<Signature>,
}

/// The signature of a [`Snippet::operator`] on `T`.
#[derive(Clone, Debug)]
pub struct Associative<T> {
    identity: T,
}

impl<T: CppType + Item> Snippet<Associative<T>> {
    /// An operator for scans and reductions, with the arguments `left` and `right`.
    ///
    /// It must be associative, and need not be commutative: `left` has the lower index.
    ///
    /// # Safety
    /// The body, and the [`CppType::DEFINITION`]s that it brings in, are not checked. For any
    /// arguments, even ones that are not in the input, it must return, always the same value, with
    /// no undefined behaviour. It must not write to memory that is not its own, or synchronise
    /// with other threads.
    pub unsafe fn operator(identity: T, body: &str) -> Self {
        Self { source: Source::binary::<T, T, T>(body), signature: Some(Associative { identity }) }
    }
}

impl<T: CppType, U: CppType> Snippet<fn(T) -> U> {
    /// A function of the argument `item`, for a map, or with a `bool` result for a filter or search.
    ///
    /// # Safety
    /// As for [`Snippet::operator`].
    pub unsafe fn unary(body: &str) -> Self {
        Self { source: Source::unary::<T, U>(body), signature: None }
    }
}

impl<T: CppType, V: CppType, U: CppType> Snippet<fn(T, V) -> U> {
    /// A function of the arguments `left` and `right`, for a zip.
    ///
    /// # Safety
    /// As for [`Snippet::operator`].
    pub unsafe fn binary(body: &str) -> Self {
        Self { source: Source::binary::<T, V, U>(body), signature: None }
    }
}

impl<T: Item> Operator<Cuda, T> for Snippet<Associative<T>> {
    type Host = Infallible;
    fn neutral(&self) -> T {
        self.signature.as_ref().expect("an operator is made with its identity").identity
    }
    fn code(&self) -> Code {
        Code::Snippet(self.source.clone())
    }
}

impl<T: 'static, U: 'static> Unary<Cuda, T, U> for Snippet<fn(T) -> U> {
    type Host = fn(T) -> U;
    fn code(&self) -> Code {
        Code::Snippet(self.source.clone())
    }
}

impl<T: 'static, V: 'static, U: 'static> Binary<Cuda, T, V, U> for Snippet<fn(T, V) -> U> {
    type Host = fn(T, V) -> U;
    fn code(&self) -> Code {
        Code::Snippet(self.source.clone())
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/operators.md")]
struct ManualPage;
