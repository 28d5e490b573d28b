//! With memory nearly full, making a plan fails cleanly and earlier plans still work.

use parprim::primitive::Sort;
use parprim::{Config, Error, Plan, Result};

use crate::harness::{Args, Due, Stage, Tester, primitives};
use crate::heap;
use crate::machine::Machine;

const LEN: usize = 1_000_000;

pub fn check<B: Machine>() -> Result<()> {
    let backend = &B::open(0);
    let (families, mut tester) = (primitives::built_in_families(), Tester::new(backend, "full"));
    let mut calls = Vec::new();
    for kinds in &families {
        let (kind, case) = (tester.rng.choose(kinds), tester.case(LEN));
        let (script, mut stage) = ((kind.script)(&case), Stage::new(backend));
        let mut plan = tester.plan(kind, &case, script.capacity);
        tester.check_with(kind, &case, &script, |args| plan.run(args));
        let addresses = stage.load(&case, &script);
        calls.push((kind, case, script, stage, plan, addresses));
    }
    // More scratch than the pool of a GPU keeps in hand.
    let large = || Plan::new(backend, Config::<Sort<u32>>::sort(), 200_000_000).map(drop);
    large()?;

    let full = backend.fill_memory();
    assert!(matches!(large(), Err(Error::OutOfMemory { .. })));
    for (kind, case, script, _, plan, addresses) in &mut calls {
        let another = (kind.plan)(backend, &case.options, 1 << 34).err();
        assert!(matches!(another, None | Some(Error::OutOfMemory { .. })), "{another:?}");
        heap::take_largest();
        plan.run(&Args::new(backend, script, addresses.clone()))?;
        assert!(heap::take_largest() < LEN, "{} allocates as much as its input", kind.name);
    }
    backend.wait()?;
    drop(full);

    for (kind, _, script, stage, ..) in &mut calls {
        assert_eq!(stage.compare(script, Due::Gold), Ok(()), "{}", kind.name);
    }
    large()
}
