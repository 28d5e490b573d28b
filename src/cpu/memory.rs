//! Host memory: slices as views, and views as slices.

use memmap2::MmapMut;

use super::cache::LINE;
use crate::engine::Length;
use crate::{Cpu, Error, Input, Item, Output, Result, View, ViewMut};

/// `len` zeroed items, or an error where there is no room.
pub fn zeros<T: Item>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) })
}

/// Scratch bytes that start on a cache line. A page costs nothing until a run first touches it.
pub enum Arena {
    /// With room to spare for alignment.
    Heap(Vec<u8>),
    Mapped(MmapMut),
}

impl Arena {
    pub fn new(len: usize) -> Result<Self> {
        // Below this, the allocator can hand back pages that an earlier plan has already touched.
        if len < 16 << 20 {
            return zeros(len + LINE).map(Self::Heap);
        }
        let map = MmapMut::map_anon(len + LINE).map_err(|_| Error::OutOfMemory { bytes: len })?;
        // Huge pages take a fraction of the faults. A system that refuses them is only slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Heap(bytes) => bytes.len(),
            Self::Mapped(bytes) => bytes.len(),
        }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let bytes: &mut [u8] = match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        };
        let start = bytes.as_ptr().addr().wrapping_neg() % LINE;
        &mut bytes[start..]
    }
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
    pub(crate) fn put(self, count: usize) {
        self.into_slice()[0] = count as u64;
    }
}

impl Length<'_, Cpu> {
    pub(crate) fn get(&self) -> usize {
        self.count.map_or(self.most, |count| count.as_slice()[0].min(self.most as u64) as usize)
    }
}
