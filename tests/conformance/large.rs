//! Sorts of millions of keys, where `gold` would take too long.
//!
//! An argsort is checked in linear time: each key is the one at its index, and the pairs of key and
//! index strictly increase. Only the stable sort has both properties. The other sorts must then agree with it.

use parprim::{Config, Count, Input, Item, Plan, Result, gold};
use rayon::prelude::*;

use crate::harness::primitives::configure_sort as configure;
use crate::harness::{Case, Described, Effort, Keys, Rng, Target, mix, word};

macro_rules! tests {
    ($($name:ident: $key:ty, $value:ty, $power:literal, $cases:expr, $first:literal;)*) => {$(
        pub fn $name<B: Target>(backend: &B) -> Result<()> {
            let name = format!("{:?}", std::thread::current().name());
            let mut rng = Rng::new(Effort::get().seed, &name);
            (0..Effort::get().scale($cases[usize::from(B::QUEUED)])).try_for_each(|turn| {
                let lengths = [1 + rng.up_to(1 << $power) / 5, rng.up_to(1), 1 + rng.up_to(1 << 22)];
                let len = (1 << $power) + lengths[turn % 3];
                let keys = Keys::ALL[($first + turn) % Keys::ALL.len()];
                check::<B, $key, $value>(backend, &Case { keys, count: None, ..Case::new(rng.bits(), len) })
            })
        }
    )*};
}

// The number of cases on the CPU and on a GPU, and the distribution to start from.
tests! {
    sort_u16: u16, u32, 21, [1, 4], 12;
    sort_u32: u32, u32, 21, [2, 14], 0;
    sort_f32: f32, u64, 21, [2, 14], 16;
    sort_u64: u64, u32, 21, [2, 14], 21;
    sort_f64: f64, u64, 21, [2, 14], 7;
    huge_sort_u32: u32, u32, 24, [1, 9], 14;
    huge_sort_f32: f32, u64, 24, [1, 7], 23;
    huge_sort_u64: u64, u32, 24, [1, 7], 0;
    huge_sort_f64: f64, u64, 24, [1, 7], 7;
}

fn check<B: Target, K: Described, V: Item>(backend: &B, case: &Case) -> Result<()> {
    let (len, order) = (case.len, case.options.order(K::NUMBER));
    if Effort::get().trace {
        eprintln!("{case:?}");
    }
    let key = case.keys.by_index(K::NUMBER, len, &mut case.contents("keys"));
    let keys: Vec<K> = (0..len).into_par_iter().map(|at| word::to_item(key(at).into())).collect();
    let value = |index: usize| word::to_item::<V>(mix(index as u64).into());

    let (mut input, mut output) = (backend.upload(&keys)?, backend.zeros(len)?);
    let mut indices = backend.zeros::<u32>(len)?;
    let mut plan = Plan::new(backend, configure(Config::argsort(), &case.options), len)?;
    plan.soil()?;
    // A short run comes first, so that the long one has a used plan.
    let few = case.layout("count").magnitude(50_000);
    let slot = backend.upload(&[few as u64])?;
    plan.run(&input.up_to(&Count::new(backend, &slot)?), &mut output, &mut indices)?;
    let (due, actual) =
        (gold::argsort(&keys[..few], &order).1, backend.download(&indices.slice(..2 * few))?);
    verify(case, "a short argsort", 2 * few, &|at| {
        actual[at] as usize == *due.get(at).unwrap_or(&0)
    });

    plan.run(&input, &mut output, &mut indices)?;
    let (sorted, indices) = (backend.download(&output)?, backend.download(&indices)?);
    let index = |at: usize| indices[at] as usize;
    let ordered = |at: usize| {
        order.compare(sorted[at - 1], sorted[at]).then(index(at - 1).cmp(&index(at))).is_lt()
    };
    verify(case, "argsort", len, &|at| {
        keys.get(index(at)).is_some_and(|&key| same(key, sorted[at])) && (at == 0 || ordered(at))
    });

    let k = case.options.k;
    let (mut top_keys, mut top_indices) = (backend.zeros(k)?, backend.zeros::<u32>(k)?);
    let mut plan = Plan::new(backend, configure(Config::argsort(), &case.options).top(k), len)?;
    plan.run(&input, &mut top_keys, &mut top_indices)?;
    let (top_keys, top_indices) = (backend.download(&top_keys)?, backend.download(&top_indices)?);
    verify(case, "top-k", k, &|at| {
        same(top_keys[at], sorted[at]) && top_indices[at] == indices[at]
    });

    let values: Vec<V> = (0..len).into_par_iter().map(value).collect();
    let mut values = backend.upload(&values)?;
    backend.write(&keys, &mut output)?;
    Plan::new(backend, configure(Config::sort_pairs(), &case.options), len)?
        .run_in_place(&mut output, &mut values)?;
    let (actual, values) = (backend.download(&output)?, backend.download(&values)?);
    verify(case, "pairs", len, &|at| {
        same(actual[at], sorted[at]) && same(values[at], value(index(at)))
    });

    let mut plan = Plan::new(backend, configure(Config::sort(), &case.options), len)?;
    let actual = if case.in_place {
        plan.run_in_place(&mut input)?;
        backend.download(&input)?
    } else {
        // The output holds the answer already, which a sort that wrote nothing would leave there.
        output = backend.zeros(len)?;
        plan.run(&input, &mut output)?;
        backend.download(&output)?
    };
    verify(case, "keys", len, &|at| same(actual[at], sorted[at]));
    Ok(())
}

#[inline(always)]
fn same<T: Item>(left: T, right: T) -> bool {
    word::from_item(left) == word::from_item(right)
}

fn verify(case: &Case, sort: &str, len: usize, right: &(dyn Fn(usize) -> bool + Sync)) {
    let wrong: Vec<_> = (0..len).into_par_iter().filter(|&at| !right(at)).collect();
    let (number, first, last) = (wrong.len(), &wrong[..wrong.len().min(8)], wrong.last());
    assert!(
        wrong.is_empty(),
        "{sort} is wrong in {number} items: {first:?} to {last:?}\n  {case:?}"
    );
}
