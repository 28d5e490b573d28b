//! Rows about arguments that are wrong.

use parprim::{Error, Rows};

use super::some;
use crate::harness::{
    Case, FlagFormat, Form, Kind, Rng, Role, Scratch, Script, Target, Tester, Word,
};

/// Each mistake that the host can see is an error, with nothing written and the plan still usable.
pub fn bad_arguments<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for kind in some(tester, kinds, 40) {
        let len = 10 + tester.rng.magnitude(3000);
        let case = Case { count: Some(len as u64 - 1), ..tester.case(len) };
        let good = (kind.script)(&case);
        let mut plan = tester.plan(kind, &case, good.capacity + 1);
        for script in mistakes(&good).iter().chain([&good]) {
            tester.check_with(kind, &case, script, |args| plan.run(args));
        }
        if kind.scratch != Scratch::NoPlan && good.capacity > 0 {
            let mut plan = tester.plan(kind, &case, good.capacity - 1);
            let script = good.failing(Error::Capacity { argument: "", needed: 0, capacity: 0 });
            tester.check_with(kind, &case, &script, |args| plan.run(args));
        }
    }
}

fn mistakes(good: &Script) -> Vec<Script> {
    let mut mistakes = Vec::new();
    let mut add = |error, mistake: &dyn Fn(&mut Script)| {
        mistakes.push(good.failing(error));
        mistake(mistakes.last_mut().unwrap());
    };
    let (per_item, sized) = (good.with_role(Role::PerItem), good.with_role(Role::Sized));
    // A lone buffer sets the length, and the first of several may spoil the rows before it is compared.
    for &index in per_item.iter().skip(1).chain(&sized) {
        let error = Error::Length { argument: "", expected: 0, actual: 0 };
        add(error, &|script| script.buffers[index].len += 1);
    }
    for role in [Role::Sized, Role::Table] {
        for which in 0..good.with_role(role).len() {
            let error = Error::MisplacedCount { argument: "" };
            add(error, &|script| script.counted = Some((role, which)));
        }
    }
    if good.len > 0 && good.rows.is_some() {
        for (length, pitch) in [(3, 2), (1, 0), (good.len + 1, good.len + 1)] {
            let error = Error::Rows { length, pitch, len: good.len };
            add(error, &|script| script.rows = Some(Rows { length, pitch }));
        }
    }
    if good.flag_format == FlagFormat::Bits {
        for offset in [good.bit_offset + 8, usize::MAX] {
            add(Error::BitFlags { offset, len: 0, bytes: 0 }, &|script| script.bit_offset = offset);
        }
    }
    mistakes
}

/// Bad offsets and indices are reported, nothing outside the outputs changes, and the plan still works.
pub fn junk<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let fallible = |kind: &&Kind<B>| {
        let script = (kind.script)(&Case { form: Form::Offsets32, ..Case::new(0, 1) });
        script.position("offsets").or(script.position("table")).is_some()
    };
    // Stray accesses are what a sanitizer is for, so this row keeps a minimum of its own.
    let mut chosen = some(tester, kinds, 80);
    chosen.retain(fallible);
    chosen.extend(kinds.iter().filter(fallible).cycle().step_by(5).take(12));
    for (turn, kind) in chosen.into_iter().enumerate() {
        let len = tester.rng.pick(&[30, 3000, 70_000]) + tester.rng.up_to(30);
        let form = tester.rng.pick(&[Form::Offsets32, Form::Offsets64]);
        let count = (turn % 4 == 0).then_some(len as u64 / 2);
        let case = Case { form, count, ..tester.case(len) };
        let good = (kind.script)(&case);
        let bad = corrupt(&good, turn, &mut tester.rng);
        let mut plan = tester.plan(kind, &case, good.capacity);
        for script in [&bad, &good] {
            tester.check_with(kind, &case, script, |args| plan.run(args));
        }
    }
}

fn corrupt(good: &Script, turn: usize, rng: &mut Rng) -> Script {
    let (name, error, least_bad) = match good.position("table") {
        Some(table) => ("indices", Error::BadIndex, good.buffers[table].len as Word),
        None => ("offsets", Error::BadOffsets, good.live as Word + 1),
    };
    let mut script = good.failing(error);
    let buffer = &mut script.buffers[good.position(name).unwrap()];
    let (bits, words) = (8 * buffer.item.size(), &mut buffer.before);
    let (last, any) = (words.len() - 1, rng.up_to(words.len() - 1));
    match turn % 6 {
        0 => words[last] = least_bad,
        1 => words[any] = (1 << bits) - 1,
        // For 64 bits, the low half alone still looks right.
        2 => words[any] |= 1 << (bits - 1).min(32),
        3 if name == "offsets" => words.reverse(),
        4 if name == "offsets" => {
            // Every other segment is all of the items, so there seems to be far more work than there is room for.
            (0..=last).for_each(|index| words[index] = ((index + 1) % 2 * good.len) as Word);
        }
        _ => {
            words.iter_mut().for_each(|word| *word = rng.up_to(2 * least_bad as usize) as Word);
            words[any] = least_bad;
        }
    }
    // Offsets that are all equal survive reversal.
    if name == "offsets" && words.is_sorted() {
        words[last] = words[last].max(least_bad);
    }
    script
}
