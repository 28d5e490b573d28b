//! Reductions: whole, segmented, by key, and to the index of an extreme.

use super::operation::{Kernels, per_segment};
use super::pipeline::Pipeline;
use super::shortcut::Shortcut;
use super::work::{Body, TALLY_WORDS, Work, carry_words};
use crate::cuda::abi::scan::{self as abi, Marks, Operation};
use crate::cuda::kernel::{Kernel, modules};
use crate::engine::{Engine, Job, Length};
use crate::op::Operator;
use crate::primitive::{ArgExtreme, Reduce, ReduceByKey};
use crate::{Cuda, Item, Key, Result};

static WHOLE: Kernels = Kernels {
    built_in: &modules::REDUCE,
    header: "scan/reduce.cuh",
    custom: "REDUCE_KERNEL(run, Combination<Snippet::Item, UserOperator>)",
};

static SEGMENTED: Kernels = Kernels {
    built_in: &modules::SEGMENTED_REDUCE,
    header: "scan/segmented_reduce.cuh",
    custom: "SEGMENTED_REDUCE_KERNEL(run, Combination<Snippet::Item, UserOperator>)",
};

/// What `FirstExtreme` carries: two indices and a key.
type Extreme = [u64; 3];

pub struct Reducer(Pipeline<abi::ReduceArgs>);

/// The kernels and work that reduce items `T` to values `V`.
fn reduction<T, V>(segmented: bool) -> (&'static Kernels, Work) {
    let (kernels, body) =
        if segmented { (&SEGMENTED, Body::SegmentedReduce) } else { (&WHOLE, Body::Reduce) };
    let carry_words = carry_words::<V>() + TALLY_WORDS;
    (kernels, Work { carry_words, ..Work::new(body, size_of::<T>()) })
}

fn combining<T: Item>(
    gpu: &Cuda,
    op: &impl Operator<Cuda, T>,
    (kernels, work): (&Kernels, Work),
    capacity: usize,
) -> Result<Pipeline<abi::ReduceArgs>> {
    let ((kernel, operation), identity) = (kernels.load(gpu, &op.code())?, op.neutral());
    let operands = [bytemuck::bytes_of(&identity); 2];
    Ok(Pipeline::new(gpu, &[(kernel, work)], capacity)?.with_operation(operation, operands))
}

impl<T: Item, O: Operator<Cuda, T>> Engine<Cuda, Reduce<T, O>> for Reducer {
    fn new(gpu: &Cuda, job: &Reduce<T, O>, segmented: bool, capacity: usize) -> Result<Self> {
        let pipeline = combining(gpu, &job.op, reduction::<T, T>(segmented), capacity)?;
        let kernel = per_segment(gpu, &modules::PER_SEGMENT_REDUCE, &job.op.code())?;
        let shortcut = if segmented { Shortcut::PerSegment } else { Shortcut::OneBlock };
        Ok(Self(pipeline.with_shortcut(kernel.map(shortcut))))
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Reduce<T, O>,
        len: Length<Cuda>,
        args: <Reduce<T, O> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let marks = Marks::segments(gpu, args.segments, len.most);
        let (output, count) = (args.output.address(), args.count.address());
        let outputs = abi::ReduceArgs { output, count, ..Default::default() };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, args.input.address(), marks, outputs) }
    }
}

impl<K: Key, T: Item, O: Operator<Cuda, T>> Engine<Cuda, ReduceByKey<K, T, O>> for Reducer {
    fn new(gpu: &Cuda, job: &ReduceByKey<K, T, O>, _: bool, capacity: usize) -> Result<Self> {
        let (kernels, work) = reduction::<T, T>(true);
        combining(gpu, &job.op, (kernels, Work { writes_keys: true, ..work }), capacity).map(Self)
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &ReduceByKey<K, T, O>,
        len: Length<Cuda>,
        args: <ReduceByKey<K, T, O> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let outputs = abi::ReduceArgs {
            output: args.reduced.address(),
            indices: 0,
            unique: args.runs.unique.address(),
            count: args.runs.count.address(),
        };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, args.values.address(), Marks::keys(args.runs.keys), outputs) }
    }
}

impl<K: Key> Engine<Cuda, ArgExtreme<K>> for Reducer {
    fn new(gpu: &Cuda, job: &ArgExtreme<K>, segmented: bool, capacity: usize) -> Result<Self> {
        let (kernels, work) = reduction::<K, Extreme>(segmented);
        let kernel =
            Kernel::load(gpu, kernels.built_in, &format!("extreme_{}", 8 * size_of::<K>()))?;
        let pipeline =
            Pipeline::new(gpu, &[(kernel, Work { parks_indices: segmented, ..work })], capacity)?;
        Ok(Self(pipeline.with_operation(Operation::ranking(K::TYPE, job.greatest), [&[]; 2])))
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &ArgExtreme<K>,
        len: Length<Cuda>,
        args: <ArgExtreme<K> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let marks = Marks::segments(gpu, args.segments, len.most);
        let outputs = abi::ReduceArgs {
            output: args.extremes.address(),
            indices: args.indices.address(),
            unique: 0,
            count: args.count.map_or(0, |count| count.address()),
        };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, args.input.address(), marks, outputs) }
    }
}
