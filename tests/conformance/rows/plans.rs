//! Rows about plans: their state between runs, and their scratch.

use parprim::Error;

use super::{longest, some};
use crate::harness::{Case, Effort, Kind, Scratch, Target, Tester};

/// One plan, run long, short and long again: first as made, and then on junk scratch and through
/// the wrap of its epoch.
pub fn reuse<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for (turn, kind) in some(tester, kinds, 6).into_iter().enumerate() {
        let long = longest(kind, turn, 20_000 + tester.rng.up_to(500_000 >> turn.min(3)));
        // This sets k, which is then sometimes too large for the short runs.
        let first = tester.case([200, long][turn % 2]);
        let mut plan = tester.plan(kind, &first, 2 * long + 8);
        for (run, len) in
            [long, 200, long, 0, long / 3, 1, long, 3000, long].into_iter().enumerate()
        {
            if run == 4 {
                plan.soil();
            }
            let case = Case { options: first.options.clone(), ..tester.case(len) };
            tester.check_with(kind, &case, &(kind.script)(&case), |args| plan.run(args));
        }
    }
}

/// Scratch stays within its limit, and a capacity that no memory could hold is an error.
pub fn scratch<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let powers = (0..=24).step_by(if Effort::get().sanitizer.is_some() { 12 } else { 1 });
    let mut capacities = Vec::from_iter(powers.flat_map(|power| [1 << power, (1 << power) + 1]));
    capacities.extend([0, 3 << 23]);
    capacities.sort_unstable();
    for kind in some(tester, kinds, kinds.len().min(34)) {
        let (case, mut last) = (tester.case(100), 0);
        let any_k = tester.case(1 << 22);
        // Larger capacities of wide items would take more memory than tests that run together have.
        for &capacity in capacities.iter().filter(|&capacity| capacity * kind.item_bytes < 1 << 28)
        {
            let (bytes, input) = (
                tester.plan(kind, &any_k, capacity).scratch_bytes,
                capacity * kind.item_bytes.max(1),
            );
            let (least, most) = match kind.scratch {
                Scratch::OneCopy => (last, input + input / 20 + 16_000_000),
                _ => (0, input / 100 + 1_000_000),
            };
            let name = &kind.name;
            assert!(
                (least..=most).contains(&bytes),
                "{name} for {capacity}: {bytes} is not in {least}..={most}"
            );
            last = bytes;
        }
        for capacity in [usize::MAX, usize::MAX / 2 + 2, usize::MAX / 8 + 2] {
            // A plan whose scratch does not grow with its capacity has nothing to refuse.
            match (kind.plan)(&tester.backend, &case.options, capacity) {
                Err(Error::OutOfMemory { .. }) => tester.check(kind, &case),
                Err(error) => panic!("{} for {capacity}: {error}", kind.name),
                Ok(mut plan) => {
                    let case = Case { options: case.options.clone(), ..tester.case(50_000) };
                    tester.check_with(kind, &case, &(kind.script)(&case), |args| plan.run(args));
                }
            }
        }
    }
}
