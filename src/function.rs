//! Functions of your own, for filters and element-wise work.
//!
//! On the [`Cpu`] these are closures. On a GPU they are snippets of CUDA C++.

use crate::{Backend, Cpu};

/// A function from `T` to `U` that the back end `B` can run. A predicate is one to `bool`.
pub trait Unary<B: Backend, T, U>: Clone + Send + Sync + 'static {
    /// The form that the host calls.
    #[doc(hidden)]
    type Host: Fn(T) -> U + Clone + Send + Sync;

    /// The form that `B` runs.
    #[doc(hidden)]
    fn code(&self) -> B::Code<Self::Host>;
}

/// A function from `T` and `V` to `U` that the back end `B` can run.
pub trait Binary<B: Backend, T, V, U>: Clone + Send + Sync + 'static {
    /// The form that the host calls.
    #[doc(hidden)]
    type Host: Fn(T, V) -> U + Clone + Send + Sync;

    /// The form that `B` runs.
    #[doc(hidden)]
    fn code(&self) -> B::Code<Self::Host>;
}

impl<T, U, F: Fn(T) -> U + Clone + Send + Sync + 'static> Unary<Cpu, T, U> for F {
    type Host = F;
    fn code(&self) -> F {
        self.clone()
    }
}

impl<T, V, U, F: Fn(T, V) -> U + Clone + Send + Sync + 'static> Binary<Cpu, T, V, U> for F {
    type Host = F;
    fn code(&self) -> F {
        self.clone()
    }
}
