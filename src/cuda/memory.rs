//! Device memory that we own: scratch, and buffers.

use std::marker::PhantomData;
use std::sync::Arc;

use super::driver::*;
use super::stream::Stream;
use crate::{Cuda, Error, Input, Output, Result, View, ViewMut};

/// Refuses a size that no GPU comes near. Sizes saturate, and the driver would round one up past zero.
pub fn could_fit(bytes: usize) -> Result<()> {
    if bytes > usize::MAX >> 8 { Err(Error::OutOfMemory { bytes }) } else { Ok(()) }
}

/// Bytes on a device, aligned to 256, with no particular contents at first.
pub struct Memory {
    stream: Arc<Stream>,
    address: u64,
    bytes: usize,
    pooled: bool,
}

impl Memory {
    /// Memory for `gpu`'s own stream. Taking it and freeing it are ordered on that stream, and do not wait.
    pub fn scratch(gpu: &Cuda, bytes: usize) -> Result<Self> {
        Self::new(gpu, bytes, gpu.device().pool)
    }

    fn new(gpu: &Cuda, bytes: usize, pool: Option<Handle>) -> Result<Self> {
        could_fit(bytes)?;
        let _bound = gpu.device().bind()?;
        let mut address = 0;
        // SAFETY: the out-parameter is valid, and the pool and stream are alive.
        let result = unsafe {
            match pool {
                _ if bytes == 0 => Ok(()),
                Some(pool) => {
                    call!(cuMemAllocFromPoolAsync(&mut address, bytes, pool, gpu.raw_stream()))
                }
                None => call!(cuMemAlloc_v2(&mut address, bytes)),
            }
        };
        result.map_err(|error| allocation_error(error, bytes))?;
        Ok(Self { stream: gpu.stream().clone(), address, bytes, pooled: pool.is_some() })
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Moves the bytes out, and leaves none.
    pub fn take(&mut self) -> Self {
        Self { stream: self.stream.clone(), bytes: std::mem::take(&mut self.bytes), ..*self }
    }

    pub fn zeroed(mut self) -> Result<Self> {
        self.set(0..self.bytes, 0)?;
        Ok(self)
    }

    /// Sets the bytes in `range`, in stream order.
    pub fn set(&mut self, range: std::ops::Range<usize>, byte: u8) -> Result<()> {
        assert!(range.end <= self.bytes);
        if range.is_empty() {
            return Ok(());
        }
        let _bound = self.stream.gpu.bind()?;
        // SAFETY: the range is within this memory.
        unsafe {
            call!(cuMemsetD8Async(
                self.address + range.start as u64,
                byte,
                range.len(),
                self.stream.raw()
            ))
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let (1.., Ok(_bound)) = (self.bytes, self.stream.gpu.bind()) {
            // SAFETY: the memory is ours. A pooled free comes after the stream's work, and the other waits for the device.
            unsafe {
                if self.pooled {
                    cuMemFreeAsync(self.address, self.stream.raw())
                } else {
                    cuMemFree_v2(self.address)
                }
            };
        }
    }
}

/// Items on a GPU, from [`Backend::upload`](crate::Backend::upload) or [`Backend::zeros`](crate::Backend::zeros).
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    item: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// A buffer that any stream may use. The caller fills it before anything reads it.
    pub(super) fn unfilled(gpu: &Cuda, len: usize) -> Result<Self> {
        Ok(Self {
            memory: Memory::new(gpu, len.saturating_mul(size_of::<T>()), None)?,
            len,
            item: PhantomData,
        })
    }

    /// One item of scratch, for a run to write.
    pub(super) fn unfilled_slot(gpu: &Cuda) -> Result<Self> {
        Ok(Self { memory: Memory::scratch(gpu, size_of::<T>())?, len: 1, item: PhantomData })
    }

    pub(super) fn zeroed(self) -> Result<Self> {
        Ok(Self { memory: self.memory.zeroed()?, ..self })
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T: Copy> Input<Cuda> for Buffer<T> {
    type Item = T;
    fn view(&self) -> View<'_, Cuda, T> {
        // SAFETY: the buffer owns this memory, and the view borrows the buffer.
        unsafe { View::from_raw(self.memory.address, self.len) }
    }
}

impl<T: Copy> Output<Cuda> for Buffer<T> {
    fn view_mut(&mut self) -> ViewMut<'_, Cuda, T> {
        // SAFETY: the buffer owns this memory, and the view borrows the buffer exclusively.
        unsafe { ViewMut::from_raw(self.memory.address, self.len) }
    }
}
