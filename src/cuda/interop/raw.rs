//! Raw streams and device addresses.

use std::ffi::c_void;

use crate::cuda::device::Gpu;
use crate::cuda::stream::Stream;
use crate::{Cuda, Input, Result, View, ViewMut};

impl Cuda {
    /// The back end on a `CUstream` of your own.
    ///
    /// # Safety
    /// The stream must belong to the primary context of `device`, and outlive this handle, its
    /// clones, and their plans and buffers.
    pub unsafe fn from_raw_stream(device: usize, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller keeps the stream alive.
        Self::on(unsafe { Stream::foreign(Gpu::get(device)?, stream, ()) })
    }

    /// The `CUstream` that runs go to.
    pub fn raw_stream(&self) -> *mut c_void {
        self.stream().raw()
    }
}

impl<T> View<'_, Cuda, T> {
    /// A view of `len` items at a device address.
    ///
    /// # Safety
    /// The memory must be aligned for `T`, and stay allocated and unwritten by anything else until
    /// every run that uses the view has finished.
    pub unsafe fn from_raw(address: u64, len: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::new(address as *const T, len) }
    }

    /// The device address of the first item.
    pub fn address(&self) -> u64 {
        self.pointer as u64
    }
}

impl<T: Copy> ViewMut<'_, Cuda, T> {
    /// A view of `len` items at a device address.
    ///
    /// # Safety
    /// The memory must be aligned for `T`, and stay allocated and unused by anything else until
    /// every run that uses the view has finished.
    pub unsafe fn from_raw(address: u64, len: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::new(address as *mut T, len) }
    }

    /// The device address of the first item.
    pub fn address(&self) -> u64 {
        self.view().address()
    }
}
