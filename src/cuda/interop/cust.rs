//! cust's buffers and streams.

use cust::memory::{DeviceBuffer, DeviceCopy};

use crate::{Cuda, Input, Output, View, ViewMut};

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
