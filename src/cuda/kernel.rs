//! Loading and launching kernels.

use std::ffi::{CString, c_int};
use std::ptr::{null, null_mut};
use std::sync::PoisonError;

use super::driver::*;
use super::{Cuda, KernelPath};
use crate::{Error, Result};

/// One file of `kernels/`, compiled for each path.
pub struct Module {
    pub tuned: &'static [u8],
    pub portable: &'static [u8],
}

/// A `static` of type [`Module`] for each `kernels/*.cu`, named after it in capitals.
pub mod modules {
    /// The driver reads a fat binary's headers in place.
    #[repr(C, align(16))]
    struct Aligned<T: ?Sized>(T);

    include!(concat!(env!("OUT_DIR"), "/modules.rs"));
}

/// A kernel that takes one struct as its argument.
#[derive(Clone, Copy)]
pub struct Kernel(Handle);

// SAFETY: a function may be launched from any thread, and its module is never unloaded.
unsafe impl Send for Kernel {}
// SAFETY: as for `Send`.
unsafe impl Sync for Kernel {}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub blocks: u32,
    pub threads: u32,
    /// Dynamic shared memory.
    pub shared_bytes: u32,
    /// Lets the kernel start while the one before it finishes. It must then call
    /// `wait_for_earlier_kernels` before it touches global memory.
    pub overlapped: bool,
}

impl Kernel {
    /// The `extern "C"` kernel `name`, from the build of `module` for `gpu`'s path.
    pub fn load(gpu: &Cuda, module: &Module, name: &str) -> Result<Self> {
        let image = match gpu.kernel_path() {
            KernelPath::Tuned => module.tuned,
            KernelPath::Portable => module.portable,
        };
        Self::from_image(gpu, image, name)
    }

    /// The kernel `name` of a fat binary, cubin or PTX text, which is loaded on first use.
    pub fn from_image(gpu: &Cuda, image: &'static [u8], name: &str) -> Result<Self> {
        let known = || gpu.device().kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (image.as_ptr() as usize, name.to_owned());
        if let Some(&kernel) = known().get(&key) {
            return Ok(kernel);
        }
        let kernel =
            Self::find(gpu, image, name).map_err(|error| allocation_error(error, image.len()))?;
        known().insert(key, kernel);
        Ok(kernel)
    }

    fn find(gpu: &Cuda, image: &'static [u8], name: &str) -> Result<Self> {
        const STATIC_SHARED_BYTES: c_int = 1;
        const MOST_DYNAMIC_SHARED_BYTES: c_int = 8;

        let _bound = gpu.device().bind()?;
        let module = load_module(gpu, image)?;
        let name = CString::new(name).expect("kernel names are identifiers");
        let (mut function, mut fixed) = (null_mut(), 0);
        // SAFETY: the module is loaded, and the pointers are valid.
        unsafe {
            call!(cuModuleGetFunction(&mut function, module, name.as_ptr()))?;
            call!(cuFuncGetAttribute(&mut fixed, STATIC_SHARED_BYTES, function))?;
            // The path's limit and not the device's, so that a large GPU refuses what a small one would.
            let dynamic = gpu.kernel_path().shared_bytes() as c_int - fixed;
            call!(cuFuncSetAttribute(function, MOST_DYNAMIC_SHARED_BYTES, dynamic))?;
        }
        Ok(Self(function))
    }

    /// Queues the kernel on `gpu`'s stream.
    ///
    /// # Safety
    /// `params` must be the kernel's argument, and with `launch` must keep it within memory that it may use.
    pub unsafe fn launch<P: ?Sized>(self, gpu: &Cuda, launch: Launch, params: &P) -> Result<()> {
        const PROGRAMMATIC_SERIALIZATION: u32 = 6;

        let mut overlap = LaunchAttribute { id: PROGRAMMATIC_SERIALIZATION, ..Default::default() };
        overlap.value[0] = 1;
        let config = LaunchConfig {
            grid: [launch.blocks, 1, 1],
            block: [launch.threads, 1, 1],
            shared_bytes: launch.shared_bytes,
            stream: gpu.raw_stream(),
            attributes: &overlap,
            attribute_count: (launch.overlapped && gpu.kernel_path() == KernelPath::Tuned).into(),
        };
        let _bound = gpu.device().bind()?;
        // SAFETY: the caller's promise; the driver copies the argument before it returns.
        unsafe {
            call!(cuLaunchKernelEx(
                &config,
                self.0,
                [std::ptr::from_ref(params).cast()].as_ptr(),
                null()
            ))
        }
    }
}

fn load_module(gpu: &Cuda, image: &'static [u8]) -> Result<Handle> {
    let mut loaded = gpu.device().modules.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&module) = loaded.get(&(image.as_ptr() as usize)) {
        return Ok(module);
    }
    let (mut module, mut driver) = (null_mut(), 0);
    // SAFETY: the image came from NVIDIA's compiler, and the out-parameters are valid.
    unsafe {
        call!(cuDriverGetVersion(&mut driver))?;
        call!(cuModuleLoadData(&mut module, image.as_ptr().cast()))
            .map_err(|error| blame_driver(error, driver, modules::TOOLKIT_VERSION))?;
    }
    loaded.insert(image.as_ptr() as usize, module);
    Ok(module)
}

/// Says so where a refused image is down to the driver's age. Versions are 1000 * major + 10 * minor.
fn blame_driver(error: Error, driver: c_int, toolkit: c_int) -> Error {
    let dotted = |version| format!("{}.{}", version / 1000, version % 1000 / 10);
    match error {
        Error::Driver { code, .. } if IMAGE_REFUSED.contains(&code) && driver < toolkit => {
            Error::DriverTooOld { driver: dotted(driver), toolkit: dotted(toolkit) }
        }
        error => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_older_driver_is_blamed_for_a_refused_image() {
        let refused = Error::Driver { call: "load", name: String::new(), code: 222 };
        let too_old = Error::DriverTooOld { driver: "12.4".into(), toolkit: "13.0".into() };
        assert_eq!(blame_driver(refused.clone(), 12040, 13000), too_old);
        assert_eq!(blame_driver(refused.clone(), 13000, 13000), refused);
    }
}
