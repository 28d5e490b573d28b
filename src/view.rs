//! Borrowed memory of a back end, and the traits of everything that lends it.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use crate::engine::Length;
use crate::{Count, Item};

/// Memory that a run on the back end `B` can read.
///
/// On the [`Cpu`](crate::Cpu): slices, arrays and vectors. On a GPU: cust's `DeviceBuffer`. On
/// both: the back end's own buffers, and views of any of these.
pub trait Input<B> {
    /// The type of one item.
    type Item: Copy;

    /// All of the items.
    fn view(&self) -> View<'_, B, Self::Item>;

    /// The items in `range`, at any alignment.
    ///
    /// # Panics
    /// If the range is reversed or out of bounds.
    #[track_caller]
    fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, B, Self::Item> {
        self.view().narrow(range)
    }

    /// The first `count` items, or all of them if there are fewer.
    ///
    /// The count is read on the device when a run uses the view, so runs chain without a wait.
    /// That run's other buffers must still match the full length, and are left alone past the count.
    fn up_to<'a>(&'a self, count: &Count<'a, B>) -> View<'a, B, Self::Item> {
        View { count: Some(count.view().pointer), ..self.view() }
    }
}

/// Memory that a run on the back end `B` can write.
pub trait Output<B>: Input<B> {
    /// All of the items.
    fn view_mut(&mut self) -> ViewMut<'_, B, Self::Item>;

    /// As [`Input::slice`], for writing.
    #[track_caller]
    fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, B, Self::Item> {
        ViewMut::wrap(self.view_mut().view.narrow(range))
    }

    /// As [`Input::up_to`], for writing.
    fn up_to_mut<'a>(&'a mut self, count: &Count<'a, B>) -> ViewMut<'a, B, Self::Item> {
        ViewMut::wrap(View { count: Some(count.view().pointer), ..self.view_mut().view })
    }
}

/// A shared borrow of items in the memory of the back end `B`.
pub struct View<'a, B, T> {
    /// On a GPU this is a device address, which the host never reads through.
    pub(crate) pointer: *const T,
    len: usize,
    /// Where the back end's memory holds a further limit on the length.
    pub(crate) count: Option<*const u64>,
    borrow: PhantomData<(&'a [T], B)>,
}

/// An exclusive borrow of items in the memory of the back end `B`.
pub struct ViewMut<'a, B, T> {
    view: View<'a, B, T>,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: a view is a `&[T]` and a `&u64` in all but address space.
unsafe impl<B, T: Sync> Send for View<'_, B, T> {}
// SAFETY: as for `Send`.
unsafe impl<B, T: Sync> Sync for View<'_, B, T> {}

/// Makes shared borrows `Copy`. A derive would ask the same of the back end.
macro_rules! copy_borrows {
    ($($name:ident<$($parameter:ident),*>),*) => {$(
        impl<$($parameter),*> Copy for $name<'_, $($parameter),*> {}
        impl<$($parameter),*> Clone for $name<'_, $($parameter),*> {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}
pub(crate) use copy_borrows;

copy_borrows!(View<B, T>, Words<B>);

impl<'a, B, T> View<'a, B, T> {
    /// # Safety
    /// `pointer` must lead to `len` aligned items in `B`'s memory, borrowed for `'a`.
    pub(crate) unsafe fn new(pointer: *const T, len: usize) -> Self {
        Self { pointer, len, count: None, borrow: PhantomData }
    }

    /// The number of items, before any [`up_to`](Input::up_to) count.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The same bytes as items of another type of the same size, such as Arrow's `i32` offsets as `u32`.
    pub fn cast<U: Item>(self) -> View<'a, B, U>
    where
        T: bytemuck::NoUninit,
    {
        const { assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() >= align_of::<U>()) };
        // SAFETY: the assertion above is this call's condition.
        unsafe { self.retype() }
    }

    /// # Safety
    /// `U` must have the size of `T` and no greater alignment, and every `T` must be a valid `U`.
    pub(crate) unsafe fn retype<U>(self) -> View<'a, B, U> {
        View { pointer: self.pointer.cast(), len: self.len, count: self.count, borrow: PhantomData }
    }

    pub(crate) fn length(self) -> Length<'a, B> {
        // SAFETY: the count is borrowed for as long as this view.
        Length { most: self.len, count: self.count.map(|count| unsafe { View::new(count, 1) }) }
    }

    #[track_caller]
    fn narrow(self, range: impl RangeBounds<usize>) -> Self {
        let bounds: (Bound<usize>, Bound<usize>) =
            (range.start_bound().cloned(), range.end_bound().cloned());
        // Slices of nothing have the standard bounds checks and messages, and take no memory.
        let positions = &[(); usize::MAX][..self.len];
        let len = positions[bounds].len();
        let start = self.len - positions[(bounds.0, Bound::Unbounded)].len();
        assert!(self.count.is_none() || start == 0, "slice first, then apply `up_to`");
        Self { pointer: self.pointer.wrapping_add(start), len, ..self }
    }
}

