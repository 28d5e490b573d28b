//! What each error says. The `bad_arguments` row checks that every primitive gives them.

use parprim::op::Add;
use parprim::primitive::Sort;
use parprim::{
    Config, Count, Error, Flags, Glue, Input, Offsets, Output, Plan, Result, Rows, gold,
};

use crate::harness::Target;

pub fn lengths<B: Target>(backend: &B) -> Result<()> {
    let (input, mut output) = (backend.zeros::<u32>(5)?, backend.zeros(4)?);
    let error = Plan::new(backend, Config::scan(Add), 5)?.run(&input, &mut output).unwrap_err();
    assert_eq!(error, Error::Length { argument: "output", expected: 5, actual: 4 });
    assert!(error.to_string().starts_with("`output` has 4 items but must have 5"));
    assert_eq!(backend.write(&[1; 5], &mut output), Err(error));
    Ok(())
}

pub fn capacity<B: Target>(backend: &B) -> Result<()> {
    let mut plan = Plan::new(backend, Config::scan(Add).segmented(), 3)?;
    assert_eq!(plan.capacity(), 3);
    let (mut items, offsets) = (backend.zeros::<u32>(4)?, backend.zeros::<u32>(6)?);
    let error = Error::Capacity { argument: "input", needed: 4, capacity: 3 };
    assert_eq!(plan.run_in_place(&mut items, Rows::packed(2)), Err(error));
    let error = Error::Capacity { argument: "offsets", needed: 5, capacity: 3 };
    assert_eq!(plan.run_in_place(&mut items.slice_mut(1..), Offsets::new(&offsets)), Err(error));
    Ok(())
}

pub fn counts<B: Target>(backend: &B) -> Result<()> {
    let slots = backend.upload(&[1u64, 2])?;
    let error = Error::Length { argument: "slot", expected: 1, actual: 2 };
    assert_eq!(Count::new(backend, &slots).err(), Some(error));

    let (first, second) = (slots.slice(..1), slots.slice(1..));
    let (one, two) = (Count::new(backend, &first)?, Count::new(backend, &second)?);
    let (input, mut output) = (backend.upload(&[7u32; 3])?, backend.zeros(3)?);
    let mut plan = Plan::new(backend, Config::scan(Add), 3)?;
    let error = Error::MisplacedCount { argument: "output" };
    assert_eq!(plan.run(&input.up_to(&one), &mut output.up_to_mut(&two)), Err(error));
    plan.run(&input.up_to(&two), &mut output.up_to_mut(&two))?;
    assert_eq!(backend.download(&output)?, [7, 14, 0]);
    Ok(())
}

pub fn rows_and_bits<B: Target>(backend: &B) -> Result<()> {
    let (mut items, bytes) = (backend.zeros::<u32>(6)?, backend.zeros(1)?);
    let mut plan = Plan::new(backend, Config::scan(Add).segmented(), 6)?;
    let error = Error::Rows { length: 3, pitch: 4, len: 6 };
    assert_eq!(plan.run_in_place(&mut items, Rows { length: 3, pitch: 4 }), Err(error));
    let error = Error::BitFlags { offset: 3, len: 6, bytes: 1 };
    assert_eq!(plan.run_in_place(&mut items, Flags::bits(&bytes, 3, 6)), Err(error));
    Ok(())
}

pub fn sort_options<B: Target>(backend: &B) -> Result<()> {
    for (start, end) in [(0, 33), (9, 8)] {
        let config = Config::<Sort<u32>>::sort().bits(start..end);
        let error = Some(Error::BitRange { start, end, key_bits: 32 });
        assert_eq!(Plan::new(backend, config.clone().top(1), 1).err(), error);
        assert_eq!(Plan::new(backend, config, 1).err(), error);
    }
    let (keys, mut top) = (backend.zeros::<u32>(6)?, backend.zeros(7)?);
    let mut plan = Plan::new(backend, Config::sort().top(7), 6)?;
    assert_eq!(plan.run(&keys, &mut top), Err(Error::KTooLarge { k: 7, len: 6 }));
    let mut plan = Plan::new(backend, Config::sort().top(4).segmented(), 6)?;
    assert_eq!(plan.run(&keys, Rows::packed(3), &mut top), Err(Error::KTooLarge { k: 4, len: 3 }));
    Ok(())
}

pub fn offsets<B: Target>(backend: &B) -> Result<()> {
    let mut plan = Plan::new(backend, Config::scan(Add).segmented(), 4)?;
    for (len, offsets) in
        [(4, &[][..]), (4, &[0u32, 5]), (4, &[0, 3, 2, 4]), (4, &[5]), (0, &[0, 1])]
    {
        assert_eq!(gold::segments::by_offsets(offsets, len), Err(Error::BadOffsets));
        let (mut items, buffer) = (backend.zeros::<u32>(len)?, backend.upload(offsets)?);
        let outcome = plan.run_in_place(&mut items, Offsets::new(&buffer));
        assert_eq!(outcome.and_then(|()| backend.wait()), Err(Error::BadOffsets), "{offsets:?}");
        // An error is reported once.
        backend.wait()?;
    }
    Ok(())
}

pub fn indices<B: Target>(backend: &B) -> Result<()> {
    let (mut table, indices) = (backend.zeros::<u32>(0)?, backend.zeros::<u32>(2)?);
    let mut items = backend.zeros(2)?;
    let outcome = backend.gather(&table, &indices, &mut items);
    assert_eq!(outcome.and_then(|()| backend.download(&items)), Err(Error::BadIndex));
    let outcome = backend.scatter(&items, &indices, &mut table);
    assert_eq!(outcome.and_then(|()| backend.wait()), Err(Error::BadIndex));
    assert_eq!(gold::gather(&[7], &[1u32]), Err(Error::BadIndex));
    assert_eq!(gold::scatter(&[7], &[1u32], &[0]), Err(Error::BadIndex));
    Ok(())
}

pub fn memory<B: Target>(backend: &B) -> Result<()> {
    assert_eq!(
        backend.zeros::<u64>(usize::MAX).err(),
        Some(Error::OutOfMemory { bytes: usize::MAX })
    );
    for capacity in [1 << 58, usize::MAX / 8 + 2, usize::MAX] {
        let error = Plan::new(backend, Config::<Sort<u64>>::sort(), capacity).err();
        assert!(matches!(error, Some(Error::OutOfMemory { .. })), "{capacity}: {error:?}");
    }
    let mut keys = backend.upload(&[3u64, 1, 2])?;
    Plan::new(backend, Config::sort(), 3)?.run_in_place(&mut keys)?;
    assert_eq!(backend.download(&keys)?, [1, 2, 3]);
    Ok(())
}
