//! Capture and replay.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parprim::cuda::Snippet;
use parprim::op::Add;
use parprim::prelude::*;
use parprim::{Cuda, Error};

use crate::support::{both_paths, gpu, noise};

#[test]
fn glue_and_a_first_run_replay_on_new_data() {
    let (_turn, gpu) = gpu();
    let [mut table, mut indices, mut output] = [(); 3].map(|()| gpu.zeros::<u32>(3).unwrap());
    // SAFETY: the body only computes with its argument.
    let mut map =
        Plan::new(&gpu, Config::map(unsafe { Snippet::unary("return 2 - item;") }), 3).unwrap();
    let work = || {
        gpu.iota(0, &mut indices)?;
        map.run_in_place(&mut indices)?;
        gpu.gather(&table, &indices, &mut output)
    };
    // SAFETY: the plan and the buffers outlive the graph.
    let graph = unsafe { gpu.capture(work) }.unwrap();
    assert_eq!(gpu.download(&indices).unwrap(), [0; 3], "capture runs nothing");
    for round in 0..5 {
        gpu.write(&[round, 10, 20], &mut table).unwrap();
        graph.replay().unwrap();
        assert_eq!(gpu.download(&output).unwrap(), [20, 10, round]);
    }
}

#[test]
fn a_chain_through_a_count_replays_on_new_data() {
    const LEN: usize = 50_000;
    let (_turn, gpu) = gpu();
    for gpu in both_paths(&gpu) {
        let [mut input, mut kept] = [(); 2].map(|()| gpu.zeros::<u32>(LEN).unwrap());
        // SAFETY: the body only computes with its argument.
        let odd = unsafe { Snippet::unary("return item & 1;") };
        let mut filter = Plan::new(&gpu, Config::filter(odd), LEN).unwrap();
        let mut sort = Plan::new(&gpu, Config::sort(), LEN).unwrap();
        let work = || {
            let count = filter.run(&input, &mut kept)?;
            sort.run_in_place(&mut kept.up_to_mut(&count))?;
            // A one-off call's scratch is allocated and freed within the graph.
            Plan::new(&gpu, Config::scan(Add), LEN)?.run_in_place(&mut kept.up_to_mut(&count))
        };
        // SAFETY: the plans and the buffers outlive the graph, but for the one that `work` drops.
        let graph = unsafe { gpu.capture(work) }.unwrap();
        for seed in 0..4 {
            let mut expected = noise::<u32>(seed, LEN);
            gpu.write(&expected, &mut input).unwrap();
            graph.replay().unwrap();
            expected.retain(|item| item & 1 == 1);
            expected.sort();
            for i in 1..expected.len() {
                expected[i] = expected[i].wrapping_add(expected[i - 1]);
            }
            assert_eq!(gpu.download(&kept.slice(..expected.len())).unwrap(), expected);
        }
    }
}

#[test]
fn a_handle_may_come_and_go_within_a_capture() {
    let (_turn, gpu) = gpu();
    let mut items = gpu.zeros::<u32>(2).unwrap();
    // SAFETY: `gpu` keeps its stream alive, and the buffer outlives the graph.
    let graph =
        unsafe { gpu.capture(|| Cuda::from_raw_stream(0, gpu.raw_stream())?.fill(4, &mut items)) };
    graph.unwrap().replay().unwrap();
    assert_eq!(gpu.download(&items).unwrap(), [4, 4]);
}

#[test]
fn a_handle_with_spare_scratch_may_go_within_a_capture() {
    let (_turn, gpu) = gpu();
    let (ones, mut sums) = (gpu.upload(&[1u32; 9000]).unwrap(), gpu.zeros(9000).unwrap());
    // SAFETY: `gpu` keeps its stream alive.
    let brief = unsafe { Cuda::from_raw_stream(0, gpu.raw_stream()) }.unwrap();
    brief.scan(Add, &ones, &mut sums).unwrap();
    let (input, output) = (&ones, &mut sums);
    // SAFETY: the buffers outlive the graph, and the plan is made and dropped within it.
    let graph = unsafe { gpu.capture(move || brief.scan(Add, input, output)) }.unwrap();
    gpu.fill(0, &mut sums).unwrap();
    graph.replay().unwrap();
    assert!(gpu.download(&sums).unwrap().into_iter().eq(1..=9000));
}

#[test]
fn the_stream_works_after_a_failed_capture() {
    let (_turn, gpu) = gpu();
    // SAFETY: no graph comes of these.
    unsafe {
        assert!(matches!(gpu.capture(|| gpu.wait()), Err(Error::Driver { .. })));
        assert_eq!(gpu.capture(|| Err(Error::BadOffsets)).err(), Some(Error::BadOffsets));
        assert!(catch_unwind(AssertUnwindSafe(|| gpu.capture(|| panic!("on purpose")))).is_err());
    }
    let mut items = gpu.zeros::<u32>(2).unwrap();
    gpu.iota(1, &mut items).unwrap();
    assert_eq!(gpu.download(&items).unwrap(), [1, 2]);
}
