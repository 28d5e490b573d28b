//! cudarc's slices and streams.

use std::sync::Arc;

use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop};

use crate::cuda::device::Gpu;
use crate::cuda::stream::Stream;
use crate::{Cuda, Input, Output, Result, View, ViewMut};

/// A cudarc stream as a back end, and the way to lend it cudarc's slices and views.
///
/// ```
/// use parprim::cuda::{Cudarc, cudarc::driver::CudaContext};
/// use parprim::prelude::*;
///
/// let stream = CudaContext::new(0)?.new_stream()?;
/// let mut keys = stream.clone_htod(&[3u32, 1, 2])?;
///
/// let cudarc = Cudarc::new(&stream)?;
/// cudarc.backend().sort(&mut cudarc.output(&mut keys))?;
/// assert_eq!(stream.clone_dtoh(&keys)?, [1, 2, 3]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cudarc {
    backend: Cuda,
    stream: Arc<CudaStream>,
}

impl Cudarc {
    /// Runs on `stream`, which must be in its device's primary context, as by default it is.
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self> {
        let gpu = Gpu::get(stream.context().ordinal())?;
        gpu.check_stream_context(stream.context().cu_ctx().cast())?;
        // SAFETY: the stream is in the right context, and its clone keeps it alive.
        let foreign = unsafe { Stream::foreign(gpu, stream.cu_stream().cast(), stream.clone()) };
        Ok(Self { backend: Cuda::on(foreign)?, stream: stream.clone() })
    }

    /// The handle to make plans with.
    pub fn backend(&self) -> &Cuda {
        &self.backend
    }

    /// Lends `items` to runs that read them.
    pub fn input<'a, T>(&'a self, items: &'a impl DevicePtr<T>) -> Tracked<'a, View<'a, Cuda, T>> {
        let (address, record) = items.device_ptr(&self.stream);
        // SAFETY: the memory is borrowed, and cudarc orders later writes and its release after `record`.
        Tracked { view: unsafe { View::from_raw(address, items.len()) }, _record: record }
    }

    /// Lends `items` to runs that read or write them.
    pub fn output<'a, T: Copy>(
        &'a self,
        items: &'a mut impl DevicePtrMut<T>,
    ) -> Tracked<'a, ViewMut<'a, Cuda, T>> {
        let len = items.len();
        let (address, record) = items.device_ptr_mut(&self.stream);
        // SAFETY: the memory is borrowed exclusively, and cudarc orders later uses after `record`.
        Tracked { view: unsafe { ViewMut::from_raw(address, len) }, _record: record }
    }
}

/// cudarc's memory, lent to the runs of one [`Cudarc`] stream.
///
/// Making this orders the stream after earlier uses of the memory, and dropping it orders later
/// uses after the stream, through cudarc's own events. Neither waits on the host.
pub struct Tracked<'a, V> {
    view: V,
    _record: SyncOnDrop<'a>,
}

impl<V: Input<Cuda>> Input<Cuda> for Tracked<'_, V> {
    type Item = V::Item;
    fn view(&self) -> View<'_, Cuda, V::Item> {
        self.view.view()
    }
}

impl<V: Output<Cuda>> Output<Cuda> for Tracked<'_, V> {
    fn view_mut(&mut self) -> ViewMut<'_, Cuda, V::Item> {
        self.view.view_mut()
    }
}
