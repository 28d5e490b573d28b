//! The driver calls that tests make themselves. Each returns the driver's code as an integer.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

pub type Handle = *mut c_void;

unsafe extern "C" {
    pub fn cuCtxCreate_v2(context: *mut Handle, flags: c_uint, device: c_int) -> c_int;
    pub fn cuCtxDestroy_v2(context: Handle) -> c_int;
    pub fn cuCtxGetCurrent(context: *mut Handle) -> c_int;
    pub fn cuLaunchHostFunc(
        stream: Handle,
        function: extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> c_int;
    pub fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) -> c_int;
    pub fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle) -> c_int;
    pub fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle) -> c_int;
    pub fn cuMemPoolGetAttribute(pool: Handle, attribute: c_int, value: *mut c_void) -> c_int;
    pub fn cuPointerGetAttribute(value: *mut c_void, attribute: c_int, address: u64) -> c_int;
}

#[track_caller]
pub fn succeed(code: c_int) {
    assert_eq!(code, 0, "the driver call failed");
}

/// Holds up a stream until it is opened.
pub struct Gate(Sender<()>);

impl Gate {
    pub fn close(stream: Handle) -> Self {
        extern "C" fn block(receiver: *mut c_void) {
            // SAFETY: the driver calls this once, with the box made below.
            let receiver = unsafe { Box::<Receiver<()>>::from_raw(receiver.cast()) };
            // Giving up turns a wrong wait into a failure, where it would be a hang.
            let _ = receiver.recv_timeout(Duration::from_secs(5));
        }
        let (sender, receiver) = channel::<()>();
        let receiver = Box::into_raw(Box::new(receiver)).cast();
        // SAFETY: the stream is alive, and the function makes no CUDA calls.
        succeed(unsafe { cuLaunchHostFunc(stream, block, receiver) });
        Self(sender)
    }

    #[track_caller]
    pub fn open(self) {
        self.0.send(()).expect("something waited for the blocked stream");
    }
}
