use parprim::op::Operator;
use parprim::primitive::Reduce;
use parprim::{Config, Input, Item, gold};

use super::fold::{Fold, every_operator};
use crate::harness::kind::runner;
use crate::harness::{Case, Cut, Kind, Script, Target};

pub fn reduce<B: Target>() -> Vec<Kind<B>> {
    every_operator!(whole)
}

pub fn segmented_reduce<B: Target>() -> Vec<Kind<B>> {
    every_operator!(segmented)
}

pub fn whole<B: Target, T: Item, O: Operator<B, T>>(op: O, fold: Fold) -> Kind<B> {
    let script = move |case: &Case| whole_script(fold, case);
    Kind::new::<(T, O)>("reduce", size_of::<T>(), script, move |backend, _, capacity| {
        runner!(backend, Config::<Reduce<T, O>>::reduce(op.clone()), capacity, |plan, args| {
            args.keep("value", plan.run(&args.input("input"))?.view())
        })
    })
}

pub fn segmented<B: Target, T: Item, O: Operator<B, T>>(op: O, fold: Fold) -> Kind<B> {
    let script = move |case: &Case| segmented_script(fold, case);
    Kind::new::<(T, O)>("segmented reduce", size_of::<T>(), script, move |backend, _, capacity| {
        let config = Config::<Reduce<T, O>>::reduce(op.clone()).segmented();
        runner!(backend, config, capacity, |plan, args| {
            args.returned(plan.run(
                &args.input("input"),
                args.segments(),
                &mut args.output("output"),
            ))
        })
    })
}

fn whole_script(fold: Fold, case: &Case) -> Script {
    let (mut script, items) = (Script::new(case, case.len), fold.items(case, case.len));
    let value = gold::reduce(&fold.op(), &items[..script.live]);
    script.input("input", fold.item, items);
    script.result("value", fold.item, value).any_nan = fold.number;
    script
}

fn segmented_script(fold: Fold, case: &Case) -> Script {
    let (mut script, cut) = Cut::new(case, case.form);
    let items = fold.items(case, script.len);
    script.returns(cut.ranges.len());
    let output = cut.ranges.into_iter().map(|range| gold::reduce(&fold.op(), &items[range]));
    script.sized("output", fold.item, cut.outputs, output.collect()).any_nan = fold.number;
    script.input("input", fold.item, items);
    script
}
