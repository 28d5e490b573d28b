use std::alloc::Layout;

use parprim::primitive::{Compact, FlagIndices};
use parprim::{Config, Index, Item, gold};

use crate::harness::kind::runner;
use crate::harness::{Case, Kind, Script, Target, word};

pub fn compact<B: Target>() -> Vec<Kind<B>> {
    vec![
        items::<B, ()>(),
        items::<B, u8>(),
        items::<B, i16>(),
        items::<B, [u8; 3]>(),
        items::<B, f32>(),
        items::<B, [u8; 4]>(),
        items::<B, u64>(),
        items::<B, [u32; 2]>(),
        items::<B, [u32; 3]>(),
        items::<B, u128>(),
        items::<B, [u64; 5]>(),
        indices::<B, u32>(),
        indices::<B, u64>(),
    ]
}

fn items<B: Target, T: Item>() -> Kind<B> {
    let script = |case: &Case| items_script(Layout::new::<T>(), case);
    Kind::new::<T>("compact", size_of::<T>(), script, |backend, options, capacity| {
        let config = Config::<Compact<T>>::compact();
        let config = if options.reversed { config.backward() } else { config };
        runner!(backend, config, capacity, |plan, args| {
            let (input, output) = (&args.input("input"), &mut args.output("output"));
            args.returned(match args.has("rejected") {
                true => {
                    plan.run_partition(input, args.flags(), output, &mut args.output("rejected"))
                }
                false => plan.run(input, args.flags(), output),
            })
        })
    })
}

fn indices<B: Target, I: Index>() -> Kind<B> {
    let script = |case: &Case| indices_script(Layout::new::<I>(), case);
    Kind::new::<I>("flag indices", size_of::<I>(), script, |backend, _, capacity| {
        runner!(backend, Config::<FlagIndices<I>>::flag_indices(), capacity, |plan, args| {
            args.returned(plan.run(args.flags(), &mut args.output("indices")))
        })
    })
}

fn flagged(case: &Case) -> (Script, Vec<bool>) {
    let mut script = Script::new(case, case.len);
    let mut flags = case.pattern.flags(case.len, &mut case.contents("flags"));
    script.flags(case, &flags);
    flags.truncate(script.live);
    (script, flags)
}

fn items_script(item: Layout, case: &Case) -> Script {
    let ((mut script, flags), items) = (flagged(case), case.contents("items").words(case.len));
    let (kept, rejected) = gold::partition(&items[..script.live], &flags, case.options.reversed);
    script.returns(kept.len());
    script.transform(false, ["input", "output"], item, [items, kept]);
    if case.extra {
        script.output("rejected", item, rejected);
    }
    script
}

fn indices_script(index: Layout, case: &Case) -> Script {
    let (mut script, flags) = flagged(case);
    let indices = word::from_indices(gold::flag_indices(&flags));
    script.returns(indices.len());
    script.output("indices", index, indices);
    script
}
