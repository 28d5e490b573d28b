//! The calls that we make to the CUDA driver, which cust links.
//!
//! They are declared here and not taken from cust because its result type is an enum that ends at
//! CUDA 11.4, so a newer code coming back through it would be undefined behaviour.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use crate::Error;

/// A context, stream, module, function, pool or graph.
pub type Handle = *mut c_void;

const OUT_OF_MEMORY: c_int = 2;
pub const NO_DEVICE: c_int = 100;
/// An invalid image, no image for this GPU, invalid PTX, and PTX newer than the driver.
pub const IMAGE_REFUSED: [c_int; 4] = [200, 209, 218, 222];

#[repr(C)]
pub struct LaunchConfig {
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub stream: Handle,
    pub attributes: *const LaunchAttribute,
    pub attribute_count: c_uint,
}

#[repr(C, align(8))]
#[derive(Clone, Copy, Default)]
pub struct LaunchAttribute {
    pub id: c_uint,
    pub padding: c_uint,
    pub value: [c_uint; 16],
}

#[repr(C, align(8))]
#[derive(Default)]
pub struct PoolProperties {
    pub allocation_type: c_uint,
    pub handle_types: c_uint,
    pub location_type: c_uint,
    pub device: c_int,
    pub reserved: [u64; 9],
}

#[link(name = "cuda")]
unsafe extern "C" {
    fn cuGetErrorName(code: c_int, name: *mut *const c_char) -> c_int;
    pub fn cuInit(flags: c_uint) -> c_int;
    pub fn cuDriverGetVersion(version: *mut c_int) -> c_int;
    pub fn cuDeviceGetCount(count: *mut c_int) -> c_int;
    pub fn cuDeviceGet(device: *mut c_int, ordinal: c_int) -> c_int;
    pub fn cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: c_int) -> c_int;
    pub fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int) -> c_int;
    pub fn cuCtxGetCurrent(context: *mut Handle) -> c_int;
    pub fn cuCtxSetCurrent(context: Handle) -> c_int;

    pub fn cuStreamCreate(stream: *mut Handle, flags: c_uint) -> c_int;
    pub fn cuStreamDestroy_v2(stream: Handle) -> c_int;
    pub fn cuStreamSynchronize(stream: Handle) -> c_int;
    pub fn cuStreamGetCtx(stream: Handle, context: *mut Handle) -> c_int;

    pub fn cuStreamIsCapturing(stream: Handle, status: *mut c_int) -> c_int;
    pub fn cuStreamBeginCapture_v2(stream: Handle, mode: c_int) -> c_int;
    pub fn cuStreamEndCapture(stream: Handle, graph: *mut Handle) -> c_int;
    pub fn cuGraphInstantiateWithFlags(executable: *mut Handle, graph: Handle, flags: u64)
    -> c_int;
    pub fn cuGraphLaunch(executable: Handle, stream: Handle) -> c_int;
    pub fn cuGraphDestroy(graph: Handle) -> c_int;
    pub fn cuGraphExecDestroy(executable: Handle) -> c_int;

    pub fn cuMemAlloc_v2(address: *mut u64, bytes: usize) -> c_int;
    pub fn cuMemFree_v2(address: u64) -> c_int;
    pub fn cuMemHostAlloc(pointer: *mut *mut c_void, bytes: usize, flags: c_uint) -> c_int;
    pub fn cuMemPoolCreate(pool: *mut Handle, properties: *const PoolProperties) -> c_int;
    pub fn cuMemPoolSetAttribute(pool: Handle, attribute: c_int, value: *const c_void) -> c_int;
    pub fn cuMemAllocFromPoolAsync(
        address: *mut u64,
        bytes: usize,
        pool: Handle,
        stream: Handle,
    ) -> c_int;
    pub fn cuMemFreeAsync(address: u64, stream: Handle) -> c_int;
    pub fn cuMemsetD8Async(address: u64, byte: u8, bytes: usize, stream: Handle) -> c_int;
    pub fn cuMemsetD32Async(address: u64, word: u32, words: usize, stream: Handle) -> c_int;
    pub fn cuMemcpyHtoDAsync_v2(
        to: u64,
        from: *const c_void,
        bytes: usize,
        stream: Handle,
    ) -> c_int;
    pub fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle) -> c_int;
    pub fn cuPointerGetAttributes(
        count: c_uint,
        attributes: *const c_int,
        values: *const *mut c_void,
        address: u64,
    ) -> c_int;

    pub fn cuModuleLoadData(module: *mut Handle, image: *const c_void) -> c_int;
    pub fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char)
    -> c_int;
    pub fn cuFuncGetAttribute(value: *mut c_int, attribute: c_int, function: Handle) -> c_int;
    pub fn cuFuncSetAttribute(function: Handle, attribute: c_int, value: c_int) -> c_int;
    pub fn cuLaunchKernelEx(
        config: *const LaunchConfig,
        function: Handle,
        arguments: *const *const c_void,
        extra: *const *const c_void,
    ) -> c_int;
}

/// Calls the driver, and turns its code into a `Result`.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $function($($argument),*) {
            0 => Ok(()),
            code => Err($crate::cuda::driver::error(stringify!($function), code)),
        }
    };
}
pub(crate) use call;

#[cold]
pub fn error(call: &'static str, code: c_int) -> Error {
    let mut name = std::ptr::null();
    // SAFETY: on success the driver gives a static C string.
    let name = unsafe {
        match cuGetErrorName(code, &mut name) {
            0 => CStr::from_ptr(name).to_string_lossy().into_owned(),
            _ => "an unknown error".to_owned(),
        }
    };
    Error::Driver { call, name, code }
}

/// The error of a call that needed `bytes` of device memory.
pub fn allocation_error(error: Error, bytes: usize) -> Error {
    match error {
        Error::Driver { code: OUT_OF_MEMORY, .. } => Error::OutOfMemory { bytes },
        error => error,
    }
}
