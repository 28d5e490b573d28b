//! The worked values of the manual, asked of `gold` and of the back end alike.

use std::fmt::Debug;

use parprim::gold::{self, Order, ScanMode};
use parprim::op::{Add, Combine, Max, Min, Mul, Operator};
use parprim::{Backend, Config, Flags, Glue, Item, Offsets, OneOff, Plan, Result, Rows, Runs};

/// By their text, so that NaN equals NaN and the two zeros differ.
#[track_caller]
fn agree<T: Debug>(due: &[T], from_gold: &[T], from_backend: &[T]) {
    assert_eq!(format!("{from_gold:?}"), format!("{due:?}"), "gold");
    assert_eq!(format!("{from_backend:?}"), format!("{due:?}"), "the back end");
}

#[track_caller]
fn scan<B: Backend, T: Item + Debug>(
    backend: &B,
    op: impl Operator<B, T> + Combine<T>,
    (backward, exclusive): (bool, bool),
    items: &[T],
    due: &[T],
) -> Result<()> {
    let from_gold = gold::scan(&op, items, ScanMode { backward, exclusive, initial: None });
    let mut config = Config::scan(op);
    config = if backward { config.backward() } else { config };
    config = if exclusive { config.exclusive() } else { config };
    let mut buffer = backend.upload(items)?;
    Plan::new(backend, config, items.len())?.run_in_place(&mut buffer)?;
    agree(due, &from_gold, &backend.download(&buffer)?);
    Ok(())
}

const INCLUSIVE: (bool, bool) = (false, false);
const EXCLUSIVE: (bool, bool) = (false, true);
const MODES: [(bool, bool); 4] = [INCLUSIVE, EXCLUSIVE, (true, false), (true, true)];

pub fn arithmetic<B: Backend>(backend: &B) -> Result<()> {
    const NAN: f32 = f32::NAN;
    scan(backend, Add, INCLUSIVE, &[200u8, 100], &[200, 44])?;
    scan(backend, Mul, INCLUSIVE, &[i32::MAX, 2], &[i32::MAX, -2])?;
    scan(backend, Min, EXCLUSIVE, &[5i16, 7], &[i16::MAX, 5])?;
    scan(backend, Max, EXCLUSIVE, &[5i16, 7], &[i16::MIN, 5])?;
    scan(backend, Min, EXCLUSIVE, &[5f32, 7.0], &[f32::INFINITY, 5.0])?;
    scan(backend, Max, EXCLUSIVE, &[5f64, 7.0], &[f64::NEG_INFINITY, 5.0])?;
    scan(backend, Max, INCLUSIVE, &[5.0, NAN, 1.0], &[5.0, NAN, NAN])?;
    scan(backend, Max, INCLUSIVE, &[5.0, -NAN, 1.0], &[5.0, NAN, NAN])?;
    scan(backend, Min, INCLUSIVE, &[5.0, NAN, 1.0], &[5.0, NAN, NAN])?;
    scan(backend, Min, INCLUSIVE, &[0f32, -0.0, 0.0], &[0.0, -0.0, -0.0])?;
    scan(backend, Max, INCLUSIVE, &[-0f32, 0.0, -0.0], &[-0.0, 0.0, 0.0])
}

pub fn scans<B: Backend>(backend: &B) -> Result<()> {
    let due = [
        [3u32, 4, 11, 11, 15, 16, 22, 25],
        [0, 3, 4, 11, 11, 15, 16, 22],
        [25, 22, 21, 14, 14, 10, 9, 3],
        [22, 21, 14, 14, 10, 9, 3, 0],
    ];
    for (mode, due) in MODES.into_iter().zip(due) {
        scan(backend, Add, mode, &[3, 1, 7, 0, 4, 1, 6, 3], &due)?;
    }

    let (items, mut sums, mut total) = ([100i8, 28, 1], backend.zeros(3)?, backend.zeros(1)?);
    let mut plan = Plan::new(backend, Config::scan(Add).exclusive().widen::<i32>(), 3)?;
    plan.run_with_total(&backend.upload(&items)?, &mut sums, &mut total)?;
    let mode = ScanMode::<i32> { exclusive: true, ..ScanMode::default() };
    let from_gold = gold::scan_with_total(&Add, &items, mode);
    agree(&[0, 100, 128], &from_gold.0, &backend.download(&sums)?);
    agree(&[129], &[from_gold.1], &backend.download(&total)?);

    let mut items = backend.upload(&[1u32, 2, 3])?;
    Plan::new(backend, Config::scan(Add).backward().initial(10), 3)?.run_in_place(&mut items)?;
    let mode = ScanMode { backward: true, exclusive: false, initial: Some(10u32) };
    agree(&[16, 15, 13], &gold::scan(&Add, &[1u32, 2, 3], mode), &backend.download(&items)?);
    Ok(())
}

