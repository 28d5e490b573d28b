//! A stream, ours or the caller's, and the faults that kernels on it report.

use std::any::Any;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

use super::abi::common::{FAULT_BAD_INDEX, FAULT_BAD_OFFSETS};
use super::device::Gpu;
use super::driver::*;
use crate::{Error, Result};

pub struct Stream {
    pub gpu: &'static Gpu,
    raw: Handle,
    /// What keeps a foreign stream alive. `None` if the stream is ours to destroy.
    owner: Option<Box<dyn Any + Send + Sync>>,
}

// SAFETY: a stream may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: as for `Send`.
unsafe impl Sync for Stream {}

impl Stream {
    /// A blocking stream, so that cust's plain copies order themselves after our runs.
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        let _bound = gpu.bind()?;
        let mut raw = null_mut();
        // SAFETY: the out-parameter is valid.
        unsafe { call!(cuStreamCreate(&mut raw, 0))? };
        Ok(Self { gpu, raw, owner: None })
    }

    /// # Safety
    /// `raw` must be a stream of `gpu`'s primary context that lives as long as `owner`, or as the result.
    pub unsafe fn foreign(gpu: &'static Gpu, raw: Handle, owner: impl Any + Send + Sync) -> Self {
        Self { gpu, raw, owner: Some(Box::new(owner)) }
    }

    pub fn raw(&self) -> Handle {
        self.raw
    }

    pub fn synchronize(&self) -> Result<()> {
        let _bound = self.gpu.bind()?;
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.raw)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let (None, Ok(_bound)) = (&self.owner, self.gpu.bind()) {
            // SAFETY: the stream is ours, and the driver lets its queued work finish.
            unsafe { cuStreamDestroy_v2(self.raw) };
        }
    }
}

/// A word of host memory that kernels write to when they meet bad offsets or indices.
pub struct Fault {
    gpu: &'static Gpu,
    word: NonNull<AtomicU32>,
}

// SAFETY: the word is atomic, and freed only on drop.
unsafe impl Send for Fault {}
// SAFETY: as for `Send`.
unsafe impl Sync for Fault {}

impl Fault {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        const MAPPED_TO_DEVICE: u32 = 2;

        let _bound = gpu.bind()?;
        let mut pointer = null_mut();
        // SAFETY: on success `pointer` leads to a page of our own.
        unsafe {
            call!(cuMemHostAlloc(&mut pointer, size_of::<AtomicU32>(), MAPPED_TO_DEVICE))?;
            let word = NonNull::new_unchecked(pointer.cast());
            word.write(AtomicU32::new(0));
            Ok(Self { gpu, word })
        }
    }

    /// With unified addressing, the host's pointer is the device's too.
    pub fn address(&self) -> u64 {
        self.word.as_ptr() as u64
    }

    /// Reports and clears the last fault.
    pub fn take(&self) -> Result<()> {
        // SAFETY: the word lives as long as `self`.
        match unsafe { self.word.as_ref() }.swap(0, Ordering::Relaxed) {
            FAULT_BAD_OFFSETS => Err(Error::BadOffsets),
            FAULT_BAD_INDEX => Err(Error::BadIndex),
            _ => Ok(()),
        }
    }
}

impl Drop for Fault {
    fn drop(&mut self) {
        if let Ok(_bound) = self.gpu.bind() {
            // SAFETY: the owner has waited for the stream whose kernels know this address.
            unsafe { cuMemFreeHost(self.word.as_ptr().cast()) };
        }
    }
}
