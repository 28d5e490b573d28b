use std::alloc::Layout;

use parprim::primitive::{Indices, KeysOnly, Sort, Values};
use parprim::{Config, Index, Item};

use super::every_key;
use crate::harness::kind::runner;
use crate::harness::{
    Case, Cut, Described, Form, Kind, LEFT_ALONE, Number, Options, Scratch, Script, Target, Word,
};

/// What moves along with the keys.
#[derive(Clone, Copy)]
pub enum Payload {
    None,
    Values(Layout),
    Indices(Layout),
}

impl Payload {
    pub fn bytes(self) -> usize {
        match self {
            Self::None => 0,
            Self::Values(item) | Self::Indices(item) => item.size(),
        }
    }
}

/// Lists the kinds of one family: every key alone, and every width of key with every width of payload.
macro_rules! every_payload {
    ($keys:ident, $pairs:ident, $indices:ident) => {{
        let mut kinds = every_key!($keys);
        kinds.extend([
            $pairs::<B, u8, u32>(),
            $pairs::<B, i8, [u64; 5]>(),
            $pairs::<B, i16, u8>(),
            $pairs::<B, u16, u64>(),
            $pairs::<B, u32, ()>(),
            $pairs::<B, u32, u16>(),
            $pairs::<B, u32, [u8; 3]>(),
            $pairs::<B, u32, u32>(),
            $pairs::<B, i32, [u8; 4]>(),
            $pairs::<B, f32, u64>(),
            $pairs::<B, f32, [u32; 3]>(),
            $pairs::<B, u64, u32>(),
            $pairs::<B, f64, u64>(),
            $pairs::<B, i64, u128>(),
            $indices::<B, i8, u64>(),
            $indices::<B, u16, u32>(),
            $indices::<B, f32, u32>(),
            $indices::<B, u32, u64>(),
            $indices::<B, f64, u32>(),
            $indices::<B, u64, u64>(),
            #[cfg(feature = "half")]
            $indices::<B, half::f16, u32>(),
            #[cfg(feature = "half")]
            $pairs::<B, half::bf16, u32>(),
        ]);
        kinds.into_iter().map(|kind| kind.with(Scratch::OneCopy)).collect()
    }};
}
pub(super) use every_payload;

pub fn sort<B: Target>() -> Vec<Kind<B>> {
    every_payload!(keys, pairs, indices)
}

pub fn segmented_sort<B: Target>() -> Vec<Kind<B>> {
    every_payload!(segmented_keys, segmented_pairs, segmented_indices)
}

pub fn configure<K: Described, P>(
    mut config: Config<Sort<K, P>>,
    options: &Options,
) -> Config<Sort<K, P>> {
    let order = options.order(K::NUMBER);
    if let Some(bits) = order.bits {
        config = config.bits(bits);
    }
    if order.descending { config.descending() } else { config }
}

/// Defines the three kinds of a sort, given what a run takes between its inputs and its outputs.
macro_rules! kinds {
    ($name:literal, $cut:path, $keys:ident, $pairs:ident, $indices:ident $(, $segmented:ident, $spans:ident)?) => {
        fn $keys<B: Target, K: Described>() -> Kind<B> {
            let script = |case: &Case| script(K::NUMBER, Payload::None, $cut(case), case);
            Kind::new::<K>($name, size_of::<K>(), script, |backend, options, capacity| {
                let config = configure::<K, KeysOnly>(Config::sort(), options)$(.$segmented())?;
                runner!(backend, config, capacity, |plan, args| {
                    let keys = &mut args.output("sorted_keys");
                    match args.has("keys") {
                        true => plan.run(&args.input("keys"), $(args.$spans(),)? keys),
                        false => plan.run_in_place(keys $(, args.$spans())?),
                    }
                })
            })
        }

        fn $pairs<B: Target, K: Described, V: Item>() -> Kind<B> {
            let payload = Payload::Values(Layout::new::<V>());
            let script = move |case: &Case| script(K::NUMBER, payload, $cut(case), case);
            let (name, bytes) = (concat!($name, " of pairs"), size_of::<K>() + payload.bytes());
            Kind::new::<(K, V)>(name, bytes, script, |backend, options, capacity| {
                let config = configure::<K, Values<V>>(Config::sort_pairs(), options)$(.$segmented())?;
                runner!(backend, config, capacity, |plan, args| {
                    let (keys, values) = (&mut args.output("sorted_keys"), &mut args.output("sorted_values"));
                    match args.has("keys") {
                        true => plan.run(&args.input("keys"), &args.input("values"), $(args.$spans(),)? keys, values),
                        false => plan.run_in_place(keys, values $(, args.$spans())?),
                    }
                })
            })
        }

        fn $indices<B: Target, K: Described, I: Index>() -> Kind<B> {
            let payload = Payload::Indices(Layout::new::<I>());
            let script = move |case: &Case| script(K::NUMBER, payload, $cut(case), case);
            let (name, bytes) = (concat!($name, " with indices"), size_of::<K>() + payload.bytes());
            Kind::new::<(K, I)>(name, bytes, script, |backend, options, capacity| {
                let config = configure::<K, Indices<I>>(Config::argsort(), options)$(.$segmented())?;
                runner!(backend, config, capacity, |plan, args| {
                    let (keys, indices) = (&mut args.output("sorted_keys"), &mut args.output("indices"));
                    match args.has("keys") {
                        true => plan.run(&args.input("keys"), $(args.$spans(),)? keys, indices),
                        false => plan.run_in_place(keys, $(args.$spans(),)? indices),
                    }
                })
            })
        }
    };
}

kinds!("sort", Cut::whole, keys, pairs, indices);
kinds!(
    "segmented sort",
    spans,
    segmented_keys,
    segmented_pairs,
    segmented_indices,
    segmented,
    spans
);

fn spans(case: &Case) -> (Script, Cut) {
    Cut::new(case, if Form::SPANS.contains(&case.form) { case.form } else { Form::Offsets32 })
}

fn script(key: Number, payload: Payload, (mut script, cut): (Script, Cut), case: &Case) -> Script {
    let keys = case.keys.words(key, script.len, &mut case.contents("keys"));
    let mut sources = vec![None; script.len];
    for range in cut.ranges.into_iter().filter(|range| !range.is_empty()) {
        let indices = (key.top_k)(&keys[range.clone()], range.len(), &case.options.order(key));
        for (source, index) in sources[range.clone()].iter_mut().zip(indices) {
            *source = Some((range.start, index));
        }
    }
    let sorted = pick(&keys, &sources);
    script.transform(case.in_place, ["keys", "sorted_keys"], key.layout, [keys, sorted]);
    match payload {
        Payload::None => {}
        Payload::Values(item) => {
            let values = case.contents("values").words(script.len);
            let sorted = pick(&values, &sources);
            script.transform(case.in_place, ["values", "sorted_values"], item, [values, sorted]);
        }
        Payload::Indices(item) => {
            script.output("indices", item, positions(&sources));
        }
    }
    script
}

/// Where an output comes from: the start of its segment, and the index from there. `None` if it is left alone.
pub type Source = Option<(usize, usize)>;

pub fn pick(items: &[Word], sources: &[Source]) -> Vec<Word> {
    sources.iter().map(|at| at.map_or(LEFT_ALONE, |(start, index)| items[start + index])).collect()
}

pub fn positions(sources: &[Source]) -> Vec<Word> {
    sources.iter().map(|at| at.map_or(LEFT_ALONE, |(_, index)| index as Word)).collect()
}
