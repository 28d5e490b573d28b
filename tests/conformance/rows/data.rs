//! Rows about what buffers hold and where they lie.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{cross, share, some};
use crate::harness::{Case, Effort, FlagFormat, Form, Kind, Pattern, Shape, Target, Tester};

/// Any case at all equals `gold`. A failure is shrunk to the least length that shows it.
pub fn properties<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let config = Config {
        cases: Effort::get().scale(300) as u32,
        rng_seed: RngSeed::Fixed(tester.rng.bits()),
        max_shrink_iters: 60,
        failure_persistence: None,
        ..Config::default()
    };
    let len = (0..=17u32).no_shrink().prop_flat_map(|power| 0..=1usize << power);
    let cases = ((0..kinds.len(), any::<u64>()).no_shrink(), len);
    let tester = RefCell::new(tester);
    let outcome = TestRunner::new(config).run(&cases, |((kind, seed), len)| {
        let (kind, case) = (&kinds[kind], Case::new(seed, len));
        let outcome = tester.borrow_mut().attempt(kind, &case);
        outcome.map_err(|why| TestCaseError::fail(format!("{}: {why}\n  {case:?}", kind.name)))
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Each buffer shifted by its own number of items.
pub fn shifted<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for kind in some(tester, kinds, 200) {
        let len = tester.rng.magnitude(100_000);
        let case = Case { shifted: true, ..tester.case(len) };
        tester.check(kind, &case);
    }
}

/// Every pattern of flags in every format.
pub fn flags<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let cases = cross(&cross(Pattern::ALL, FlagFormat::ALL), &[40, 3000, 150_000]);
    for ((pattern, flag_format), most) in share(tester, cases) {
        let (kind, len) = (tester.rng.choose(kinds), most - tester.rng.up_to(most / 2));
        let (form, shape) = (Form::Flags, Shape::Pattern);
        let case = Case { pattern, flag_format, form, shape, ..tester.case(len).in_full() };
        tester.check(kind, &case);
    }
}

/// Every shape of segments in every form.
pub fn segments<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    use Shape::*;
    let forms = [&[Form::Flags], Form::SPANS, Form::RUNS].concat();
    let shapes = [One, Even(1), Even(32), Even(4096), UpTo(1), UpTo(9), Mixed, GiantsAmongEmpties];
    for ((form, shape), most) in share(tester, cross(&cross(&forms, &shapes), &[300, 100_000])) {
        let (kind, len) = (tester.rng.choose(kinds), most - tester.rng.up_to(most / 2));
        let case = Case { form, shape, ..tester.case(len) };
        tester.check(kind, &case);
    }
}

/// Long inputs whose mean segment says little of the longest.
pub fn skewed_segments<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let shapes =
        [Shape::GiantsAmongShort, Shape::GiantsAmongShort, Shape::Mixed, Shape::UpTo(9000)];
    let lengths = if B::QUEUED { [700_000, 1_300_000] } else { [70_000, 130_000] };
    for ((form, shape), most) in share(tester, cross(&cross(Form::SPANS, &shapes), &lengths)) {
        let (kind, len) = (tester.rng.choose(kinds), most - tester.rng.up_to(most / 8));
        let case = Case { form, shape, ..tester.case(Effort::get().shorten(len)) };
        tester.check(kind, &case);
    }
}
