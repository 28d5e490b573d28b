use std::alloc::Layout;

use parprim::primitive::{Map, Zip};
use parprim::{Config, gold};

use crate::harness::kind::runner;
use crate::harness::{Case, Functions, Kind, Role, Script, Word, functions};

pub fn map<B: Functions>() -> Vec<Kind<B>> {
    vec![
        Kind::new::<u32>("map", 4, scramble_script, |backend, _, capacity| {
            let config = Config::<Map<u32, u32, _>>::map(B::scramble());
            runner!(backend, config, capacity, |plan, args| match args.has("input") {
                true => plan.run(&args.input("input"), &mut args.output("output")),
                false => plan.run_in_place(&mut args.output("output")),
            })
        }),
        Kind::new::<(u8, u64)>("map", 8, spread_script, |backend, _, capacity| {
            runner!(backend, Config::<Map<u8, u64, _>>::map(B::spread()), capacity, |plan, args| {
                plan.run(&args.input("input"), &mut args.output("output"))
            })
        }),
        Kind::new::<(u32, u8)>("zip", 5, subtract_script, |backend, _, capacity| {
            let config = Config::<Zip<u32, u8, u32, _>>::zip(B::subtract());
            runner!(backend, config, capacity, |plan, args| {
                let (right, output) = (&args.input("right"), &mut args.output("output"));
                match args.has("left") {
                    true => plan.run(&args.input("left"), right, output),
                    false => plan.run_in_place(output, right),
                }
            })
        }),
    ]
}

fn start(case: &Case) -> (Script, Vec<Word>) {
    (Script::new(case, case.len), case.contents("items").words(case.len))
}

fn scramble_script(case: &Case) -> Script {
    let (mut script, items) = start(case);
    let output = gold::map(&items[..script.live], |item| functions::scramble(item as u32).into());
    script.transform(case.in_place, ["input", "output"], Layout::new::<u32>(), [items, output]);
    script
}

fn spread_script(case: &Case) -> Script {
    let (mut script, items) = start(case);
    let output = gold::map(&items[..script.live], |item| functions::spread(item as u8).into());
    script.input("input", Layout::new::<u8>(), items);
    script.output("output", Layout::new::<u64>(), output);
    script
}

fn subtract_script(case: &Case) -> Script {
    let (mut script, left) = start(case);
    let (len, role) = if case.extra { (1, Role::Sized) } else { (case.len, Role::PerItem) };
    let right = case.contents("right").words(len);
    let mut output = gold::zip(&left, &right, |a, b| functions::subtract(a as u32, b as u8).into());
    output.truncate(script.live);
    script.transform(case.in_place, ["left", "output"], Layout::new::<u32>(), [left, output]);
    script.input("right", Layout::new::<u8>(), right).role = role;
    script
}
