//! Sets a case up, checks a contender's results, and takes a sample of its time.

use std::time::{Duration, Instant};

use parprim::{Backend, Glue as _};

use super::Result;
use super::buffers::Buffers;
use super::case::{Case, Marks, Primitive, Step, Timed, Yield};
use super::contender::{Contender, Scalars};
use super::distribution::{Distribution, Recipe};
use super::elementwise::scattered_indices;
use super::rig::{Rig, Target};
use super::types::Type;

pub struct Bench {
    pub rig: Rig,
    pub buffers: Buffers<Target>,
}

/// Fills the outputs before a checked run, to show what it left alone.
const POISON: u8 = 0xa5;

/// Few enough that no launch waits for room in the driver's queue.
const CALLS_IN_A_HOST_SAMPLE: u32 = 20;

pub fn uniform(item: Type, n: usize) -> Recipe {
    let (bits, is_float) = (8 * item.bytes as u32, item.is_float());
    Recipe {
        n: n as u64,
        seed: 2,
        run_length: 1,
        distribution: Distribution::Uniform,
        bits,
        is_float,
    }
}

impl Bench {
    pub fn new() -> Result<Self> {
        let rig = Rig::new()?;
        Ok(Self { buffers: Buffers::new(&rig.backend)?, rig })
    }

    /// Sizes the buffers for `case`, and makes its inputs.
    pub fn set_up(&mut self, case: &Case) -> Result {
        use Primitive::*;
        let (Self { rig, buffers }, n) = (self, case.len());
        let backend = &rig.backend;
        // Short rows have too many offsets to make for nothing.
        let needs_offsets =
            case.is_segmented() && (case.primitive, case.marks) != (Scan, Marks::Rows);
        let offsets = if needs_offsets { case.lengths.offsets(n) } else { vec![] };
        buffers.offsets.resize(backend, 0..size_of_val(&*offsets))?;
        backend.write(&offsets, &mut buffers.offsets.view_mut())?;

        let (values, output, second) = match case.primitive {
            Scan => (None, case.other.unwrap_or(case.item), None),
            Sort => (case.other, case.item, case.other),
            Zip => (Some(case.item), case.item, None),
            Glue(Step::Gather | Step::Scatter) => (Some(Type::U32), case.item, None),
            ReduceByKey => (Some(Type::U32), case.item, Some(Type::U32)),
            Compact if case.yields == Yield::Partition => (None, case.item, Some(case.item)),
            RunLengths => (None, case.item, Some(Type::U32)),
            _ => (None, case.item, case.other),
        };
        let outputs = match (case.primitive, case.marks) {
            (Reduce, Marks::None | Marks::Offsets | Marks::Rows) => buffers.segments(),
            (TopK, _) => buffers.segments().max(1) * case.k,
            _ => n,
        };
        let inputs = if matches!(case.primitive, Glue(Step::Fill | Step::Iota | Step::Random)) {
            0
        } else {
            n
        };
        for (block, item, shift, len) in [
            (&mut buffers.input, Some(case.item), case.shifts[0], inputs),
            (&mut buffers.values, values, case.shifts[0], n),
            (&mut buffers.output, Some(output), case.shifts[1], outputs),
            (&mut buffers.second, second, case.shifts[1], outputs),
        ] {
            let bytes = item.map_or(0, |item| item.bytes);
            block.resize(backend, shift * bytes..(shift + len) * bytes)?;
        }

        let (distribution, run_length) = (case.distribution, case.run_length as u64);
        let recipe = Recipe { seed: 1, distribution, run_length, ..uniform(case.item, inputs) };
        rig.generate(&mut buffers.input, &recipe)?;
        match (values, case.primitive) {
            (None, _) => {}
            (_, Glue(_)) if distribution == Distribution::Sorted => {
                backend.iota(0u32, &mut buffers.values.view_mut())?
            }
            (_, Glue(_)) => backend.write(&scattered_indices(n), &mut buffers.values.view_mut())?,
            (Some(values), _) => rig.generate(&mut buffers.values, &uniform(values, n))?,
        }
        let Marks::Flags(width) = case.marks else { return buffers.flags.resize(backend, 0..0) };
        buffers.flags.resize(backend, 0..(n * width).div_ceil(8))?;
        if case.is_segmented() {
            rig.fill(&mut buffers.flags, 0)?;
            rig.set_flags(&mut buffers.flags, width, &buffers.offsets, offsets.len() - 1)
        } else {
            rig.random_flags(&mut buffers.flags, width, case.percent)
        }
    }

    /// Gives a contender its input afresh.
    pub fn restore(&mut self, case: &Case, contender: &mut Contender<Target>) -> Result {
        let Self { rig, buffers } = self;
        if case.in_place {
            rig.copy(&mut buffers.output, &buffers.input)?;
            rig.copy(&mut buffers.second, &buffers.values)?;
        }
        contender.job.prepare(buffers);
        Ok(())
    }

    fn results(&mut self, case: &Case, contender: &mut Contender<Target>) -> Result<Scalars> {
        self.rig.fill(&mut self.buffers.output, POISON)?;
        self.rig.fill(&mut self.buffers.second, POISON)?;
        self.restore(case, contender)?;
        let scalars = contender.job.run(&mut self.buffers, true)?;
        self.rig.backend.wait()?;
        Ok(scalars)
    }

    /// Runs `reference` and keeps its outputs for [`check`](Self::check).
    pub fn expect(&mut self, case: &Case, reference: &mut Contender<Target>) -> Result<Scalars> {
        let scalars = self.results(case, reference)?;
        let Buffers { output, second, spare, .. } = &mut self.buffers;
        for (expected, found) in spare.iter_mut().zip([output, second]) {
            expected.resize(&self.rig.backend, found.bytes.clone())?;
            self.rig.fill(expected, POISON)?;
            self.rig.copy(expected, found)?;
        }
        Ok(scalars)
    }

    /// Fails unless `contender` gives the expected results, bit for bit.
    pub fn check(
        &mut self,
        case: &Case,
        contender: &mut Contender<Target>,
        expected: Scalars,
    ) -> Result {
        let scalars = self.results(case, contender)?;
        if scalars != expected {
            return Err(format!("WRONG count and value {scalars:?}, not {expected:?}").into());
        }
        let Buffers { output, second, spare, .. } = &self.buffers;
        let outputs = [("output", output), ("second output", second)];
        for ((name, found), expected) in outputs.into_iter().zip(spare) {
            if let Some(word) = self.rig.first_difference(found, expected)? {
                return Err(format!("WRONG {name} from byte {}", 8 * word).into());
            }
            if !contender.keeps_ties {
                break;
            }
        }
        Ok(())
    }

    /// The time of one run.
    pub fn sample(&mut self, case: &Case, contender: &mut Contender<Target>) -> Result<Duration> {
        self.restore(case, contender)?;
        let (Self { rig, buffers }, job) = (self, &mut contender.job);
        if case.timed != Timed::Host {
            return rig.time(&mut || job.run(buffers, case.timed == Timed::OneOff).map(drop));
        }
        rig.backend.wait()?;
        let start = Instant::now();
        (0..CALLS_IN_A_HOST_SAMPLE).try_for_each(|_| job.run(buffers, false).map(drop))?;
        Ok(start.elapsed() / CALLS_IN_A_HOST_SAMPLE)
    }
}
