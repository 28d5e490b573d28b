//! A GPU: its primary context, its limits, and what is loaded on it.

use std::collections::HashMap;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::driver::*;
use super::glue;
use super::kernel::Kernel;
use crate::{Error, Result};

/// Which build of the kernels runs. Both give the same results, but for the rounding of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KernelPath {
    /// For compute capability 9.0 and up, with 227 KiB of shared memory for a block.
    Tuned,
    /// For compute capability 7.5 and up, with 64 KiB.
    Portable,
}

impl KernelPath {
    /// The most shared memory that a block may use.
    pub(crate) const fn shared_bytes(self) -> u32 {
        match self {
            Self::Tuned => 227 << 10,
            Self::Portable => 64 << 10,
        }
    }

    /// Capability alone cannot decide: consumer cards after 9.0 have only 99 KiB.
    fn best(capability: (u32, u32), shared_bytes: u32) -> Result<Self> {
        match capability {
            (major, minor) if capability < (7, 5) => Err(Error::DeviceTooOld { major, minor }),
            (9.., _) if shared_bytes >= Self::Tuned.shared_bytes() => Ok(Self::Tuned),
            _ => Ok(Self::Portable),
        }
    }
}

/// All that tile shapes and scratch sizes may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub path: KernelPath,
    pub multiprocessors: u32,
    pub l2_bytes: u32,
}

/// One GPU. It is never dropped, so its context outlives every buffer and its modules every launch.
pub struct Gpu {
    pub ordinal: usize,
    pub capability: (u32, u32),
    pub limits: Limits,
    /// Where scratch comes from, if the device has pools.
    pub pool: Option<Handle>,
    /// Modules, by the address of their image.
    pub modules: Mutex<HashMap<usize, Handle>>,
    /// Kernels, by the address of their image and their name.
    pub kernels: Mutex<HashMap<(usize, String), Kernel>>,
    pub glue: OnceLock<glue::Kernels>,
    /// Pinned host memory, of which each handle has a word.
    pub fault_pages: Mutex<Vec<&'static [AtomicU32]>>,
    context: Handle,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Gpu {}
// SAFETY: as for `Send`.
unsafe impl Sync for Gpu {}

/// How much freed scratch stays in the pool, so that one-off calls rarely go to the system for it.
const POOL_KEEPS_BYTES: u64 = 256 << 20;

impl Gpu {
    pub fn get(ordinal: usize) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&Gpu>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = open.iter().find(|gpu| gpu.ordinal == ordinal) {
            return Ok(gpu);
        }
        let gpu = Box::leak(Box::new(Self::open(ordinal)?));
        open.push(gpu);
        Ok(gpu)
    }

    fn open(ordinal: usize) -> Result<Self> {
        use cust::device::DeviceAttribute::*;
        const MOST_SHARED_BYTES_OPT_IN: c_int = 97;
        const HAS_POOLS: c_int = 115;

        let count = device_count()?;
        if ordinal >= count {
            return Err(Error::NoSuchDevice { device: ordinal, count });
        }
        let (mut device, mut context) = (0, null_mut());
        // SAFETY: the out-parameter is valid.
        unsafe { call!(cuDeviceGet(&mut device, ordinal as c_int))? };
        let attribute = |attribute: c_int| {
            let mut value = 0;
            // SAFETY: the out-parameter is valid.
            unsafe {
                call!(cuDeviceGetAttribute(&mut value, attribute, device)).map(|()| value as u32)
            }
        };
        let capability =
            (attribute(ComputeCapabilityMajor as _)?, attribute(ComputeCapabilityMinor as _)?);
        let limits = Limits {
            path: KernelPath::best(capability, attribute(MOST_SHARED_BYTES_OPT_IN)?)?,
            multiprocessors: attribute(MultiprocessorCount as _)?,
            l2_bytes: attribute(L2CacheSize as _)?,
        };
        // SAFETY: the out-parameter is valid.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device))? };
        let mut gpu = Self {
            ordinal,
            capability,
            limits,
            pool: None,
            modules: Mutex::default(),
            kernels: Mutex::default(),
            glue: OnceLock::new(),
            fault_pages: Mutex::default(),
            context,
        };
        if attribute(HAS_POOLS)? != 0 {
            gpu.pool = Some(gpu.create_pool()?);
        }
        Ok(gpu)
    }

