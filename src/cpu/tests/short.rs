//! Every length at which a run takes a short way, and the first at which it does not.

use std::ops::Range;

use super::{everywhere, flags, random};
use crate::gold::{self, ScanMode};
use crate::op::Add;
use crate::prelude::*;
use crate::{Cpu, Offsets, Result, Segments};

/// Calls `test` with items and flags of each length.
fn at_every_length(test: fn(&[u32], &[bool]) -> Result<()>) {
    let (items, flags) = (random::<u32>(1, 1030), flags(5, 1030));
    let lengths = || (0..270).chain(1020..1030);
    everywhere(|| lengths().for_each(|len| test(&items[..len], &flags[..len]).unwrap()));
}

fn scan_and_reduce<'a>(
    items: &[u32],
    segments: &dyn Fn() -> Segments<'a, Cpu>,
    spans: &[Range<usize>],
) -> Result<()> {
    let (cpu, mut output) = (Cpu::new(), items.to_vec());
    for (backward, exclusive) in [(false, false), (false, true), (true, false), (true, true)] {
        let config = Config::scan(Add).initial(7).segmented();
        let config = if backward { config.backward() } else { config };
        let config = if exclusive { config.exclusive() } else { config };
        Plan::new(&cpu, config, items.len())?.run(items, segments(), &mut output)?;
        let mode = ScanMode { backward, exclusive, initial: Some(7) };
        for span in spans.iter().cloned() {
            assert_eq!(output[span.clone()], gold::scan(&Add, &items[span], mode));
        }
    }
    let (mut sums, config) =
        (vec![0; segments().most(items.len())], Config::reduce(Add).segmented());
    let count = Plan::new(&cpu, config, items.len())?.run(items, segments(), &mut sums)?.get()?;
    let expected = spans.iter().map(|span| gold::reduce(&Add, &items[span.clone()]));
    assert_eq!(sums[..count], Vec::from_iter(expected));
    Ok(())
}

#[test]
fn segments() {
    at_every_length(|items, flags| {
        let spans = gold::segments::by_flags(flags);
        let ends = spans.iter().map(|span| span.end as u32);
        let offsets = Vec::from_iter([0].into_iter().chain(ends));
        scan_and_reduce(items, &|| flags.into(), &spans)?;
        scan_and_reduce(items, &|| Offsets::new(&offsets).into(), &spans)
    });
}

#[test]
fn compaction() {
    at_every_length(|items, flags| {
        let (cpu, mut output) = (Cpu::new(), items.to_vec());
        let count = cpu.compact(items, flags, &mut output)?;
        assert_eq!(output, [&gold::partition(items, flags, false).0, &items[count..]].concat());

        let keys = Vec::from_iter(items.iter().map(|item| item % 2));
        let count =
            Plan::new(&cpu, Config::unique(), keys.len())?.run(&keys, &mut output)?.get()?;
        assert_eq!(output[..count], gold::unique(&keys));
        Ok(())
    });
}
