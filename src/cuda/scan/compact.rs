//! An output for each marked item: compaction, filters, flag indices, unique and run lengths.

use super::pipeline::Pipeline;
use super::shortcut::Shortcut;
use super::work::{Body, TALLY_WORDS, Work, carry_words};
use crate::cuda::abi::scan::{CompactArgs, MOST_STAGED_BYTES, Marks};
use crate::cuda::abi::units::VECTOR_BYTES;
use crate::cuda::kernel::{Kernel, modules};
use crate::engine::{Engine, Job, Length};
use crate::primitive::compact::Packing;
use crate::primitive::runs::UniqueArgs;
use crate::primitive::{Compact, Filter, FlagIndices, RunLengths, Unique};
use crate::{Cuda, Index, Item, Key, Result, Unary};

pub struct Compactor(Pipeline<CompactArgs>);

impl Compactor {
    fn by_flags(gpu: &Cuda, item_bytes: usize, capacity: usize) -> Result<Pipeline<CompactArgs>> {
        let load = |name, body| {
            Result::<_>::Ok((
                Kernel::load(gpu, &modules::COMPACT, name)?,
                Work::new(body, item_bytes),
            ))
        };
        let mut variants = vec![load("compact_by_flags", Body::Compact)?];
        if (1..=MOST_STAGED_BYTES as usize).contains(&item_bytes) {
            variants.push(load("partition_by_flags", Body::Partition)?);
        }
        Pipeline::new(gpu, &variants, capacity)
    }

    fn of_runs(gpu: &Cuda, key_bytes: usize, capacity: usize) -> Result<Self> {
        let carry_words = TALLY_WORDS + carry_words::<u64>();
        let work = Work { carry_words, writes_keys: true, ..Work::new(Body::Runs, key_bytes) };
        Ok(Self(Pipeline::new(
            gpu,
            &[(Kernel::load(gpu, &modules::RUNS, "runs")?, work)],
            capacity,
        )?))
    }
}

impl CompactArgs {
    fn moving<T: Item>(Packing { input, kept, rejected, count }: Packing<Cuda, T>) -> Self {
        let (kept, rejected) = (kept.address(), rejected.map_or(0, |rejected| rejected.address()));
        let all =
            input.address() | kept | rejected | size_of::<T>() as u64 | u64::from(VECTOR_BYTES);
        let piece_bytes = 1 << all.trailing_zeros();
        Self { kept, rejected, count: count.address(), piece_bytes, ..Self::default() }
    }

    fn of_runs<K: Key>(UniqueArgs { unique, count, .. }: UniqueArgs<Cuda, K>) -> Self {
        Self { kept: unique.address(), count: count.address(), ..Self::default() }
    }
}

impl<T: Item> Engine<Cuda, Compact<T>> for Compactor {
    fn new(gpu: &Cuda, job: &Compact<T>, _: bool, capacity: usize) -> Result<Self> {
        let is_word = size_of::<T>() == align_of::<T>() && size_of::<T>() <= 8;
        let name = format!("compact_{}", 8 * size_of::<T>());
        let short =
            is_word.then(|| Shortcut::short(gpu, &modules::SHORT_COMPACT, &name, 1)).transpose()?;
        Ok(Self(
            Self::by_flags(gpu, size_of::<T>(), capacity)?
                .backward(job.backward)
                .with_shortcut(short),
        ))
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Compact<T>,
        len: Length<Cuda>,
        args: <Compact<T> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let (items, marks) = (args.items, Marks::flags(args.flags));
        let (variant, input) = (items.rejected.is_some().into(), items.input.address());
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run_variant(variant, gpu, len, input, marks, CompactArgs::moving(items)) }
    }
}

impl<T: Item, F: Unary<Cuda, T, bool>> Engine<Cuda, Filter<T, F>> for Compactor {
    fn new(gpu: &Cuda, job: &Filter<T, F>, _: bool, capacity: usize) -> Result<Self> {
        let definition = "COMPACT_KERNEL(run, ByPredicate<Snippet::Item, Snippet>)";
        let kernel = job.predicate.code().function().kernel(gpu, "scan/compact.cuh", definition)?;
        let work = Work::new(Body::Filter, size_of::<T>());
        Ok(Self(Pipeline::new(gpu, &[(kernel, work)], capacity)?))
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Filter<T, F>,
        len: Length<Cuda>,
        args: <Filter<T, F> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let (input, outputs) = (args.input.address(), CompactArgs::moving(args));
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, input, Marks::default(), outputs) }
    }
}

impl<I: Index> Engine<Cuda, FlagIndices<I>> for Compactor {
    fn new(gpu: &Cuda, _: &FlagIndices<I>, _: bool, capacity: usize) -> Result<Self> {
        Self::by_flags(gpu, 0, capacity).map(Self)
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &FlagIndices<I>,
        len: Length<Cuda>,
        args: <FlagIndices<I> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let outputs = CompactArgs {
            indices: args.indices.address(),
            index_bytes: size_of::<I>() as u32,
            count: args.count.address(),
            ..Default::default()
        };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, 0, Marks::flags(args.flags), outputs) }
    }
}

impl<K: Key> Engine<Cuda, Unique<K>> for Compactor {
    fn new(gpu: &Cuda, _: &Unique<K>, _: bool, capacity: usize) -> Result<Self> {
        Self::of_runs(gpu, size_of::<K>(), capacity)
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Unique<K>,
        len: Length<Cuda>,
        args: <Unique<K> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let (marks, outputs) = (Marks::keys(args.keys), CompactArgs::of_runs(args));
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, 0, marks, outputs) }
    }
}

impl<K: Key, I: Index> Engine<Cuda, RunLengths<K, I>> for Compactor {
    fn new(gpu: &Cuda, _: &RunLengths<K, I>, _: bool, capacity: usize) -> Result<Self> {
        Self::of_runs(gpu, size_of::<K>(), capacity)
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &RunLengths<K, I>,
        len: Length<Cuda>,
        args: <RunLengths<K, I> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let marks = Marks::keys(args.runs.keys);
        let outputs = CompactArgs {
            lengths: args.lengths.address(),
            index_bytes: size_of::<I>() as u32,
            ..CompactArgs::of_runs(args.runs)
        };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, 0, marks, outputs) }
    }
}
