use std::alloc::Layout;

use parprim::primitive::{Filter, Find};
use parprim::{Config, Item, Unary, gold};

use crate::harness::kind::runner;
use crate::harness::{Case, Functions, Kind, Script, Word};

pub fn filter<B: Functions>() -> Vec<Kind<B>> {
    vec![
        all(B::odd_byte()),
        all(B::odd_word()),
        all(B::odd_shear()),
        first(B::odd_byte()),
        first(B::odd_word()),
        first(B::odd_shear()),
    ]
}

fn all<B: Functions, T: Item, F: Unary<B, T, bool>>(odd: F) -> Kind<B> {
    let script = |case: &Case| filter_script(Layout::new::<T>(), case);
    Kind::new::<T>("filter", size_of::<T>(), script, move |backend, _, capacity| {
        runner!(backend, Config::<Filter<T, F>>::filter(odd.clone()), capacity, |plan, args| {
            let (input, output) = (&args.input("input"), &mut args.output("output"));
            args.returned(match args.has("rejected") {
                true => plan.run_partition(input, output, &mut args.output("rejected")),
                false => plan.run(input, output),
            })
        })
    })
}

fn first<B: Functions, T: Item, F: Unary<B, T, bool>>(odd: F) -> Kind<B> {
    let script = |case: &Case| find_script(Layout::new::<T>(), case);
    Kind::new::<T>("find", size_of::<T>(), script, move |backend, _, capacity| {
        runner!(backend, Config::<Find<T, F>>::find(odd.clone()), capacity, |plan, args| {
            args.found(plan.run(&args.input("input"))?)
        })
    })
}

fn is_odd(item: Word) -> bool {
    item & 1 == 1
}

/// Items that are odd where the case's pattern has flags.
fn items(case: &Case) -> Vec<Word> {
    let rng = &mut case.contents("items");
    let flags = case.pattern.flags(case.len, rng);
    gold::zip(&rng.words(case.len), &flags, |item, flag| item & !1 | Word::from(flag))
}

fn filter_script(item: Layout, case: &Case) -> Script {
    let (mut script, items) = (Script::new(case, case.len), items(case));
    let (kept, rejected) = gold::filter(&items[..script.live], is_odd);
    script.returns(kept.len());
    script.transform(false, ["input", "output"], item, [items, kept]);
    if case.extra {
        script.output("rejected", item, rejected);
    }
    script
}

fn find_script(item: Layout, case: &Case) -> Script {
    let (mut script, items) = (Script::new(case, case.len), items(case));
    script.finds(item, gold::find(&items[..script.live], is_odd));
    script.input("input", item, items);
    script
}