pub fn rows<B: Backend>(backend: &B) -> Result<()> {
    let (mut items, rows) = ([1u32, 2, 3, 99, 10, 20, 30, 99], Rows { length: 3, pitch: 4 });
    let mut buffer = backend.upload(&items)?;
    Plan::new(backend, Config::scan(Add).segmented(), 8)?.run_in_place(&mut buffer, rows)?;
    for row in gold::segments::by_rows(rows, 8) {
        let sums = gold::scan(&Add, &items[row.clone()], ScanMode::<u32>::default());
        items[row].copy_from_slice(&sums);
    }
    agree(&[1, 3, 6, 99, 10, 30, 60, 99], &items, &backend.download(&buffer)?);
    Ok(())
}

pub fn segmented_scans<B: Backend>(backend: &B) -> Result<()> {
    let due = [
        [1u32, 3, 6, 4, 9, 6, 13, 21],
        [0, 1, 3, 0, 4, 0, 6, 13],
        [6, 5, 3, 9, 5, 21, 15, 8],
        [5, 3, 0, 5, 0, 15, 8, 0],
    ];
    let (items, heads) = ([1u32, 2, 3, 4, 5, 6, 7, 8], [1u32, 0, 0, 1, 0, 1, 0, 0]);
    let (offsets, keys) = ([0u32, 3, 5, 8], [7u8, 7, 7, 2, 2, 7, 7, 7]);
    let ranges = gold::segments::by_flags(&heads.map(|flag| flag != 0));
    assert_eq!(ranges, gold::segments::by_offsets(&offsets, 8)?);
    assert_eq!(ranges, gold::segments::by_runs(&keys));

    let (input, heads) = (backend.upload(&items)?, backend.upload(&heads)?);
    let (offsets, keys) = (backend.upload(&offsets)?, backend.upload(&keys)?);
    for ((backward, exclusive), due) in MODES.into_iter().zip(due) {
        let mode = ScanMode::<u32> { backward, exclusive, initial: None };
        let scans = ranges.iter().flat_map(|range| gold::scan(&Add, &items[range.clone()], mode));
        let from_gold = Vec::from_iter(scans);
        let mut config = Config::scan(Add).segmented();
        config = if backward { config.backward() } else { config };
        config = if exclusive { config.exclusive() } else { config };
        let mut plan = Plan::new(backend, config, 8)?;
        let forms: [parprim::Segments<B>; 3] =
            [(&heads).into(), Offsets::new(&offsets).into(), Runs::new(&keys).into()];
        for segments in forms {
            let mut output = backend.zeros(8)?;
            plan.run(&input, segments, &mut output)?;
            agree(&due, &from_gold, &backend.download(&output)?);
        }
    }
    Ok(())
}

pub fn reductions<B: Backend>(backend: &B) -> Result<()> {
    let keys = [5u32, 2, 9, 2, 9];
    let (input, nothing) = (backend.upload(&keys)?, backend.zeros::<u32>(0)?);
    agree(&[27], &[gold::reduce(&Add, &keys)], &[backend.reduce(Add, &input)?]);
    agree(&[u32::MAX], &[gold::reduce(&Min, &[])], &[backend.reduce(Min, &nothing)?]);

    let mut least = Plan::new(backend, Config::arg_min(), 5)?;
    let mut greatest = Plan::new(backend, Config::arg_max(), 5)?;
    agree(&[Some((1, 2))], &[gold::arg_min(&keys)], &[least.run(&input)?.get()?]);
    agree(&[Some((2, 9))], &[gold::arg_max(&keys)], &[greatest.run(&input)?.get()?]);
    agree(&[None], &[gold::arg_min(&[])], &[least.run(&nothing)?.get()?]);
    Ok(())
}

pub fn compaction<B: Backend>(backend: &B) -> Result<()> {
    let (items, flags) = (*b"abcdef", [1u32, 0, 2, 1, 0, 1]);
    let set = flags.map(|flag| flag != 0);
    assert_eq!(gold::bit_flags(&[0b1011_0111], 2, 6), set);
    let (input, flags) = (backend.upload(&items)?, backend.upload(&flags)?);
    for (backward, due, due_rejected) in
        [(false, b"acdf__", b"be____"), (true, b"fdca__", b"eb____")]
    {
        let config = if backward { Config::compact().backward() } else { Config::compact() };
        let (mut kept, mut rejected) = (backend.upload(b"______")?, backend.upload(b"______")?);
        let mut plan = Plan::new(backend, config, 6)?;
        assert_eq!(plan.run_partition(&input, &flags, &mut kept, &mut rejected)?.get()?, 4);
        let from_gold = [gold::compact(&items, &set, backward), b"__".into()].concat();
        agree(due, &from_gold, &backend.download(&kept)?);
        let from_gold = [gold::partition(&items, &set, backward).1, b"____".into()].concat();
        agree(due_rejected, &from_gold, &backend.download(&rejected)?);
    }

    let (bytes, mut indices) = (backend.upload(&[0b1011_0111])?, backend.zeros::<u32>(6)?);
    let mut plan = Plan::new(backend, Config::flag_indices(), 6)?;
    let count = plan.run(Flags::bits(&bytes, 2, 6), &mut indices)?.get()?;
    let from_gold = gold::map(&gold::flag_indices(&set), |index| index as u32);
    agree(&[0, 2, 3, 5], &from_gold, &backend.download(&indices)?[..count]);
    Ok(())
}

