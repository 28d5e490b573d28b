use std::alloc::Layout;

use parprim::gold::{self, ScanMode};
use parprim::op::{Add, Operator};
use parprim::primitive::Scan;
use parprim::{Config, Element, Item, WidensTo};

use super::fold::{Draw, Fold, every_operator};
use crate::harness::kind::runner;
use crate::harness::{Case, Cut, Described, Kind, LEFT_ALONE, Options, Script, Target, Word, word};

pub fn scan<B: Target>() -> Vec<Kind<B>> {
    let mut kinds = every_operator!(whole);
    macro_rules! widenings {
        ($($narrow:ty => $($wide:ty),*;)*) => {
            kinds.extend([$($(widening::<B, $narrow, $wide>(),)*)*])
        };
    }
    widenings! {
        u8 => u32, i32, u64;
        u16 => u32, i64;
        u32 => u64, i64;
        i8 => i32, i64;
        i16 => i32, i64;
        i32 => i64;
    }
    kinds
}

pub fn segmented_scan<B: Target>() -> Vec<Kind<B>> {
    every_operator!(segmented)
}

pub fn whole<B: Target, T: Item, O: Operator<B, T>>(op: O, fold: Fold) -> Kind<B> {
    let script = move |case: &Case| whole_script(fold, case);
    Kind::new::<(T, O)>("scan", size_of::<T>(), script, move |backend, options, capacity| {
        let config = configure(Config::<Scan<T, T, O>>::scan(op.clone()), options, fold);
        runner!(backend, config, capacity, |plan, args| {
            let output = &mut args.output("output");
            match (args.has("input"), args.has("total")) {
                (false, _) => plan.run_in_place(output),
                (_, false) => plan.run(&args.input("input"), output),
                _ => plan.run_with_total(&args.input("input"), output, &mut args.output("total")),
            }
        })
    })
}

pub fn segmented<B: Target, T: Item, O: Operator<B, T>>(op: O, fold: Fold) -> Kind<B> {
    let script = move |case: &Case| segmented_script(fold, case);
    let name = "segmented scan";
    Kind::new::<(T, O)>(name, size_of::<T>(), script, move |backend, options, capacity| {
        let config = configure(Config::<Scan<T, T, O>>::scan(op.clone()), options, fold);
        runner!(backend, config.segmented(), capacity, |plan, args| match args.has("input") {
            true => plan.run(&args.input("input"), args.segments(), &mut args.output("output")),
            false => plan.run_in_place(&mut args.output("output"), args.segments()),
        })
    })
}

fn widening<B: Target, T: Described + WidensTo<U>, U: Described + Element>() -> Kind<B>
where
    Add: Operator<B, U> + parprim::op::Combine<U>,
{
    let fold = Fold::built_in::<U, Add>(Draw::Keys(U::NUMBER));
    let widen = |item| word::from_item::<U>(word::to_item::<T>(item).into());
    let script = move |case: &Case| widening_script(fold, Layout::new::<T>(), widen, case);
    Kind::new::<(T, U)>(
        "widening scan",
        size_of::<U>(),
        script,
        move |backend, options, capacity| {
            let config = configure(Config::<Scan<T, T, _>>::scan(Add).widen::<U>(), options, fold);
            runner!(backend, config, capacity, |plan, args| {
                let (input, output) = (&args.input("input"), &mut args.output("output"));
                match args.has("total") {
                    true => plan.run_with_total(input, output, &mut args.output("total")),
                    false => plan.run(input, output),
                }
            })
        },
    )
}

fn configure<T, U: Item, O>(
    mut config: Config<Scan<T, U, O>>,
    options: &Options,
    fold: Fold,
) -> Config<Scan<T, U, O>> {
    if options.reversed {
        config = config.backward();
    }
    if options.exclusive {
        config = config.exclusive();
    }
    match fold.initial(options) {
        Some(initial) => config.initial(word::to_item(initial)),
        None => config,
    }
}

fn mode(fold: Fold, options: &Options) -> ScanMode<Word> {
    let initial = fold.initial(options);
    ScanMode { backward: options.reversed, exclusive: options.exclusive, initial }
}

fn whole_script(fold: Fold, case: &Case) -> Script {
    let (mut script, items) = (Script::new(case, case.len), fold.items(case, case.len));
    let live = &items[..script.live];
    let (output, total) = gold::scan_with_total(&fold.op(), live, mode(fold, &case.options));
    script.transform(case.in_place, ["input", "output"], fold.item, [items, output]).any_nan =
        fold.number;
    if case.extra && !case.in_place {
        script.sized("total", fold.item, 1, vec![total]).any_nan = fold.number;
    }
    script
}

fn segmented_script(fold: Fold, case: &Case) -> Script {
    let (mut script, cut) = Cut::new(case, case.form);
    let (items, mode) = (fold.items(case, script.len), mode(fold, &case.options));
    let mut output = vec![LEFT_ALONE; script.len];
    for range in cut.ranges {
        output[range.clone()].copy_from_slice(&gold::scan(&fold.op(), &items[range], mode));
    }
    script.transform(case.in_place, ["input", "output"], fold.item, [items, output]).any_nan =
        fold.number;
    script
}

fn widening_script(fold: Fold, narrow: Layout, widen: fn(Word) -> Word, case: &Case) -> Script {
    let mut script = Script::new(case, case.len);
    let items = case.contents("items").words(case.len);
    let wide = gold::map(&items[..script.live], widen);
    let (output, total) = gold::scan_with_total(&fold.op(), &wide, mode(fold, &case.options));
    script.input("input", narrow, items);
    script.output("output", fold.item, output);
    if case.extra {
        script.sized("total", fold.item, 1, vec![total]);
    }
    script
}
