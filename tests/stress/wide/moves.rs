//! Compaction, runs, glue, and functions of the user's.

use parprim::op::Add;
use parprim::{Config, Count, Glue, Input, Output, Plan, Result, gold};

use super::{PERIOD, Wide};
use crate::harness::functions::{scramble, subtract};
use crate::machine::Machine;

impl<B: Machine> Wide<B> {
    fn set_flags(&self) -> usize {
        self.total(|len| gold::flag_indices(&self.flags[..len]).len())
    }

    pub fn compaction(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        let (input, flags) = (self.repeated(items)?, self.repeated_flags(&self.flags)?);
        let (mut kept, mut rejected) = (self.zeros()?, self.zeros()?);
        let mut compact = Plan::new(backend, Config::compact(), *len)?;
        let count = compact.run_partition(&input, &flags, &mut kept, &mut rejected)?.get()?;
        assert_eq!(count, self.set_flags());
        let due = gold::partition(items, &self.flags, false);
        self.expect_packed("kept", &kept, count, &due.0);
        self.expect_packed("rejected", &rejected, len - count, &due.1);

        // No item is zero, so as flags they keep everything, and the count is as wide as the length.
        let mut backward = Plan::new(backend, Config::compact().backward(), *len)?;
        assert_eq!(backward.run(&input, &input, &mut kept)?.get()?, *len);
        let mut due = items.clone();
        due.rotate_left(self.tail());
        due.reverse();
        self.expect("backward compaction", kept.view(), &due, 0);
        drop((input, kept, rejected));

        let mut indices = self.zeros::<u64>()?;
        let mut list = Plan::new(backend, Config::flag_indices(), *len)?;
        assert_eq!(list.run(&flags, &mut indices)?.get()?, count);
        let due = gold::map(&gold::flag_indices(&self.flags), |index| index as u64);
        self.expect("flag indices", indices.slice(..count), &due, PERIOD);
        let mut list = Plan::new(backend, Config::flag_indices(), *len)?;
        self.expect_narrow(
            len - 1,
            list.run(&flags, &mut self.zeros::<u32>()?).and_then(|n| n.get().map(drop)),
        );
        Ok(())
    }

    pub fn runs(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        // Keys change at each flag, and only the first run of a period has the key 1.
        let segments = gold::segments::by_flags(&self.flags).into_iter().enumerate();
        let key = |run: usize| if run == 0 { 1 } else { 2 + (run % 251) as u8 };
        let period = Vec::from_iter(segments.flat_map(|(run, range)| vec![key(run); range.len()]));
        let (keys, count) = (self.repeated(&period)?, self.set_flags());
        let (due_keys, due_sums) = gold::reduce_by_key(&Add, &period, items);

        let (mut unique, mut sums) = (self.zeros()?, self.zeros()?);
        assert_eq!(
            Plan::new(backend, Config::unique(), *len)?.run(&keys, &mut unique)?.get()?,
            count
        );
        self.expect_packed("unique", &unique, count, &due_keys);

        backend.fill(0, &mut unique)?;
        let mut by_key = Plan::new(backend, Config::reduce_by_key(Add), *len)?;
        assert_eq!(
            by_key.run(&keys, &self.repeated(items)?, &mut unique, &mut sums)?.get()?,
            count
        );
        self.expect("keys of sums", unique.slice(..count), &due_keys, 0);
        self.expect_packed("sums by key", &sums, count, &due_sums);
        drop(sums);

        let mut lengths = self.zeros::<u64>()?;
        let mut encode = Plan::new(backend, Config::run_lengths(), *len)?;
        assert_eq!(encode.run(&keys, &mut unique, &mut lengths)?.get()?, count);
        let due = gold::map(&gold::run_lengths(&period).1, |length| length as u64);
        self.expect("run lengths", lengths.slice(..count), &due, 0);
        assert_eq!(encode.run(&self.zeros()?, &mut unique, &mut lengths)?.get()?, 1);
        assert_eq!(backend.download(&lengths.slice(..1))?, [*len as u64]);
        let mut encode = Plan::new(backend, Config::run_lengths(), *len)?;
        let outcome =
            encode.run(&keys, &mut unique, &mut self.zeros::<u32>()?).and_then(|n| n.get());
        self.expect_narrow(*len, outcome.map(drop));
        Ok(())
    }

    pub fn glue(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        let (input, mut output) = (self.repeated(items)?, self.zeros()?);
        backend.copy(&input, &mut output)?;
        self.expect("copy", output.view(), items, 0);

        let all_but_one = backend.upload(&[*len as u64 - 1])?;
        backend.fill(7, &mut output)?;
        backend.fill(9, &mut output.up_to_mut(&Count::new(backend, &all_but_one)?))?;
        self.expect("fill", output.slice(..len - 1), &[9], 0);
        self.expect("fill past the count", output.slice(len - 1..), &[7], 0);

        let (mut indices, mut table) = (self.zeros::<u64>()?, backend.zeros(len + 5)?);
        backend.iota(5, &mut indices)?;
        self.expect("iota", indices.view(), &[5], 1);
        backend.scatter(&input, &indices, &mut table)?;
        self.expect("scatter", table.slice(5..), items, 0);
        backend.gather(&table, &indices, &mut output)?;
        self.expect("gather", output.view(), items, 0);

        backend.random(3, 0, &mut output)?;
        self.in_chunks::<u8>(*len, |backend, [landing, _], range| {
            let counters = range.start as u128 / 16..;
            for (bytes, counter) in
                backend.read(output.slice(range), landing).chunks(16).zip(counters)
            {
                let due: [u8; 16] = bytemuck::cast(gold::philox(3, counter));
                assert!(*bytes == due[..bytes.len()], "random: the bytes of counter {counter}");
            }
            0
        });
        Ok(())
    }

    pub fn functions(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        let mut find = Plan::new(backend, Config::find(B::odd_byte()), *len)?;
        assert_eq!(find.run(&self.ending_in(77)?)?.get()?, Some((len - 1, 77)));

        let period = gold::zip(items, &self.flags, |item, flag| item + u8::from(!flag));
        let (input, mut odd) = (self.repeated(&period)?, self.zeros()?);
        let count = Plan::new(backend, Config::filter(B::odd_byte()), *len)?
            .run(&input, &mut odd)?
            .get()?;
        assert_eq!(count, len - self.set_flags());
        self.expect_packed("filter", &odd, count, &gold::filter(&period, |item| item % 2 == 1).0);

        let mut words = self.zeros()?;
        Plan::new(backend, Config::zip(B::subtract()), *len)?.run_in_place(&mut words, &input)?;
        Plan::new(backend, Config::map(B::scramble()), *len)?.run_in_place(&mut words)?;
        self.expect(
            "zip, then map",
            words.view(),
            &gold::map(&period, |item| scramble(subtract(0, item))),
            0,
        );
        Ok(())
    }
}