pub fn runs<B: Backend>(backend: &B) -> Result<()> {
    let (keys, values) = ([0.0, -0.0, f32::NAN, f32::NAN, 0.0], [1.0f32, 2.0, 3.0, 4.0, 5.0]);
    let (input, mut unique) = (backend.upload(&keys)?, backend.zeros(5)?);
    let (mut lengths, mut sums) = (backend.zeros::<u32>(5)?, backend.zeros(5)?);
    let mut plan = Plan::new(backend, Config::run_lengths(), 5)?;
    let count = plan.run(&input, &mut unique, &mut lengths)?.get()?;
    agree(&[0.0, -0.0, f32::NAN, 0.0], &gold::unique(&keys), &backend.download(&unique)?[..count]);
    let from_gold = gold::map(&gold::run_lengths(&keys).1, |length| length as u32);
    agree(&[1, 1, 2, 1], &from_gold, &backend.download(&lengths)?[..count]);

    let mut plan = Plan::new(backend, Config::reduce_by_key(Add), 5)?;
    let count = plan.run(&input, &backend.upload(&values)?, &mut unique, &mut sums)?.get()?;
    let from_gold = gold::reduce_by_key(&Add, &keys, &values).1;
    agree(&[1.0, 2.0, 7.0, 5.0], &from_gold, &backend.download(&sums)?[..count]);
    Ok(())
}

pub fn sorts<B: Backend>(backend: &B) -> Result<()> {
    let (keys, values) = ([2u32, 1, 2, 1, 3], [0u32, 1, 2, 3, 4]);
    for (descending, bits, due) in [
        (false, 0..32, [1, 3, 0, 2, 4]),
        (true, 0..32, [4, 0, 2, 1, 3]),
        (false, 0..1, [0, 2, 1, 3, 4]),
    ] {
        let config = Config::sort_pairs().bits(bits.clone());
        let config = if descending { config.descending() } else { config };
        let order = Order { descending, bits: Some(bits) };
        let (mut input, mut moved) = (backend.upload(&keys)?, backend.upload(&values)?);
        let (mut top_keys, mut top_values) = (backend.zeros(2)?, backend.zeros(2)?);
        let mut top = Plan::new(backend, config.clone().top(2), 5)?;
        top.run(&input, &moved, &mut top_keys, &mut top_values)?;
        let from_gold = gold::map(&gold::top_k(&keys, 2, &order).1, |index| index as u32);
        agree(&due[..2], &from_gold, &backend.download(&top_values)?);
        Plan::new(backend, config, 5)?.run_in_place(&mut input, &mut moved)?;
        agree(&due, &gold::sort_pairs(&keys, &values, &order).1, &backend.download(&moved)?);
    }

    let due = [-f32::NAN, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 1e-45, f32::INFINITY, f32::NAN];
    let keys = [4, 7, 2, 0, 6, 3, 5, 1].map(|index| due[index]);
    let mut buffer = backend.upload(&keys)?;
    backend.sort(&mut buffer)?;
    let bits = |floats: &[f32]| gold::map(floats, f32::to_bits);
    let from_gold = gold::sort(&keys, &Order::default());
    agree(&bits(&due), &bits(&from_gold), &bits(&backend.download(&buffer)?));
    Ok(())
}

pub fn glue<B: Backend>(backend: &B) -> Result<()> {
    let mut numbers = backend.zeros(3)?;
    backend.iota(u32::MAX - 1, &mut numbers)?;
    agree(&[u32::MAX - 1, u32::MAX, 0], &gold::iota(u32::MAX - 1, 3), &backend.download(&numbers)?);

    let (positions, mut letters) = ([2u64, 0, 3], backend.zeros(3)?);
    let (indices, mut table) = (backend.upload(&positions)?, backend.upload(b"abcd")?);
    backend.gather(&table, &indices, &mut letters)?;
    agree(b"cad", &gold::gather(b"abcd", &positions)?, &backend.download(&letters)?);
    backend.scatter(&backend.upload(b"xyz")?, &indices, &mut table)?;
    agree(b"ybxz", &gold::scatter(b"xyz", &positions, b"abcd")?, &backend.download(&table)?);
    Ok(())
}

/// The known answers that Random123 publishes for Philox4x32-10.
pub fn philox<B: Backend>(backend: &B) -> Result<()> {
    const PI: u128 = 0x03707344_13198a2e_85a308d3_243f6a88;
    let mut words = backend.zeros::<u32>(4)?;
    for (seed, counter, due) in [
        (0, 0, [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
        (u64::MAX, u128::MAX, [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
        (0x299f31d0_a4093822, PI, [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]),
    ] {
        backend.random(seed, counter, &mut words)?;
        agree(&due, &gold::random(seed, counter, 4), &backend.download(&words)?);
    }
    let mut float = backend.zeros::<f32>(1)?;
    backend.random(0, 0, &mut float)?;
    agree(&[0x6627e8 as f32 / 16_777_216.0], &gold::random(0, 0, 1), &backend.download(&float)?);
    Ok(())
}
