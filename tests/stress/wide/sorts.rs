//! Sorts and top-k.

use parprim::gold::{self, Order};
use parprim::{Config, Glue, Input, Offsets, Output, Plan, Result};

use super::{PERIOD, Wide};
use crate::harness::mix;
use crate::machine::Machine;

impl<B: Machine> Wide<B> {
    /// Checks the sort of the usual input. The indices of each key are those in one period, over and over.
    fn expect_sorted(&self, name: &str, keys: &B::Buffer<u8>, indices: Option<&B::Buffer<u64>>) {
        let mut start = 0;
        for key in gold::unique(&gold::sort(&self.items, &Order::default())) {
            let places = gold::flag_indices(&gold::map(&self.items, |item| item == key));
            let end = start + self.total(|len| places.partition_point(|&place| place < len));
            self.expect(name, keys.slice(start..end), &[key], 0);
            if let Some(indices) = indices {
                self.expect(
                    name,
                    indices.slice(start..end),
                    &gold::map(&places, |at| at as u64),
                    PERIOD,
                );
            }
            start = end;
        }
        assert_eq!(start, self.len);
    }

    pub fn byte_sorts(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        let (mut keys, mut sorted) = (self.repeated(items)?, self.zeros()?);
        Plan::new(backend, Config::sort(), *len)?.run(&keys, &mut sorted)?;
        self.expect_sorted("sort", &sorted, None);

        let mut segmented = Plan::new(backend, Config::sort().segmented(), *len)?;
        backend.fill(0, &mut sorted)?;
        segmented.run(&keys, Offsets::new(&backend.upload(&[0, *len as u64])?), &mut sorted)?;
        self.expect_sorted("sort by offsets", &sorted, None);

        let (row, padding) = items.split_at(self.tail());
        backend.copy(&keys, &mut sorted)?;
        segmented.run_in_place(&mut sorted, self.rows())?;
        let due = [&gold::sort(row, &Order::default()), padding].concat();
        self.expect("sort by rows", sorted.view(), &due, 0);
        drop(segmented);

        let narrow = Plan::new(backend, Config::argsort(), *len)?.run(
            &keys,
            &mut sorted,
            &mut self.zeros::<u32>()?,
        );
        self.expect_narrow(len - 1, narrow.and_then(|()| backend.wait()));
        // Keys, indices and scratch take all but a few of 80 GB.
        drop(sorted);
        let mut indices = self.zeros()?;
        Plan::new(backend, Config::argsort(), *len)?.run_in_place(&mut keys, &mut indices)?;
        self.expect_sorted("argsort", &keys, Some(&indices));
        Ok(())
    }

    /// Random keys, which no period can stand for. The result must be in order, and have the input's checksum.
    pub fn word_sorts(&self) -> Result<()> {
        let Self { backend, len, .. } = self;
        let (mut keys, mut values) = (self.zeros()?, self.zeros()?);
        backend.random(4, 0, &mut keys)?;
        let before = self.checksum(&keys, None, false);
        Plan::new(backend, Config::sort(), *len)?.run_in_place(&mut keys)?;
        assert_eq!(self.checksum(&keys, None, true), before, "keys were lost");

        // The values rise with the index, so stable pairs are in order as pairs. The first two
        // are both zero, which lets one more item than `u32` has values fit.
        backend.random(5, 0, &mut keys)?;
        backend.iota(0, &mut values.slice_mut(1..))?;
        let before = self.checksum(&keys, Some(&values), false);
        Plan::new(backend, Config::sort_pairs(), *len)?.run_in_place(&mut keys, &mut values)?;
        assert_eq!(self.checksum(&keys, Some(&values), true), before, "pairs were lost");
        Ok(())
    }

    /// A sum of hashes, which does not depend on the order. If `sorted`, checks the order too.
    fn checksum(
        &self,
        keys: &B::Buffer<u32>,
        values: Option<&B::Buffer<u32>>,
        sorted: bool,
    ) -> u64 {
        self.in_chunks::<u32>(self.len, |backend, [first, second], range| {
            let overlapping = range.start..self.len.min(range.end + 1);
            let keys = backend.read(keys.slice(overlapping.clone()), first);
            let values =
                values.map_or(keys, |values| backend.read(values.slice(overlapping), second));
            let pairs = keys
                .iter()
                .zip(values)
                .map(|(&key, &value)| u64::from(key) << 32 | u64::from(value));
            assert!(!sorted || pairs.clone().is_sorted(), "the order is wrong in {range:?}");
            pairs.take(range.len()).map(mix).fold(0, u64::wrapping_add)
        })
    }

    pub fn top_k(&self) -> Result<()> {
        const K: usize = 3000;
        let Self { backend, len, items, .. } = self;
        let (keys, order) = (self.ending_in(255)?, Order { descending: true, bits: None });
        let (mut top, mut indices) = (backend.zeros(K)?, backend.zeros::<u64>(K)?);
        let config = Config::argsort().descending().top(K);
        Plan::new(backend, config, *len)?.run(&keys, &mut top, &mut indices)?;
        // The last key is the greatest, and the first periods hold enough of the next.
        let due = gold::top_k(&items.repeat(6), K - 1, &order);
        assert_eq!(gold::unique(&due.0).len(), 1);
        assert_eq!(backend.download(&top)?, [vec![255], due.0].concat());
        let indices = gold::map(&backend.download(&indices)?, |index| index as usize);
        assert_eq!(indices, [vec![len - 1], due.1].concat());

        let (k, rows) = (50, len.div_ceil(PERIOD));
        let (mut top, mut indices) = (backend.zeros(rows * k)?, backend.zeros::<u32>(rows * k)?);
        let config = Config::argsort().descending().top(k).segmented();
        Plan::new(backend, config, *len)?.run(
            &self.repeated(items)?,
            self.rows(),
            &mut top,
            &mut indices,
        )?;
        let due = gold::top_k(&items[..self.tail()], k, &order);
        self.expect("top keys of rows", top.view(), &due.0, 0);
        self.expect("top indices of rows", indices.view(), &gold::map(&due.1, |at| at as u32), 0);
        Ok(())
    }
}
