//! Running on the streams and memory of other CUDA libraries.

#[cfg(feature = "cudarc")]
pub mod cudarc;
mod cust;
mod raw;
