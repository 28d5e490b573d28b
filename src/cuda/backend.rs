//! The handle through which a GPU is used.

use std::sync::Arc;

use bytemuck::NoUninit;

use super::device::{Gpu, KernelPath, Limits};
use super::driver::*;
use super::fault::Fault;
use super::glue;
use super::memory::Buffer;
use super::scan::Spares;
use super::snippet::Code;
use super::stream::Stream;
use crate::check::same_length;
use crate::engine::Device;
use crate::op::BuiltIn;
use crate::{Backend, Error, Input, Item, Output, Result, View};

/// The back end that runs on one stream of an NVIDIA GPU, in the device's primary context.
///
/// It works from any thread. A call leaves the thread's context as it found it, except that a
/// thread with none keeps the primary one, so that cust's buffers can be made straight away.
#[derive(Clone)]
pub struct Cuda {
    queue: Arc<Queue>,
    path: KernelPath,
}

struct Queue {
    stream: Arc<Stream>,
    fault: Fault,
    spares: Spares,
}

impl Drop for Queue {
    fn drop(&mut self) {
        // If this fails, the word is only never used again.
        let _ = self.fault.release(&self.stream);
        // A capture can free only what it allocated.
        if !self.stream.runs_in_call_order() {
            std::mem::forget(std::mem::take(&mut self.spares));
        }
    }
}

impl Cuda {
    /// The back end on a new stream of the GPU numbered `device`.
    ///
    /// The stream is a blocking one, so a plain `copy_to` from cust sees the results of earlier runs.
    pub fn new(device: usize) -> Result<Self> {
        Self::on(Stream::new(Gpu::get(device)?)?)
    }

    pub(super) fn on(stream: Stream) -> Result<Self> {
        let (path, fault) = (stream.gpu.limits.path, Fault::new(stream.gpu)?);
        let queue = Queue { stream: Arc::new(stream), fault, spares: Spares::default() };
        let gpu = Self { queue: Arc::new(queue), path };
        if gpu.device().glue.get().is_none() {
            let kernels = glue::Kernels::load(&gpu)?;
            gpu.device().glue.get_or_init(|| kernels);
        }
        Ok(gpu)
    }

    /// The same stream, with the kernels that run on every supported GPU in place of the tuned ones.
    #[must_use]
    pub fn portable(&self) -> Self {
        Self { path: KernelPath::Portable, ..self.clone() }
    }

    /// Which kernels this handle's plans use.
    pub fn kernel_path(&self) -> KernelPath {
        self.path
    }

    pub(super) fn stream(&self) -> &Arc<Stream> {
        &self.queue.stream
    }

    pub(super) fn spares(&self) -> &Spares {
        &self.queue.spares
    }

    pub(super) fn device(&self) -> &'static Gpu {
        self.queue.stream.gpu
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { path: self.path, ..self.device().limits }
    }

    pub(super) fn glue(&self) -> &'static glue::Kernels {
        self.device().glue.get().expect("making a handle loads them")
    }

    /// Where kernels store a `FAULT_` code for the next wait to report.
    pub(super) fn fault_address(&self) -> u64 {
        self.queue.fault.address()
    }

    /// Waits, then copies the first `len` items of `input`.
    fn read<T: Item>(&self, input: View<Self, T>, len: usize) -> Result<Vec<T>> {
        let mut items = vec![T::zeroed(); len];
        let bytes = size_of_val(&*items);
        if bytes > 0 {
            self.check_address("input", input.address() as usize)?;
            let _bound = self.device().bind()?;
            // SAFETY: both sides have `len` items, and a copy to pageable memory is done when it returns.
            unsafe {
                call!(cuMemcpyDtoHAsync_v2(
                    items.as_mut_ptr().cast(),
                    input.address(),
                    bytes,
                    self.raw_stream()
                ))?
            };
        }
        self.wait()?;
        Ok(items)
    }
}

impl std::fmt::Debug for Cuda {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Cuda")
            .field("device", &self.device().ordinal)
            .field("path", &self.path)
            .finish()
    }
}

impl Backend for Cuda {
    type Buffer<T: NoUninit + Send + Sync> = Buffer<T>;

    fn upload<T: NoUninit + Send + Sync>(&self, items: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::unfilled(self, items.len())?;
        self.write(items, &mut buffer)?;
        Ok(buffer)
    }

    fn zeros<T: Item>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::unfilled(self, len)?.zeroed()?;
        self.stream().synchronize()?;
        Ok(buffer)
    }

    fn write<T: NoUninit + Send + Sync>(
        &self,
        items: &[T],
        output: &mut (impl Output<Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let output = output.view_mut();
        same_length("output", items.len(), output.len())?;
        if size_of_val(items) == 0 {
            return Ok(());
        }
        self.check_address("output", output.address() as usize)?;
        let _bound = self.device().bind()?;
        // SAFETY: both sides have the same length, and `items` is borrowed until the wait below.
        unsafe {
            call!(cuMemcpyHtoDAsync_v2(
                output.address(),
                items.as_ptr().cast(),
                size_of_val(items),
                self.raw_stream()
            ))?
        };
        self.stream().synchronize()
    }

    fn download<T: Item>(&self, input: &(impl Input<Self, Item = T> + ?Sized)) -> Result<Vec<T>> {
        let input = input.view();
        let count = input
            .length()
            .count
            .map_or(Ok(u64::MAX), |count| self.read(count, 1).map(|count| count[0]))?;
        self.read(input, count.min(input.len() as u64) as usize)
    }

    fn wait(&self) -> Result<()> {
        self.stream().synchronize()?;
        self.queue.fault.take()
    }
}

impl Device for Cuda {
    type Code<Host: Clone + Send + Sync> = Code;
    type Slot<T: Item> = Buffer<T>;

    fn built_in<Host: Clone + Send + Sync>(_: Host, which: BuiltIn) -> Code {
        Code::BuiltIn(which)
    }

    fn slot<T: Item>(&self) -> Result<Buffer<T>> {
        Buffer::unfilled_slot(self)
    }

    fn check_address(&self, argument: &'static str, address: usize) -> Result<()> {
        if self.device().owns(address as u64)? {
            return Ok(());
        }
        Err(Error::ForeignBuffer { argument, device: self.device().ordinal })
    }
}
