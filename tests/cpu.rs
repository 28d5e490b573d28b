//! The conformance suite on the CPU, and what only the CPU promises.

#[macro_use]
mod conformance;
#[allow(dead_code, unused_imports, reason = "some of it serves only a GPU")]
mod harness;

use parprim::Cpu;
use rayon::prelude::*;

use harness::{Case, Tester, primitives};

const EVERY_PAIR: bool = true;

fn with_backend(test: impl FnOnce(&Cpu)) {
    test(&Cpu::new());
}

conformance!();

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

#[test]
fn floats_do_not_depend_on_the_number_of_threads() {
    let sums =
        |threads| pool(threads).install(|| conformance::floats::rounded_sums(&Cpu::new(), 0));
    let alone = sums(1).unwrap();
    for threads in [2, 3, 16] {
        assert!(sums(threads).unwrap() == alone, "the bits differ on {threads} threads");
    }
}

/// Calls from inside a parallel job, on pools of one thread and of more than there are cores.
#[test]
fn runs_nest_in_any_pool() {
    for threads in [1, 3, 16] {
        pool(threads).install(|| {
            primitives::families().into_par_iter().enumerate().for_each(|(family, kinds)| {
                let mut tester = Tester::new(&Cpu::new(), &format!("{family} on {threads}"));
                let (kind, case): (_, Case) = (tester.rng.choose(&kinds), tester.case(400_000));
                tester.check(kind, &case);
            });
        });
    }
}
