use std::alloc::Layout;

use parprim::primitive::ArgExtreme;
use parprim::{Config, gold};

use super::every_key;
use crate::harness::kind::runner;
use crate::harness::{Case, Cut, Described, Kind, Number, Options, Script, Target, Word, word};

/// Finds the greatest key, or the least.
type Search = fn(&[Word], bool) -> Option<(usize, Word)>;

pub fn arg_extreme<B: Target>() -> Vec<Kind<B>> {
    every_key!(whole)
}

pub fn segmented_arg_extreme<B: Target>() -> Vec<Kind<B>> {
    every_key!(segmented)
}

fn whole<B: Target, K: Described>() -> Kind<B> {
    let script = |case: &Case| whole_script(K::NUMBER, search::<K>, case);
    Kind::new::<K>("arg extreme", size_of::<K>(), script, |backend, options, capacity| {
        runner!(backend, config::<K>(options), capacity, |plan, args| {
            args.found(plan.run(&args.input("input"))?)
        })
    })
}

fn segmented<B: Target, K: Described>() -> Kind<B> {
    let script = |case: &Case| segmented_script(K::NUMBER, search::<K>, case);
    Kind::new::<K>("segmented arg extreme", size_of::<K>(), script, |backend, options, capacity| {
        runner!(backend, config::<K>(options).segmented(), capacity, |plan, args| {
            let (indices, extremes) = (&mut args.output("positions"), &mut args.output("extremes"));
            args.returned(plan.run(&args.input("input"), args.segments(), indices, extremes))
        })
    })
}

fn config<K>(options: &Options) -> Config<ArgExtreme<K>> {
    if options.reversed { Config::arg_max() } else { Config::arg_min() }
}

fn search<K: Described>(keys: &[Word], greatest: bool) -> Option<(usize, Word)> {
    let keys = word::to_items::<K>(keys);
    let found = if greatest { gold::arg_max(&keys) } else { gold::arg_min(&keys) };
    found.map(|(index, key)| (index, word::from_item(key)))
}

fn whole_script(key: Number, search: Search, case: &Case) -> Script {
    let mut script = Script::new(case, case.len);
    let keys = case.keys.words(key, case.len, &mut case.contents("keys"));
    script.finds(key.layout, search(&keys[..script.live], case.options.reversed));
    script.input("input", key.layout, keys);
    script
}

fn segmented_script(key: Number, search: Search, case: &Case) -> Script {
    let (mut script, cut) = Cut::new(case, case.form);
    let keys = case.keys.words(key, script.len, &mut case.contents("keys"));
    script.returns(cut.ranges.len());
    let found = cut.ranges.into_iter().map(|range| search(&keys[range], case.options.reversed));
    let (indices, extremes): (Vec<_>, _) = found.map(|one| one.unwrap_or((usize::MAX, 0))).unzip();
    script.sized("positions", Layout::new::<u64>(), cut.outputs, word::from_indices(indices));
    script.sized("extremes", key.layout, cut.outputs, extremes);
    script.input("input", key.layout, keys);
    script
}
