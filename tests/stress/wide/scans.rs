//! Scans and reductions.

use parprim::gold::{self, ScanMode};
use parprim::op::Add;
use parprim::{Config, Input, Offsets, Plan, Result};

use super::{PERIOD, Wide};
use crate::machine::Machine;

fn sums(items: &[u8]) -> Vec<u8> {
    gold::scan(&Add, items, ScanMode::default())
}

impl<B: Machine> Wide<B> {
    pub fn scans(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        let (input, mut output) = (self.repeated(items)?, self.zeros()?);
        let (step, total) = (usize::from(gold::reduce(&Add, items)), self.sum() as u8);
        Plan::new(backend, Config::scan(Add), *len)?.run(&input, &mut output)?;
        self.expect("scan", output.view(), &sums(items), step);

        Plan::new(backend, Config::scan(Add).backward().exclusive(), *len)?
            .run(&input, &mut output)?;
        let rest = gold::map(&sums(items), |sum| total.wrapping_sub(sum));
        self.expect("backward scan", output.view(), &rest, step.wrapping_neg());

        let mut segmented = Plan::new(backend, Config::scan(Add).segmented(), *len)?;
        segmented.run(&input, &self.repeated_flags(&self.flags)?, &mut output)?;
        let segments = gold::segments::by_flags(&self.flags).into_iter();
        let due = Vec::from_iter(segments.flat_map(|range| sums(&items[range])));
        self.expect("scan by flags", output.view(), &due, 0);

        let offsets = backend.upload(&[0, *len as u64])?;
        segmented.run(&input, Offsets::new(&offsets), &mut output)?;
        self.expect("scan by offsets", output.view(), &sums(items), step);

        let (mut rows, (row, padding)) = (input, items.split_at(self.tail()));
        segmented.run_in_place(&mut rows, self.rows())?;
        self.expect("scan by rows", rows.view(), &[&sums(row), padding].concat(), 0);

        let (mut wide, mut total) = (self.zeros::<u32>()?, backend.zeros(1)?);
        let mut widening = Plan::new(backend, Config::scan(Add).widen(), *len)?;
        widening.run_with_total(&self.repeated(items)?, &mut wide, &mut total)?;
        let (due, step) = gold::scan_with_total(&Add, items, ScanMode::<u32>::default());
        self.expect("widening scan", wide.view(), &due, step as usize);
        assert_eq!(backend.download(&total)?, [self.sum() as u32]);
        Ok(())
    }

    pub fn reductions(&self) -> Result<()> {
        let Self { backend, len, items, .. } = self;
        let (input, total) = (self.repeated(items)?, self.sum() as u8);
        assert_eq!(Plan::new(backend, Config::reduce(Add), *len)?.run(&input)?.get()?, total);

        let mut segmented = Plan::new(backend, Config::reduce(Add).segmented(), *len)?;
        let (offsets, mut two) =
            (backend.upload(&[0, *len as u64, *len as u64])?, backend.upload(&[9, 9])?);
        segmented.run(&input, Offsets::new(&offsets), &mut two)?;
        assert_eq!(backend.download(&two)?, [total, 0]);

        let mut by_row = backend.zeros(len.div_ceil(PERIOD))?;
        segmented.run(&input, self.rows(), &mut by_row)?;
        self.expect(
            "reduce by rows",
            by_row.view(),
            &[gold::reduce(&Add, &items[..self.tail()])],
            0,
        );

        // Every item is a segment, so the count is as wide as the length.
        let mut output = self.zeros()?;
        assert_eq!(segmented.run(&input, &input, &mut output)?.get()?, *len);
        self.expect("reduce by flags", output.view(), items, 0);

        let input = self.ending_in(255)?;
        assert_eq!(
            Plan::new(backend, Config::arg_max(), *len)?.run(&input)?.get()?,
            Some((len - 1, 255))
        );
        assert_eq!(
            Plan::new(backend, Config::arg_min(), *len)?.run(&input)?.get()?,
            gold::arg_min(items)
        );
        let mut indices = backend.zeros(2)?;
        let mut greatest = Plan::new(backend, Config::arg_max().segmented(), *len)?;
        greatest.run(&input, Offsets::new(&offsets), &mut indices, &mut two)?;
        assert_eq!(backend.download(&indices)?, [*len as u64 - 1, u64::MAX]);
        assert_eq!(backend.download(&two)?, [255, 0]);
        Ok(())
    }
}
