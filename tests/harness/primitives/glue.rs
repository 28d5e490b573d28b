use std::alloc::Layout;

use parprim::gold::{self, FromRandom};
use parprim::{Glue, Index, Item, Result};

use crate::harness::{Args, Case, Kind, Role, Runner, Scratch, Script, Target, Word, mix, word};

pub fn glue<B: Target>() -> Vec<Kind<B>> {
    let mut kinds = vec![iota::<B, u32>(), iota::<B, u64>()];
    macro_rules! moves {
        ($($item:ty, $index:ty;)*) => {$(
            kinds.extend([fill::<B, $item>(), copy::<B, $item>()]);
            kinds.extend([gather::<B, $item, $index>(), scatter::<B, $item, $index>()]);
        )*};
    }
    moves! {
        (), u32;
        u8, u32;
        u8, u64;
        u16, u32;
        [u8; 3], u32;
        u32, u32;
        u64, u32;
        f64, u64;
        [u32; 3], u64;
        u128, u32;
        [u64; 5], u32;
    }
    kinds.extend([random::<B, u8>(), random::<B, i16>(), random::<B, u32>(), random::<B, i64>()]);
    kinds.extend([random::<B, f32>(), random::<B, f64>()]);
    kinds
}

fn kind<B: Target, T>(
    name: &str,
    script: fn(&Case) -> Script,
    run: fn(&Args<B>) -> Result<()>,
) -> Kind<B> {
    let plan = move |_: &B, _: &_, _| Ok(Runner::new(0, move |args| args.map_or(Ok(()), run)));
    Kind::new::<T>(name, size_of::<T>(), script, plan).with(Scratch::NoPlan)
}

fn fill<B: Target, T: Item>() -> Kind<B> {
    let script = |case: &Case| made(Layout::new::<T>(), case, |[value, _], n| gold::fill(value, n));
    kind::<B, T>("fill", script, |args| {
        args.backend.fill(word::to_item::<T>(args.script.scalars[0]), &mut args.output("output"))
    })
}

fn iota<B: Target, I: Index>() -> Kind<B> {
    let script = |case: &Case| {
        made(Layout::new::<I>(), case, |[start, _], len| {
            word::from_items(&gold::iota::<I>(word::to_item(start), len))
        })
    };
    kind::<B, I>("iota", script, |args| {
        args.backend.iota(word::to_item::<I>(args.script.scalars[0]), &mut args.output("output"))
    })
}

fn random<B: Target, T: FromRandom>() -> Kind<B> {
    let script = |case: &Case| {
        made(Layout::new::<T>(), case, |[counter, seed], len| {
            word::from_items(&gold::random::<T>(seed as u64, counter, len))
        })
    };
    kind::<B, T>("random", script, |args| {
        let [counter, seed] = args.script.scalars;
        args.backend.random(seed as u64, counter, &mut args.output::<T>("output"))
    })
}

fn copy<B: Target, T: Item>() -> Kind<B> {
    let script = |case: &Case| copy_script(Layout::new::<T>(), case);
    kind::<B, T>("copy", script, |args| {
        args.backend.copy(&args.input::<T>("input"), &mut args.output("output"))
    })
}

fn gather<B: Target, T: Item, I: Index>() -> Kind<B> {
    let script = |case: &Case| gather_script(Layout::new::<T>(), Layout::new::<I>(), case);
    kind::<B, T>("gather", script, |args| {
        let (table, indices) = (args.input::<T>("table"), args.input::<I>("indices"));
        args.backend.gather(&table, &indices, &mut args.output("output"))
    })
}

fn scatter<B: Target, T: Item, I: Index>() -> Kind<B> {
    let script = |case: &Case| scatter_script(Layout::new::<T>(), Layout::new::<I>(), case);
    kind::<B, T>("scatter", script, |args| {
        let (input, indices) = (args.input::<T>("input"), args.input::<I>("indices"));
        args.backend.scatter(&input, &indices, &mut args.output("table"))
    })
}

/// An output made from scalars alone. The first is often about to carry out of 32, 64 or 128 bits.
fn made(item: Layout, case: &Case, make: fn([Word; 2], usize) -> Vec<Word>) -> Script {
    let (mut script, mut rng) = (Script::new(case, case.len), case.layout("scalars"));
    script.scalars = rng.words(2).try_into().unwrap();
    if rng.one_in(2) {
        script.scalars[0] |= Word::MAX >> rng.pick(&[0, 32, 64, 96]);
        script.scalars[0] -= rng.magnitude(case.len) as Word;
    }
    script.output("output", item, make(script.scalars, script.live));
    script
}

fn copy_script(item: Layout, case: &Case) -> Script {
    let (mut script, items) = (Script::new(case, case.len), case.contents("items").words(case.len));
    let output = items[..script.live].to_vec();
    script.transform(false, ["input", "output"], item, [items, output]);
    script
}

/// A script with indices, those within the count, and a table. Past the count the indices are bad.
fn indexed(index: Layout, case: &Case) -> (Script, Vec<u64>, Vec<Word>) {
    let (mut script, mut rng) = (Script::new(case, case.len), case.contents("indices"));
    let last = case.layout("table").magnitude(2 * case.len);
    let indices: Vec<_> = (0..script.live).map(|_| rng.up_to(last) as u64).collect();
    script.input("indices", index, word::from_items(&indices)).len = case.len;
    (script, indices, rng.words(last + 1))
}

fn gather_script(item: Layout, index: Layout, case: &Case) -> Script {
    let (mut script, indices, table) = indexed(index, case);
    script.output("output", item, gold::gather(&table, &indices).unwrap());
    script.input("table", item, table).role = Role::Table;
    script
}

fn scatter_script(item: Layout, index: Layout, case: &Case) -> Script {
    let (mut script, indices, table) = indexed(index, case);
    // Items with one index are equal, so it does not matter which is kept.
    let items = gold::map(&indices, |index| Word::from(mix(index)) << 64 | Word::from(mix(!index)));
    let after = gold::scatter(&items, &indices, &table).unwrap();
    script.input("input", item, items).len = case.len;
    let buffer = script.sized("table", item, table.len(), after);
    (buffer.before, buffer.role) = (table, Role::Table);
    script
}
