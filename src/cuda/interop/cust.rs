//! cust's buffers and streams.

use std::ptr::null_mut;
use std::sync::Arc;

use cust::memory::{DeviceBuffer, DeviceCopy};

use crate::cuda::device::Gpu;
use crate::cuda::driver::*;
use crate::cuda::stream::Stream;
use crate::{Cuda, Input, Output, Result, View, ViewMut};

impl Cuda {
    /// The back end on a cust stream, made in the primary context of the GPU numbered `device`.
    pub fn from_cust_stream(device: usize, stream: Arc<cust::stream::Stream>) -> Result<Self> {
        let (gpu, raw, mut context) = (Gpu::get(device)?, stream.as_inner().cast(), null_mut());
        let _bound = gpu.bind()?;
        // SAFETY: the stream is alive, and the out-parameter is valid.
        unsafe { call!(cuStreamGetCtx(raw, &mut context))? };
        gpu.check_stream_context(context)?;
        // SAFETY: the stream is in the right context, and `stream` keeps it alive.
        Self::on(unsafe { Stream::foreign(gpu, raw, stream) })
    }
}

// `DeviceSlice` gets no such impls: it is `Copy` and has no lifetime, so it proves no borrow.
impl<T: DeviceCopy> Input<Cuda> for DeviceBuffer<T> {
    type Item = T;
    fn view(&self) -> View<'_, Cuda, T> {
        // SAFETY: the buffer owns this memory, and the view borrows the buffer.
        unsafe { View::from_raw(self.as_device_ptr().as_raw(), self.len()) }
    }
}

impl<T: DeviceCopy> Output<Cuda> for DeviceBuffer<T> {
    fn view_mut(&mut self) -> ViewMut<'_, Cuda, T> {
        // SAFETY: the buffer owns this memory, and the view borrows the buffer exclusively.
        unsafe { ViewMut::from_raw(self.as_device_ptr().as_raw(), self.len()) }
    }
}
