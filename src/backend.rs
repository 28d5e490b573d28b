//! The trait over which code is written once for every back end.

use bytemuck::NoUninit;

use crate::engine::{Device, Engines};
use crate::glue::GlueEngine;
use crate::{Input, Item, Output, Result};

/// Where plans run: the [`Cpu`](crate::Cpu), or a GPU with the `cuda` feature.
///
/// A value is a cheap handle. Work on one handle and its clones happens in the order of the calls.
pub trait Backend: Device + Engines<Self> + GlueEngine {
    /// Owned memory of this back end.
    type Buffer<T: NoUninit + Send + Sync>: Output<Self, Item = T> + Send + Sync;

    /// A new buffer that holds a copy of `items`.
    fn upload<T: NoUninit + Send + Sync>(&self, items: &[T]) -> Result<Self::Buffer<T>>;

    /// A new buffer of `len` items whose bytes are zero.
    fn zeros<T: Item>(&self, len: usize) -> Result<Self::Buffer<T>>;

    /// Copies `items` over `output`, which must be as long.
    fn write<T: NoUninit + Send + Sync>(
        &self,
        items: &[T],
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()>;

    /// [Waits](Self::wait), then copies `input` to the host, [`up_to`](Input::up_to) its count if it has one.
    fn download<T: Item>(&self, input: &(impl Input<Self, Item = T> + ?Sized)) -> Result<Vec<T>>;

    /// Waits for all earlier runs, and reports any bad offsets or indices that they met.
    fn wait(&self) -> Result<()>;
}
