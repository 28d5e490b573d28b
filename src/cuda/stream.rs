//! A stream, ours or the caller's.

use std::any::Any;
use std::ptr::null_mut;

use super::device::Gpu;
use super::driver::*;
use crate::Result;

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

    /// Whether work on the stream goes into a graph. The context must be bound.
    pub fn is_capturing(&self) -> Result<bool> {
        let mut status = 0;
        // SAFETY: the stream is alive, and the out-parameter is valid.
        unsafe { call!(cuStreamIsCapturing(self.raw, &mut status))? };
        Ok(status != 0)
    }

    /// Whether what is queued now runs once, and before whatever any thread queues later. That is
    /// not so in a capture, nor on the handle that names a different stream on each thread.
    pub fn runs_in_call_order(&self) -> bool {
        const PER_THREAD: usize = 2;
        self.raw as usize != PER_THREAD
            && self.gpu.bind().and_then(|_bound| self.is_capturing()) == Ok(false)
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
