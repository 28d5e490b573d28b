//! The cases, their inputs and their checks: all that criterion and the table share.
//!
//! A build times one back end: the GPU with the `cuda` feature, and the CPU without it.

#[macro_use]
pub mod types;

pub mod bench;
pub mod buffers;
pub mod case;
pub mod contender;
pub mod distribution;
pub mod elementwise;
pub mod list;
pub mod orders;
pub mod ours;
pub mod plain;
pub mod plain_sort;
#[cfg_attr(feature = "cuda", path = "gpu/mod.rs")]
#[cfg_attr(not(feature = "cuda"), path = "cpu/mod.rs")]
pub mod rig;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
