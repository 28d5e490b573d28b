//! The constants and structs that Rust and the kernels share: a module for each `kernels/abi/*.cuh`.

use crate::Cuda;

#[allow(dead_code, reason = "some constants serve only to define others")]
#[allow(clippy::unnecessary_cast, reason = "an array's length is cast, whatever its form")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/abi.rs"));
}
pub use generated::*;

impl From<crate::engine::Length<'_, Cuda>> for common::Length {
    fn from(len: crate::engine::Length<Cuda>) -> Self {
        Self { most: len.most as u64, count: len.count.map_or(0, |count| count.address()) }
    }
}