impl<'a, B, T> ViewMut<'a, B, T> {
    /// # Safety
    /// `pointer` must lead to `len` aligned items in `B`'s memory, borrowed exclusively for `'a`.
    pub(crate) unsafe fn new(pointer: *mut T, len: usize) -> Self {
        // SAFETY: the caller's promise covers a shared view too.
        Self::wrap(unsafe { View::new(pointer, len) })
    }

    /// `view` must come from an exclusive borrow that is given up for it.
    fn wrap(view: View<'a, B, T>) -> Self {
        Self { view, borrow: PhantomData }
    }

    /// The number of items, before any [`up_to_mut`](Output::up_to_mut) count.
    pub fn len(&self) -> usize {
        self.view.len
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// The items before `middle`, and the rest.
    ///
    /// # Panics
    /// If `middle` is greater than the length.
    #[track_caller]
    pub fn split_at(self, middle: usize) -> (Self, Self) {
        (Self::wrap(self.view.narrow(..middle)), Self::wrap(self.view.narrow(middle..)))
    }

    /// As [`View::cast`].
    pub fn cast<U: Item>(self) -> ViewMut<'a, B, U>
    where
        T: Item,
    {
        ViewMut::wrap(self.view.cast())
    }
}

impl<B, T: Copy> Input<B> for View<'_, B, T> {
    type Item = T;
    fn view(&self) -> View<'_, B, T> {
        *self
    }
}

impl<B, T: Copy> Input<B> for ViewMut<'_, B, T> {
    type Item = T;
    fn view(&self) -> View<'_, B, T> {
        self.view
    }
}

impl<B, T: Copy> Output<B> for ViewMut<'_, B, T> {
    fn view_mut(&mut self) -> ViewMut<'_, B, T> {
        ViewMut::wrap(self.view)
    }
}

/// What a run reads and where it writes the result: two buffers, or one.
pub struct InOut<'a, B, T, U = T> {
    /// `None` in place, where `T` is `U`.
    pub input: Option<View<'a, B, T>>,
    pub output: ViewMut<'a, B, U>,
}

impl<'a, B, T, U> InOut<'a, B, T, U> {
    pub fn apart(
        input: &'a (impl Input<B, Item = T> + ?Sized),
        output: &'a mut (impl Output<B, Item = U> + ?Sized),
    ) -> Self {
        Self { input: Some(input.view()), output: output.view_mut() }
    }
}

impl<'a, B, T> InOut<'a, B, T> {
    pub fn in_place(items: &'a mut (impl Output<B, Item = T> + ?Sized)) -> Self {
        Self { input: None, output: items.view_mut() }
    }
}

/// Items whose bits alone matter, by width.
pub enum Words<'a, B> {
    U8(View<'a, B, u8>),
    U16(View<'a, B, u16>),
    U32(View<'a, B, u32>),
    U64(View<'a, B, u64>),
}

impl<'a, B> Words<'a, B> {
    pub fn of<K: crate::Key>(keys: View<'a, B, K>) -> Self {
        // SAFETY: every key is a number, with the size and alignment of the integer of its width.
        unsafe {
            match size_of::<K>() {
                1 => Self::U8(keys.retype()),
                2 => Self::U16(keys.retype()),
                4 => Self::U32(keys.retype()),
                _ => Self::U64(keys.retype()),
            }
        }
    }
}
