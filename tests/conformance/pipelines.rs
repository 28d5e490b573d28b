//! Primitives used together, as programs use them.

use parprim::gold::{self, Order, ScanMode};
use parprim::op::Add;
use parprim::{Backend, Config, Input, OneOff, Output, Plan, Result};

const LEN: usize = 90_001;

fn keys_and_flags() -> (Vec<u32>, Vec<bool>) {
    let keys = gold::map(&gold::random(1, 0, LEN), |key: u32| key % 20_000);
    (keys, gold::map(&gold::random(2, 0, LEN), |byte: u8| byte < 90))
}

/// Each step takes its length from the one before, and the host waits only at the end.
pub fn counts_chain<B: Backend>(backend: &B) -> Result<()> {
    let (keys, flags) = keys_and_flags();
    let (input, set) = (backend.upload(&keys)?, backend.upload(&flags)?);
    let (mut kept, mut unique) = (backend.zeros(LEN)?, backend.zeros(LEN)?);
    let mut lengths = backend.zeros::<u32>(LEN)?;
    let mut compact = Plan::new(backend, Config::compact(), LEN)?;
    let mut sort = Plan::new(backend, Config::sort(), LEN)?;
    let mut encode = Plan::new(backend, Config::run_lengths(), LEN)?;
    let mut scan = Plan::new(backend, Config::scan(Add), LEN)?;

    let count = compact.run(&input, &set, &mut kept)?;
    sort.run_in_place(&mut kept.up_to_mut(&count))?;
    let runs = encode.run(&kept.up_to(&count), &mut unique, &mut lengths)?;
    scan.run_in_place(&mut lengths.up_to_mut(&runs))?;

    let sorted = gold::sort(&gold::compact(&keys, &flags, false), &Order::default());
    let (due_unique, due_lengths) = gold::run_lengths(&sorted);
    let due_lengths = gold::map(&due_lengths, |length| length as u32);
    let due_ends = gold::scan(&Add, &due_lengths, ScanMode::<u32>::default());
    assert!(backend.download(&unique.up_to(&runs))? == due_unique);
    assert!(backend.download(&lengths.up_to(&runs))? == due_ends);
    assert_eq!((count.get()?, runs.get()?), (sorted.len(), due_unique.len()));
    Ok(())
}

/// Each call drops its plan, and with it the scratch, while its run may still be queued.
pub fn one_off_calls<B: Backend>(backend: &B) -> Result<()> {
    let (keys, flags) = keys_and_flags();
    let (input, set) = (backend.upload(&keys)?, backend.upload(&flags)?);
    let [mut sums, mut kept] = [backend.zeros(LEN)?, backend.zeros(LEN)?];
    let [mut alone, mut paired, mut indexed] = [(); 3].map(|()| backend.upload(&keys).unwrap());
    let (mut values, mut indices) = (backend.upload(&gold::iota(0u32, LEN))?, backend.zeros(LEN)?);

    backend.scan(Add, &input, &mut sums)?;
    backend.sort(&mut alone)?;
    backend.sort_pairs(&mut paired, &mut values)?;
    backend.argsort::<u32, u64>(&mut indexed, &mut indices)?;
    let count = backend.compact(&input, &set, &mut kept)?;

    assert_eq!(backend.reduce(Add, &input)?, gold::reduce(&Add, &keys));
    assert!(backend.download(&sums)? == gold::scan(&Add, &keys, ScanMode::<u32>::default()));
    assert!(backend.download(&kept)?[..count] == gold::compact(&keys, &flags, false));
    let (sorted, order) = gold::argsort(&keys, &Order::default());
    for buffer in [alone, paired, indexed] {
        assert!(backend.download(&buffer)? == sorted);
    }
    assert!(backend.download(&values)? == gold::map(&order, |index| index as u32));
    assert!(backend.download(&indices)? == gold::map(&order, |index| index as u64));
    Ok(())
}

/// A plan is made on one thread, run on a second, and dropped on a third.
pub fn plans_move_between_threads<B: Backend>(backend: &B) -> Result<()> {
    let keys = keys_and_flags().0;
    let mut buffer = backend.upload(&keys)?;
    let mut plan = Plan::new(backend, Config::sort(), LEN)?;
    std::thread::scope(|scope| scope.spawn(|| plan.run_in_place(&mut buffer)).join().unwrap())?;
    std::thread::scope(|scope| scope.spawn(move || drop(plan)).join().unwrap());
    assert!(backend.download(&buffer)? == gold::sort(&keys, &Order::default()));
    Ok(())
}
