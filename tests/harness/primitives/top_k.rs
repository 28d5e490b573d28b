use std::alloc::Layout;

use parprim::primitive::{Indices, KeysOnly, Values};
use parprim::{Config, Error, Index, Item, Rows};

use super::every_key;
use super::sort::{Payload, configure, every_payload, pick, positions};
use crate::harness::kind::runner;
use crate::harness::{Args, Case, Cut, Described, Kind, Number, Scratch, Script, Target};

pub fn top_k<B: Target>() -> Vec<Kind<B>> {
    every_payload!(keys, pairs, indices)
}

pub fn row_top_k<B: Target>() -> Vec<Kind<B>> {
    every_payload!(row_keys, row_pairs, row_indices)
}

/// Defines the three kinds of a top-k, given what a run takes between its inputs and its outputs.
macro_rules! kinds {
    ($name:literal, $cut:path, $keys:ident, $pairs:ident, $indices:ident $(, $segmented:ident, $rows:ident)?) => {
        fn $keys<B: Target, K: Described>() -> Kind<B> {
            let script = |case: &Case| script(K::NUMBER, Payload::None, $cut(case), case);
            Kind::new::<K>($name, size_of::<K>(), script, |backend, options, capacity| {
                let config = configure::<K, KeysOnly>(Config::sort(), options).top(options.k);
                runner!(backend, config$(.$segmented())?, capacity, |plan, args| {
                    plan.run(&args.input("keys"), $($rows(args),)? &mut args.output("top_keys"))
                })
            })
        }

        fn $pairs<B: Target, K: Described, V: Item>() -> Kind<B> {
            let payload = Payload::Values(Layout::new::<V>());
            let script = move |case: &Case| script(K::NUMBER, payload, $cut(case), case);
            let (name, bytes) = (concat!($name, " of pairs"), size_of::<K>() + payload.bytes());
            Kind::new::<(K, V)>(name, bytes, script, |backend, options, capacity| {
                let config = configure::<K, Values<V>>(Config::sort_pairs(), options).top(options.k);
                runner!(backend, config$(.$segmented())?, capacity, |plan, args| {
                    let (keys, values) = (&mut args.output("top_keys"), &mut args.output("top_values"));
                    plan.run(&args.input("keys"), &args.input("values"), $($rows(args),)? keys, values)
                })
            })
        }

        fn $indices<B: Target, K: Described, I: Index>() -> Kind<B> {
            let payload = Payload::Indices(Layout::new::<I>());
            let script = move |case: &Case| script(K::NUMBER, payload, $cut(case), case);
            let (name, bytes) = (concat!($name, " with indices"), size_of::<K>() + payload.bytes());
            Kind::new::<(K, I)>(name, bytes, script, |backend, options, capacity| {
                let config = configure::<K, Indices<I>>(Config::argsort(), options).top(options.k);
                runner!(backend, config$(.$segmented())?, capacity, |plan, args| {
                    let (keys, indices) = (&mut args.output("top_keys"), &mut args.output("indices"));
                    plan.run(&args.input("keys"), $($rows(args),)? keys, indices)
                })
            })
        }
    };
}

kinds!("top-k", Cut::whole, keys, pairs, indices);
kinds!("top-k by rows", long_rows, row_keys, row_pairs, row_indices, segmented, rows);

fn long_rows(case: &Case) -> (Script, Cut) {
    Cut::rows(case, case.options.k)
}

fn rows<B: Target>(args: &Args<B>) -> Rows {
    args.script.rows.unwrap()
}

fn script(key: Number, payload: Payload, (mut script, cut): (Script, Cut), case: &Case) -> Script {
    let (k, len) = (case.options.k, script.len);
    if script.rows.is_none() && k > len {
        script.error = Some(Error::KTooLarge { k, len });
    }
    let keys = case.keys.words(key, len, &mut case.contents("keys"));
    let mut sources = Vec::new();
    for (row, range) in cut.ranges.into_iter().enumerate() {
        let indices = (key.top_k)(&keys[range.clone()], k, &case.options.order(key));
        sources.extend(indices.into_iter().map(|index| Some((range.start, index))));
        sources.resize((row + 1) * k, None);
    }
    script.sized("top_keys", key.layout, sources.len(), pick(&keys, &sources));
    script.input("keys", key.layout, keys);
    match payload {
        Payload::None => {}
        Payload::Values(item) => {
            let values = case.contents("values").words(len);
            script.sized("top_values", item, sources.len(), pick(&values, &sources));
            script.input("values", item, values);
        }
        Payload::Indices(item) => {
            script.sized("indices", item, sources.len(), positions(&sources));
        }
    }
    script
}