    fn create_pool(&self) -> Result<Handle> {
        const PINNED: u32 = 1;
        const ON_DEVICE: u32 = 1;
        const REUSE_BY_WAITING: c_int = 3;
        const RELEASE_THRESHOLD: c_int = 4;

        let _bound = self.bind()?;
        let properties = PoolProperties {
            allocation_type: PINNED,
            location_type: ON_DEVICE,
            device: self.ordinal as c_int,
            ..Default::default()
        };
        let mut pool = null_mut();
        // SAFETY: the pointers are valid, and each value has the type that its attribute takes.
        unsafe {
            call!(cuMemPoolCreate(&mut pool, &properties))?;
            // By default a stream may be made to wait for another that has queued a free.
            call!(cuMemPoolSetAttribute(
                pool,
                REUSE_BY_WAITING,
                std::ptr::from_ref::<c_int>(&0).cast()
            ))?;
            call!(cuMemPoolSetAttribute(
                pool,
                RELEASE_THRESHOLD,
                std::ptr::from_ref(&POOL_KEEPS_BYTES).cast()
            ))?;
        }
        Ok(pool)
    }

    /// Makes this GPU's context current. The guard puts back the caller's, if it had one.
    pub fn bind(&self) -> Result<Bound> {
        let mut current = null_mut();
        // SAFETY: the out-parameter is valid, and the context is never released.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current == self.context {
                return Ok(Bound { restore: null_mut() });
            }
            call!(cuCtxSetCurrent(self.context))?;
        }
        Ok(Bound { restore: current })
    }

    /// Fails unless `context`, that of a caller's stream, is the primary one.
    pub fn check_stream_context(&self, context: Handle) -> Result<()> {
        if context == self.context {
            return Ok(());
        }
        Err(Error::ForeignBuffer { argument: "stream", device: self.ordinal })
    }

    /// Whether kernels in this GPU's primary context can use the memory at `address`.
    pub fn owns(&self, address: u64) -> Result<bool> {
        const CONTEXT_AND_ORDINAL: [c_int; 2] = [1, 9];

        let (mut context, mut ordinal): (Handle, c_int) = (null_mut(), -1);
        let values = [(&raw mut context).cast(), (&raw mut ordinal).cast()];
        // SAFETY: each value has the type of its attribute.
        unsafe {
            call!(cuPointerGetAttributes(
                2,
                CONTEXT_AND_ORDINAL.as_ptr(),
                values.as_ptr(),
                address
            ))?
        };
        // Memory from a pool belongs to a device but to no context.
        Ok(context == self.context || (context.is_null() && ordinal == self.ordinal as c_int))
    }
}

fn device_count() -> Result<usize> {
    let mut count = 0;
    // SAFETY: the out-parameter is valid.
    unsafe {
        match call!(cuInit(0)) {
            Err(Error::Driver { code: NO_DEVICE, .. }) => return Ok(0),
            result => result?,
        }
        call!(cuDeviceGetCount(&mut count))?;
    }
    Ok(count as usize)
}

/// Proof that a GPU's context is current on this thread.
#[must_use]
pub struct Bound {
    restore: Handle,
}

impl Drop for Bound {
    fn drop(&mut self) {
        if !self.restore.is_null() {
            // SAFETY: this context was current on this thread when the guard was made.
            unsafe { cuCtxSetCurrent(self.restore) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_follows_shared_memory_as_well_as_capability() {
        assert_eq!(KernelPath::best((9, 0), 227 << 10), Ok(KernelPath::Tuned));
        assert_eq!(KernelPath::best((10, 0), 227 << 10), Ok(KernelPath::Tuned));
        assert_eq!(KernelPath::best((12, 0), 99 << 10), Ok(KernelPath::Portable));
        assert_eq!(KernelPath::best((7, 5), 64 << 10), Ok(KernelPath::Portable));
        assert_eq!(
            KernelPath::best((7, 0), 96 << 10),
            Err(Error::DeviceTooOld { major: 7, minor: 0 })
        );
    }
}
