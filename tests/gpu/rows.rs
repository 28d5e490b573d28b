//! The rows that only a GPU has.

use parprim::{Cuda, Error};

use crate::conformance::rows::{longest, some};
use crate::harness::{Case, Effort, Kind, Role, Tester};

/// Raw views can overlap, as borrows on the CPU cannot. An output that does is an error.
pub fn aliasing(tester: &mut Tester<Cuda>, kinds: &[Kind<Cuda>]) {
    for kind in some(tester, kinds, 20) {
        let case = Case { count: None, in_place: false, ..tester.case(500) };
        let good = (kind.script)(&case);
        let bad = good.failing(Error::Overlap { output: "", other: "" });
        let mut plan = tester.plan(kind, &case, good.capacity);
        let arguments = good.buffers.iter().enumerate();
        let arguments =
            arguments.filter(|(_, it)| it.role != Role::Slot && it.len * it.item.size() > 0);
        for (output, _) in arguments.clone().filter(|(_, buffer)| buffer.after.is_some()) {
            for (other, buffer) in arguments.clone().filter(|&(other, _)| other != output) {
                let last_item = (buffer.len - 1) * buffer.item.size();
                let shift = tester.rng.pick(&[0, last_item]);
                tester.check_with(kind, &case, &bad, |args| {
                    // Rounding down keeps the view aligned, and its first item still covers that byte.
                    let align = good.buffers[output].item.align();
                    args.addresses[output] = (args.addresses[other] + shift) / align * align;
                    plan.run(args)
                });
            }
        }
        tester.check_with(kind, &case, &good, |args| plan.run(args));
    }
}

/// A run is captured once, before its plan has ever run, and replayed on other data and counts.
pub fn graphs(tester: &mut Tester<Cuda>, kinds: &[Kind<Cuda>]) {
    for (turn, kind) in some(tester, kinds, 10).into_iter().enumerate() {
        let len = longest(kind, turn, [50_000, 300, 5000, 400_000, 20_000][turn % 5]);
        let mut case = tester.case(len);
        case.count = (turn % 2 == 1).then_some(0);
        let mut plan = tester.plan(kind, &case, (kind.script)(&case).capacity);
        if turn % 3 == 2 {
            plan.soil();
        }
        // Initcheck tests a graph's copy of a result at the launch, before the kernels have written it.
        if Effort::get().is_under("initcheck") {
            tester.check_with(kind, &case, &(kind.script)(&case), |args| plan.run(args));
        }
        let mut graph = None;
        for replay in 0..5 {
            let other = tester.case(len);
            case = Case { replay, keys: other.keys, ..case };
            case.count = case.count.map(|_| tester.rng.up_to(len) as u64);
            tester.check_with(kind, &case, &(kind.script)(&case), |args| {
                if graph.is_none() {
                    // SAFETY: the plan outlives the graph, and each replay's buffers are where these are.
                    graph = Some(unsafe { args.backend.capture(|| plan.run(args)) }?);
                }
                graph.iter().try_for_each(|graph| graph.replay())
            });
        }
    }
}
