//! Data-parallel primitives for CUDA GPUs and CPUs: scan, reduce, compaction and sort.
//!
//! A [`Config`] says what to compute. A [`Plan`] holds what a [`Backend`] needs to compute it for
//! any length up to a capacity, and runs it as often as you like.
//!
//! ```
//! use parprim::{Config, Cpu, Plan, op::Add};
//!
//! let cpu = Cpu::new(); // or `Cuda::new(0)?`, with device buffers
//! let mut scan = Plan::new(&cpu, Config::scan(Add).exclusive(), 1000)?;
//! let mut sums = [0; 4];
//! scan.run(&[3, 1, 7, 0], &mut sums)?;
//! assert_eq!(sums, [0, 3, 4, 11]);
//! # Ok::<(), parprim::Error>(())
//! ```

mod backend;
mod check;
mod config;
mod cpu;
#[cfg(feature = "cuda")]
pub mod cuda;
mod element;
mod engine;
mod error;
mod flags;
mod function;
mod glue;
#[path = "../gold/mod.rs"]
pub mod gold;
mod one_off;
pub mod op;
mod plan;
pub mod primitive;
mod segments;
mod value;
mod view;

pub use backend::Backend;
pub use config::{Config, Segmented, Whole};
pub use cpu::Cpu;
#[cfg(feature = "cuda")]
pub use cuda::Cuda;
pub use element::{Element, Index, Item, Key, WidensTo};
pub use error::{Error, Result};
pub use flags::{Flag, Flags};
pub use function::{Binary, Unary};
pub use glue::Glue;
pub use one_off::OneOff;
pub use plan::Plan;
pub use segments::{Offsets, Rows, Runs, Segments, Spans};
pub use value::{Count, Found, Value};
pub use view::{Input, Output, View, ViewMut};

/// The traits whose methods most programs call, with [`Config`] and [`Plan`].
pub mod prelude {
    pub use crate::{Backend, Config, Glue, Input, OneOff, Output, Plan};
}
