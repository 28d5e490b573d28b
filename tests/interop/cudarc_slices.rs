//! cudarc's streams, slices and events.

use std::time::Duration;

use parprim::cuda::Cudarc;
use parprim::cuda::cudarc::driver::CudaContext;
use parprim::prelude::*;

use crate::support::{Gate, gpu};

/// Opens `gate` after long enough that work which failed to wait for it has run.
fn open_late(gate: Gate) {
    std::thread::sleep(Duration::from_millis(50));
    gate.open();
}

#[test]
fn slices_and_views_work_on_every_kind_of_stream() {
    let _turn = gpu();
    let context = CudaContext::new(0).unwrap();
    for stream in
        [context.default_stream(), context.per_thread_stream(), context.new_stream().unwrap()]
    {
        let cudarc = Cudarc::new(&stream).unwrap();
        let input = stream.clone_htod(&[1u8, 2, 3, 4]).unwrap();
        let mut output = stream.alloc_zeros::<u8>(5).unwrap();
        let (from, mut to) = (input.slice(1..), output.slice_mut(2..));
        cudarc.backend().copy(&cudarc.input(&from), &mut cudarc.output(&mut to)).unwrap();
        assert_eq!(stream.clone_dtoh(&output).unwrap(), [0, 0, 2, 3, 4]);
    }
}

#[test]
fn a_run_waits_for_another_streams_write() {
    let _turn = gpu();
    let context = CudaContext::new(0).unwrap();
    let (ours, theirs) = (context.new_stream().unwrap(), context.new_stream().unwrap());
    let cudarc = Cudarc::new(&ours).unwrap();
    let [mut input, mut output] = [7u32, 8].map(|item| ours.clone_htod(&[item]).unwrap());

    let gate = Gate::close(theirs.cu_stream().cast());
    theirs.memset_zeros(&mut input).unwrap();
    cudarc.backend().copy(&cudarc.input(&input), &mut cudarc.output(&mut output)).unwrap();
    open_late(gate);
    assert_eq!(ours.clone_dtoh(&output).unwrap(), [0]);
}

#[test]
fn other_streams_wait_for_a_runs_read_and_write() {
    let _turn = gpu();
    let context = CudaContext::new(0).unwrap();
    let [ours, writer, reader] = [(); 3].map(|()| context.new_stream().unwrap());
    let cudarc = Cudarc::new(&ours).unwrap();
    let [mut input, mut output, mut seen] =
        [7u32, 8, 9].map(|item| ours.clone_htod(&[item]).unwrap());
    ours.synchronize().unwrap();

    let gate = Gate::close(ours.cu_stream().cast());
    cudarc.backend().copy(&cudarc.input(&input), &mut cudarc.output(&mut output)).unwrap();
    writer.memset_zeros(&mut input).unwrap();
    reader.memcpy_dtod(&output, &mut seen).unwrap();
    open_late(gate);
    assert_eq!(reader.clone_dtoh(&seen).unwrap(), [7]);
}
