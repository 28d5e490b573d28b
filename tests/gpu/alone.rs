//! Tests of streams and contexts, which would disturb others or be disturbed. Their module's name
//! puts them first, so that they rarely wait for the device.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{PoisonError, RwLockWriteGuard};
use std::time::Duration;

use parprim::cuda::KernelPath;
use parprim::cuda::cust::memory::{CopyDestination, DeviceBuffer};
use parprim::op::Add;
use parprim::{Backend, Config, Cuda, Error, Plan, Result};

use crate::harness::driver::*;
use crate::harness::{Args, Due, Tester, primitives};

fn alone() -> (RwLockWriteGuard<'static, ()>, Cuda) {
    let lock = crate::DEVICE.write().unwrap_or_else(PoisonError::into_inner);
    (lock, Cuda::new(0).expect("these tests need a GPU"))
}

#[test]
fn a_missing_device_is_an_error() {
    let (_alone, gpu) = alone();
    assert!(matches!(Cuda::new(999), Err(Error::NoSuchDevice { device: 999, count: 1.. })));
    assert_eq!(gpu.portable().kernel_path(), KernelPath::Portable);
}

#[test]
fn a_plain_copy_sees_the_finished_run() -> Result<()> {
    const LEN: usize = 1 << 20;
    let (_alone, gpu) = alone();
    let mut items = DeviceBuffer::from_slice(&vec![1u32; LEN]).unwrap();
    let mut plan = Plan::new(&gpu, Config::scan(Add), LEN)?;
    extern "C" fn delay(_: *mut c_void) {
        std::thread::sleep(Duration::from_millis(30));
    }
    // SAFETY: the stream is alive. The delay keeps the run queued until well after the copy is asked for.
    succeed(unsafe { cuLaunchHostFunc(gpu.raw_stream(), delay, null_mut()) });
    plan.run_in_place(&mut items)?;
    let mut sums = vec![0; LEN];
    items.copy_to(&mut sums).unwrap();
    assert!(sums.into_iter().eq(1..=LEN as u32));
    Ok(())
}

#[test]
fn a_buffer_of_another_context_is_an_error() -> Result<()> {
    let (_alone, gpu) = alone();
    let (mut ours, mut plan) = (gpu.upload(&[1u32, 2, 3])?, Plan::new(&gpu, Config::scan(Add), 3)?);
    let (mut other, mut current) = (null_mut(), null_mut());
    // SAFETY: the out-parameter is valid. The new context becomes current.
    succeed(unsafe { cuCtxCreate_v2(&mut other, 0, 0) });
    let theirs = DeviceBuffer::from_slice(&[7u32; 3]).unwrap();

    let error = Error::ForeignBuffer { argument: "input", device: 0 };
    assert_eq!(plan.run(&theirs, &mut ours), Err(error));
    plan.run_in_place(&mut ours)?;
    assert_eq!(gpu.download(&ours)?, [1, 3, 6]);

    drop(theirs);
    // SAFETY: the out-parameter is valid, and nothing is left in the context.
    unsafe {
        succeed(cuCtxGetCurrent(&mut current));
        succeed(cuCtxDestroy_v2(other));
    }
    assert_eq!(current, other, "the caller's context is left current");
    Ok(())
}

#[test]
fn runs_finish_while_another_stream_is_blocked() -> Result<()> {
    let (_alone, blocked) = alone();
    let gpu = Cuda::new(0)?;
    let mut tester = Tester::new(&gpu, "streams");
    // Snippets launch as the built-in kernels do, and compiling them here would hold up every other test.
    for kinds in primitives::built_in_families() {
        let (kind, case) = (tester.rng.choose(&kinds), tester.case(200_000));
        let script = (kind.script)(&case);
        let mut plan = tester.plan(kind, &case, script.capacity);
        // The driver may load a kernel at its first launch, and waits for every stream to do so.
        tester.check_with(kind, &case, &script, |args| plan.run(args));

        let args = Args::new(&gpu, &script, tester.stage.load(&case, &script));
        let gate = Gate::close(blocked.raw_stream());
        plan.run(&args).and_then(|()| gpu.wait())?;
        gate.open();
        blocked.wait()?;
        assert_eq!(tester.stage.compare(&script, Due::Gold), Ok(()), "{}", kind.name);
    }
    Ok(())
}
