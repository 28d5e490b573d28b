use std::alloc::Layout;

use parprim::op::{Add, Max, Min, Mul, Operator, Xor};
use parprim::primitive::{ReduceByKey, RunLengths, Unique};
use parprim::{Config, Index, Item, Key, gold};

use super::fold::{Draw, Fold};
use crate::harness::kind::runner;
use crate::harness::{Case, Described, Kind, Script, Target, Word, word};

pub fn runs<B: Target>() -> Vec<Kind<B>> {
    macro_rules! by_key {
        ($key:ty, $value:ty, $op:ident, $draw:expr) => {
            reduce_by_key::<B, $key, $value, _>($op, Fold::built_in::<$value, $op>($draw))
        };
    }
    vec![
        unique::<B, u8>(),
        unique::<B, i16>(),
        unique::<B, f32>(),
        unique::<B, f64>(),
        run_lengths::<B, i8, u32>(),
        run_lengths::<B, u16, u64>(),
        run_lengths::<B, f32, u32>(),
        run_lengths::<B, u64, u32>(),
        run_lengths::<B, f64, u64>(),
        by_key!(u8, u64, Add, Draw::Odd),
        by_key!(i16, u16, Xor, Draw::Odd),
        by_key!(u32, u32, Add, Draw::Odd),
        by_key!(f32, f32, Add, Draw::Whole),
        by_key!(i32, f64, Max, Draw::Keys(f64::NUMBER)),
        by_key!(f64, i8, Min, Draw::Keys(i8::NUMBER)),
        by_key!(u64, i64, Mul, Draw::Odd),
    ]
}

fn unique<B: Target, K: Key>() -> Kind<B> {
    let script = |case: &Case| unique_script(Layout::new::<K>(), case).0;
    Kind::new::<K>("unique", size_of::<K>(), script, |backend, _, capacity| {
        runner!(backend, Config::<Unique<K>>::unique(), capacity, |plan, args| {
            args.returned(plan.run(&args.input("keys"), &mut args.output("unique")))
        })
    })
}

fn run_lengths<B: Target, K: Key, I: Index>() -> Kind<B> {
    let script = |case: &Case| lengths_script(Layout::new::<K>(), Layout::new::<I>(), case);
    Kind::new::<(K, I)>("run lengths", size_of::<K>(), script, |backend, _, capacity| {
        runner!(backend, Config::<RunLengths<K, I>>::run_lengths(), capacity, |plan, args| {
            let (unique, lengths) = (&mut args.output("unique"), &mut args.output("lengths"));
            args.returned(plan.run(&args.input("keys"), unique, lengths))
        })
    })
}

pub fn reduce_by_key<B: Target, K: Key, T: Item, O: Operator<B, T>>(op: O, fold: Fold) -> Kind<B> {
    let script = move |case: &Case| by_key_script(Layout::new::<K>(), fold, case);
    let bytes = size_of::<K>() + size_of::<T>();
    Kind::new::<(K, T, O)>("reduce by key", bytes, script, move |backend, _, capacity| {
        let config = Config::<ReduceByKey<K, T, O>>::reduce_by_key(op.clone());
        runner!(backend, config, capacity, |plan, args| {
            let (unique, reduced) = (&mut args.output("unique"), &mut args.output("reduced"));
            args.returned(plan.run(&args.input("keys"), &args.input("values"), unique, reduced))
        })
    })
}

/// Also returns the keys that are within the count.
fn unique_script(key: Layout, case: &Case) -> (Script, Vec<Word>) {
    let (mut script, keys) = (Script::new(case, case.len), case.shape.run_keys(case, key.size()));
    let live = keys[..script.live].to_vec();
    let unique = gold::unique(&live);
    script.returns(unique.len());
    script.transform(false, ["keys", "unique"], key, [keys, unique]);
    (script, live)
}

fn lengths_script(key: Layout, length: Layout, case: &Case) -> Script {
    let (mut script, keys) = unique_script(key, case);
    script.output("lengths", length, word::from_indices(gold::run_lengths(&keys).1));
    script
}

fn by_key_script(key: Layout, fold: Fold, case: &Case) -> Script {
    let ((mut script, keys), values) = (unique_script(key, case), fold.items(case, case.len));
    let reduced = gold::reduce_by_key(&fold.op(), &keys, &values[..script.live]).1;
    script.transform(false, ["values", "reduced"], fold.item, [values, reduced]).any_nan =
        fold.number;
    script
}
