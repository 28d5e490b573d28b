//! cust's streams and buffers, raw handles, threads and contexts.

use std::sync::Arc;

use parprim::cuda::cudarc::driver::{CudaContext, sys};
use parprim::cuda::cust::context::legacy::{Context, ContextFlags};
use parprim::cuda::cust::device::Device;
use parprim::cuda::cust::memory::{CopyDestination, DeviceBuffer};
use parprim::cuda::cust::stream::{Stream, StreamFlags};
use parprim::cuda::{Buffer, Cudarc};
use parprim::op::Add;
use parprim::prelude::*;
use parprim::{Cuda, Error, View, ViewMut};

use crate::support::{Gate, gpu, noise};

fn current_context() -> sys::CUcontext {
    let mut context = std::ptr::null_mut();
    // SAFETY: the out-parameter is valid.
    unsafe { sys::cuCtxGetCurrent(&mut context).result().unwrap() };
    context
}

#[test]
fn a_plain_cust_copy_sees_the_finished_result() {
    let (_turn, gpu) = gpu();
    let mut items = DeviceBuffer::from_slice(&vec![0u32; 1 << 22]).unwrap();
    gpu.iota(0, &mut items).unwrap();
    assert!(items.as_host_vec().unwrap().into_iter().eq(0..1 << 22));
}

#[test]
fn runs_go_to_the_callers_cust_stream() {
    let _turn = gpu();
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None).unwrap());
    let gpu = Cuda::from_cust_stream(0, stream.clone()).unwrap();
    assert_eq!(gpu.raw_stream(), stream.as_inner().cast());
    drop(stream);

    let (mut items, mut host) = (DeviceBuffer::from_slice(&[0u64; 3]).unwrap(), [0; 3]);
    gpu.iota(7, &mut items).unwrap();
    items.copy_to(&mut host).unwrap();
    assert_eq!(host, [7, 8, 9]);
}

#[test]
fn raw_streams_and_addresses_work() {
    let (_turn, owner) = gpu();
    let (input, mut output) =
        (owner.upload(&[1u16, 2, 3]).unwrap(), owner.zeros::<u16>(3).unwrap());
    for (stream, len) in [(std::ptr::null_mut(), 2), (owner.raw_stream(), 3)] {
        // SAFETY: the streams and buffers outlive the wait.
        unsafe {
            let gpu = Cuda::from_raw_stream(0, stream).unwrap();
            let from = View::<Cuda, u16>::from_raw(input.view().address(), len);
            gpu.copy(&from, &mut ViewMut::from_raw(output.view_mut().address(), len)).unwrap();
            gpu.wait().unwrap();
        }
        assert_eq!(owner.download(&output.slice(..len)).unwrap(), [1, 2, 3][..len]);
    }
}

#[test]
fn host_memory_and_missing_devices_are_refused() {
    let (_turn, gpu) = gpu();
    let mut host = [0u32; 4];
    // SAFETY: the view is refused before anything uses it.
    let mut view = unsafe { ViewMut::<Cuda, u32>::from_raw(host.as_mut_ptr() as u64, 4) };
    assert_eq!(gpu.fill(1, &mut view), Err(Error::ForeignBuffer { argument: "output", device: 0 }));
    assert!(matches!(Cuda::new(4096), Err(Error::NoSuchDevice { device: 4096, count: 1.. })));
}

