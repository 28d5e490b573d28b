//! Host memory: slices as views, and views as slices.

use crate::engine::Length;
use crate::{Cpu, Error, Input, Item, Output, Result, View, ViewMut};

/// `len` zeroed items, or an error where there is no room.
pub fn zeros<T: Item>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) })
}

macro_rules! host_memory {
    ($($type:ty $(where const $n:ident)?),*) => {$(
        impl<T: Copy $(, const $n: usize)?> Input<Cpu> for $type {
            type Item = T;
            fn view(&self) -> View<'_, Cpu, T> {
                // SAFETY: the view takes over this borrow.
                unsafe { View::new(self.as_ptr(), self.len()) }
            }
        }

        impl<T: Copy $(, const $n: usize)?> Output<Cpu> for $type {
            fn view_mut(&mut self) -> ViewMut<'_, Cpu, T> {
                // SAFETY: the view takes over this borrow.
                unsafe { ViewMut::new(self.as_mut_ptr(), self.len()) }
            }
        }
    )*};
}

host_memory!([T], [T; N] where const N, Vec<T>, Box<[T]>);

impl<'a, T> View<'a, Cpu, T> {
    /// All of the items, whatever the count.
    pub(crate) fn as_slice(self) -> &'a [T] {
        // SAFETY: a view of host memory is a borrowed slice.
        unsafe { std::slice::from_raw_parts(self.pointer, self.len()) }
    }
}

impl<'a, T: Copy> ViewMut<'a, Cpu, T> {
    /// All of the items, whatever the count.
    pub(crate) fn into_slice(self) -> &'a mut [T] {
        // SAFETY: a view of host memory is a borrowed slice, and this one is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.view().pointer.cast_mut(), self.len()) }
    }
}

impl ViewMut<'_, Cpu, u64> {
    /// Writes a count to its slot.
    #[inline]
    pub(crate) fn put(self, count: usize) {
        self.into_slice()[0] = count as u64;
    }
}

impl Length<'_, Cpu> {
    #[inline]
    pub(crate) fn get(&self) -> usize {
        self.count.map_or(self.most, |count| count.as_slice()[0].min(self.most as u64) as usize)
    }
}
