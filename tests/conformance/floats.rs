//! Float sums and products that round. The rows use only those that are exact.

use parprim::gold::{self, FromRandom, ScanMode};
use parprim::op::{Add, Closure, Mul, Operator};
use parprim::{Backend, Config, Offsets, OneOff, Plan, Result, Rows};

use crate::harness::Effort;

const LEN: usize = 70_001;

/// In whatever order `operations` roundings come, each term or factor is off by at most this share.
fn bound(operations: usize, digits: u32) -> f64 {
    let total = operations as f64 / (1u64 << digits) as f64;
    total / (1.0 - total)
}

pub fn sums_are_within_their_bound<B: Backend>(backend: &B) -> Result<()> {
    sums::<B, f32>(backend, f32::MANTISSA_DIGITS)?;
    sums::<B, f64>(backend, f64::MANTISSA_DIGITS)
}

/// Random floats are whole multiples of `2^-digits`, so integers give their exact sums.
fn sums<B: Backend, T: FromRandom + Into<f64>>(backend: &B, digits: u32) -> Result<()>
where
    Add: Operator<B, T>,
{
    let units = |float: T| (float.into() * (1u64 << digits) as f64) as i128;
    let items = gold::random::<T>(Effort::get().seed, 0, LEN);
    let add = Closure::new(0i128, |left, right| left + right);
    let exact = gold::scan(&add, &gold::map(&items, units), ScanMode::default());

    let (input, mut output) = (backend.upload(&items)?, backend.zeros(LEN)?);
    backend.scan(Add, &input, &mut output)?;
    let sums = backend.download(&output)?.into_iter().enumerate();
    for (index, sum) in sums.chain([(LEN - 1, backend.reduce(Add, &input)?)]) {
        let error = (units(sum) - exact[index]).abs() as f64;
        assert!(error <= bound(index, digits) * exact[index] as f64, "sum {index} is {sum:?}");
    }
    Ok(())
}

pub fn products_are_within_their_bound<B: Backend>(backend: &B) -> Result<()> {
    let items = gold::map(&gold::random(Effort::get().seed, 0, LEN), |x: f32| 0.99 + x / 50.0);
    let wide = gold::scan(&Mul, &items, ScanMode::<f64>::default());
    let mut output = backend.zeros(LEN)?;
    backend.scan(Mul, &backend.upload(&items)?, &mut output)?;
    for (index, (product, wide)) in backend.download(&output)?.into_iter().zip(wide).enumerate() {
        // One rounding more than the scan makes covers all those of the reference.
        let allowed = bound(index + 1, f32::MANTISSA_DIGITS) * wide;
        assert!((f64::from(product) - wide).abs() <= allowed, "product {index} is {product}");
    }
    Ok(())
}

pub fn results_repeat<B: Backend>(backend: &B) -> Result<()> {
    let first = rounded_sums(backend, 0)?;
    for spare in [0, 1 << 22] {
        assert!(
            rounded_sums(backend, spare)? == first,
            "the bits differ with {spare} spare capacity"
        );
    }
    Ok(())
}

/// The bits that each primitive gives for sums whose last digits depend on their order.
pub fn rounded_sums<B: Backend>(backend: &B, spare: usize) -> Result<Vec<u32>> {
    let len = Effort::get().shorten(1_200_000) / 4 * 4;
    let input = backend.upload(&gold::random::<f32>(1, 0, len))?;
    let offsets = backend.upload(&[0, 5, len as u32 / 3, len as u32])?;
    let (mut output, mut four, mut three) =
        (backend.zeros(len)?, backend.zeros(4)?, backend.zeros(3)?);
    let capacity = len + spare;

    let mut sums = vec![Plan::new(backend, Config::reduce(Add), capacity)?.run(&input)?.get()?];
    Plan::new(backend, Config::scan(Add), capacity)?.run(&input, &mut output)?;
    sums.extend(backend.download(&output)?);
    let mut scan = Plan::new(backend, Config::scan(Add).backward().segmented(), capacity)?;
    scan.run(&input, Offsets::new(&offsets), &mut output)?;
    let mut reduce = Plan::new(backend, Config::reduce(Add).segmented(), capacity)?;
    reduce.run(&input, Rows::packed(len / 4), &mut four)?;
    reduce.run(&input, Offsets::new(&offsets), &mut three)?;
    for buffer in [output, four, three] {
        sums.extend(backend.download(&buffer)?);
    }
    Ok(gold::map(&sums, f32::to_bits))
}
