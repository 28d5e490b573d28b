//! The back end that runs on an NVIDIA GPU.

mod abi;
mod backend;
mod device;
mod driver;
mod engines;
mod fault;
mod glue;
mod graph;
mod interop;
mod kernel;
mod map;
mod memory;
mod scan;
mod snippet;
mod sort;
mod stream;
mod top_k;

pub use backend::Cuda;
#[cfg(feature = "cudarc")]
pub use cudarc;
pub use cust;
pub use device::KernelPath;
pub use graph::Graph;
#[cfg(feature = "cudarc")]
pub use interop::cudarc::{Cudarc, Tracked};
pub use memory::Buffer;
pub use snippet::{Associative, CppType, Snippet};
