//! What the stress tests need of a back end.

use parprim::{Backend, Cpu, Item, View};

use crate::harness::Functions;
use crate::heap;

/// The most that one [`Machine::read`] takes.
pub const CHUNK_BYTES: usize = 4 << 20;

pub trait Machine: Functions {
    /// Host memory that results can be copied to at full speed.
    type Landing: Send;

    /// A new handle, with a stream of its own. Odd paths are the portable kernels.
    fn open(path: u64) -> Self;

    fn landing(&self) -> Self::Landing;

    fn read<'a, T: Item>(&self, items: View<Self, T>, landing: &'a mut Self::Landing) -> &'a [T];

    /// The bytes of the back end's memory that are allocated.
    fn memory_in_use(&self) -> usize;

    /// Leaves almost no memory, until the result is dropped.
    fn fill_memory(&self) -> impl Sized;
}

impl Machine for Cpu {
    type Landing = Vec<u64>;

    fn open(_: u64) -> Self {
        Self::new()
    }

    fn landing(&self) -> Vec<u64> {
        vec![0; CHUNK_BYTES / 8]
    }

    fn read<'a, T: Item>(&self, items: View<Self, T>, landing: &'a mut Vec<u64>) -> &'a [T] {
        let landing = &mut bytemuck::cast_slice_mut(landing)[..items.len()];
        landing.copy_from_slice(&self.download(&items).unwrap());
        landing
    }

    fn memory_in_use(&self) -> usize {
        heap::mapped()
    }

    fn fill_memory(&self) -> impl Sized {
        heap::Full::new()
    }
}

#[cfg(feature = "cuda")]
mod gpu {
    use parprim::cuda::cust::memory::LockedBuffer;
    use parprim::op::Add;
    use parprim::{Config, Cuda, Input, Plan};

    use super::*;
    use crate::harness::driver::*;

    pub struct Pinned(LockedBuffer<u64>);

    // SAFETY: pinned memory may be used and freed from any thread.
    unsafe impl Send for Pinned {}

    impl Machine for Cuda {
        type Landing = Pinned;

        fn open(path: u64) -> Self {
            let gpu = Self::new(0).expect("these tests need a GPU");
            if path % 2 == 1 { gpu.portable() } else { gpu }
        }

        fn landing(&self) -> Pinned {
            Pinned(LockedBuffer::new(&0, CHUNK_BYTES / 8).unwrap())
        }

        fn read<'a, T: Item>(&self, items: View<Self, T>, landing: &'a mut Pinned) -> &'a [T] {
            let landing = &mut bytemuck::cast_slice_mut::<u64, T>(&mut landing.0)[..items.len()];
            let (to, bytes) = (landing.as_mut_ptr(), size_of_val(landing));
            // This makes the context current on a thread that has none.
            self.wait().unwrap();
            // SAFETY: both sides have as many items, and are borrowed until the wait.
            succeed(unsafe {
                cuMemcpyDtoHAsync_v2(to.cast(), items.address(), bytes, self.raw_stream())
            });
            self.wait().unwrap();
            landing
        }

        /// Leaves out what the pool of scratch keeps for later, which would hide a slow leak.
        fn memory_in_use(&self) -> usize {
            const POOL_OF_POINTER: i32 = 17;
            const RESERVED_AND_USED: [i32; 2] = [5, 7];

            let mut plan = Plan::new(self, Config::reduce(Add), 0).unwrap();
            let scratch = plan.run(&self.zeros::<u32>(0).unwrap()).unwrap().view().address();
            self.wait().unwrap();
            let (mut free, mut total, mut pool) = (0, 0, std::ptr::null_mut::<std::ffi::c_void>());
            // SAFETY: each out-parameter has the type of its attribute.
            unsafe {
                succeed(cuMemGetInfo_v2(&mut free, &mut total));
                succeed(cuPointerGetAttribute((&raw mut pool).cast(), POOL_OF_POINTER, scratch));
                let [reserved, used] = RESERVED_AND_USED.map(|attribute| {
                    let mut bytes = 0usize;
                    succeed(cuMemPoolGetAttribute(pool, attribute, (&raw mut bytes).cast()));
                    bytes
                });
                total - free - (reserved - used)
            }
        }

        fn fill_memory(&self) -> impl Sized {
            let mut buffers = Vec::new();
            for power in (20..=35).rev() {
                buffers.extend(std::iter::from_fn(|| self.zeros::<u8>(1 << power).ok()));
            }
            buffers
        }
    }
}
