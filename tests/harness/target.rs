//! What the harness needs of a back end beyond its public traits: memory by address.

use parprim::{Backend, Cpu, Input, Item, Output, View, ViewMut};

pub trait Target: Backend {
    /// Whether runs are queued, so that bad offsets and indices are met after writing has begun.
    const QUEUED: bool;

    fn address(buffer: &mut Self::Buffer<u8>) -> usize;

    /// # Safety
    /// The memory must hold `len` valid items, and be written by nothing while the view is used.
    unsafe fn view<'a, T: Copy + 'a>(address: usize, len: usize) -> View<'a, Self, T>;

    /// # Safety
    /// The memory must hold `len` valid items, and be used by nothing else while the view is.
    unsafe fn view_mut<'a, T: Copy + 'a>(address: usize, len: usize) -> ViewMut<'a, Self, T>;

    /// Copies the one item of `value` to `slot`, without a wait and without the library's kernels.
    fn keep<T: Item>(&self, value: View<Self, T>, slot: ViewMut<Self, T>);
}

impl Target for Cpu {
    const QUEUED: bool = false;

    fn address(buffer: &mut Vec<u8>) -> usize {
        buffer.as_mut_ptr() as usize
    }

    unsafe fn view<'a, T: Copy + 'a>(address: usize, len: usize) -> View<'a, Self, T> {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(address as *const T, len) }.view()
    }

    unsafe fn view_mut<'a, T: Copy + 'a>(address: usize, len: usize) -> ViewMut<'a, Self, T> {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(address as *mut T, len) }.view_mut()
    }

    fn keep<T: Item>(&self, value: View<Self, T>, mut slot: ViewMut<Self, T>) {
        self.write(&self.download(&value).unwrap(), &mut slot).unwrap();
    }
}

#[cfg(feature = "cuda")]
impl Target for parprim::Cuda {
    const QUEUED: bool = true;

    fn address(buffer: &mut Self::Buffer<u8>) -> usize {
        buffer.view().address() as usize
    }

    unsafe fn view<'a, T: Copy + 'a>(address: usize, len: usize) -> View<'a, Self, T> {
        // SAFETY: the caller's promise.
        unsafe { View::from_raw(address as u64, len) }
    }

    unsafe fn view_mut<'a, T: Copy + 'a>(address: usize, len: usize) -> ViewMut<'a, Self, T> {
        // SAFETY: the caller's promise.
        unsafe { ViewMut::from_raw(address as u64, len) }
    }

    fn keep<T: Item>(&self, value: View<Self, T>, slot: ViewMut<Self, T>) {
        use super::driver::{cuMemcpyDtoDAsync_v2, succeed};
        let (to, from) = (slot.address(), value.address());
        // SAFETY: each view has one item, and the run just before made the context current.
        succeed(unsafe { cuMemcpyDtoDAsync_v2(to, from, size_of::<T>(), self.raw_stream()) });
    }
}
