//! Running on the streams and memory of other CUDA libraries.

#[cfg(feature = "cudarc")]
pub mod cudarc;
mod cust;
mod raw;

#[cfg(all(doctest, feature = "cudarc"))]
#[doc = include_str!("../../../docs/interop.md")]
struct ManualPage;
