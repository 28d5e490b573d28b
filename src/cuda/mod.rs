//! The back end that runs on an NVIDIA GPU.

mod abi;
mod backend;
mod device;
mod driver;
mod engines;
mod glue;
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
pub use cust;
pub use device::KernelPath;
pub use memory::Buffer;
pub use snippet::{Associative, CppType, Snippet};