#[test]
fn another_context_is_left_current_and_what_it_holds_is_refused() {
    let (_turn, gpu) = gpu();
    let mut ours = gpu.zeros::<u32>(2).unwrap();
    let device = Device::get_device(0).unwrap();
    let _other = Context::create_and_push(ContextFlags::SCHED_AUTO, device).unwrap();
    let other = current_context();
    let mut theirs = DeviceBuffer::from_slice(&[0u32; 2]).unwrap();
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None).unwrap());

    gpu.fill(5, &mut ours).unwrap();
    assert_eq!(gpu.download(&ours).unwrap(), [5, 5]);
    assert_eq!(current_context(), other);

    let foreign = |argument| Some(Error::ForeignBuffer { argument, device: 0 });
    assert_eq!(gpu.fill(5, &mut theirs).err(), foreign("output"));
    assert_eq!(Cuda::from_cust_stream(0, stream).err(), foreign("stream"));

    // SAFETY: the context is alive, and the wrapper, which would destroy it, is never dropped.
    let wrapped = unsafe { CudaContext::from_raw_context(0, device.as_raw(), other) };
    let wrapped = std::mem::ManuallyDrop::new(wrapped.unwrap());
    assert_eq!(Cudarc::new(&wrapped.default_stream()).err(), foreign("stream"));
}

#[test]
fn handles_work_from_new_threads() {
    let (_turn, gpu) = gpu();
    let mut buffers: Vec<_> = (0..8).map(|_| gpu.zeros::<u32>(1000).unwrap()).collect();
    std::thread::scope(|scope| {
        for (start, items) in (0..).zip(&mut buffers) {
            let gpu = &gpu;
            scope.spawn(move || {
                gpu.iota(start, items).unwrap();
                assert!(gpu.download(items).unwrap().into_iter().eq(start..start + 1000));
            });
        }
    });
}

#[test]
fn a_plan_is_made_run_and_dropped_on_different_threads() {
    let (_turn, gpu) = gpu();
    let mut items = gpu.upload(&[1u32; 5000]).unwrap();
    let mut plan = Plan::new(&gpu, Config::scan(Add), 5000).unwrap();
    std::thread::scope(|scope| scope.spawn(|| plan.run_in_place(&mut items).unwrap()).join())
        .unwrap();
    std::thread::spawn(|| drop(plan)).join().unwrap();
    assert!(gpu.download(&items).unwrap().into_iter().eq(1..=5000));
}

#[test]
fn a_fault_reaches_its_own_handle_once() {
    let (_turn, other) = gpu();
    let (indices, mut output) = (other.upload(&[3u32]).unwrap(), other.zeros::<u32>(1).unwrap());
    let gpu = Cuda::new(0).unwrap();
    gpu.gather(&indices, &indices, &mut output).unwrap();
    assert_eq!(gpu.clone().wait(), Err(Error::BadIndex));
    assert_eq!((gpu.wait(), other.wait()), (Ok(()), Ok(())));

    // This fault comes after its handle has gone, and must reach no later one.
    let gate = Gate::close(other.raw_stream());
    // SAFETY: `other` keeps its stream alive.
    let brief = unsafe { Cuda::from_raw_stream(0, other.raw_stream()) }.unwrap();
    brief.gather(&indices, &indices, &mut output).unwrap();
    drop(brief);
    let later = Cuda::new(0).unwrap();
    gate.open();
    assert_eq!((other.wait(), later.wait()), (Ok(()), Ok(())));
    assert_eq!(Cuda::new(0).unwrap().wait(), Ok(()));
}

#[test]
fn one_off_calls_wait_neither_on_the_host_nor_for_another_stream() {
    let (_turn, blocked) = gpu();
    let gpu = Cuda::new(0).unwrap();
    let mut host = noise::<u32>(1, 100_000);
    let [mut first, mut second] = [(); 2].map(|()| gpu.upload(&host).unwrap());
    let mut sums = gpu.zeros(host.len()).unwrap();
    // Loading kernels may wait for the whole device, so do that first.
    let mut work = |gpu: &Cuda, keys: &mut Buffer<u32>| {
        gpu.sort(keys).unwrap();
        gpu.scan(Add, keys, &mut sums).unwrap();
    };
    work(&blocked, &mut first);
    blocked.wait().unwrap();

    let gate = Gate::close(blocked.raw_stream());
    work(&blocked, &mut first);
    work(&gpu, &mut second);
    let sorted = gpu.download(&second).unwrap();
    gate.open();
    host.sort();
    assert_eq!(sorted, host);
}
