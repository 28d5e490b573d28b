//! Scans, whole and segmented.

use bytemuck::bytes_of;

use super::operation::{Kernels, per_segment, short_scan, sign_bit};
use super::pipeline::Pipeline;
use super::shortcut::Shortcut;
use super::work::{Body, Work, carry_words};
use crate::cuda::abi::scan::{self as abi, Marks, Operation};
use crate::cuda::kernel::{Kernel, modules};
use crate::engine::{Engine, Job, Length};
use crate::op::Operator;
use crate::primitive::Scan;
use crate::{Cuda, Item, Result};

static WHOLE: Kernels = Kernels {
    built_in: &modules::SCAN,
    header: "scan/scan.cuh",
    custom: "SCAN_KERNEL(run, Snippet::Item, UserOperator, WHOLE)",
};

static SEGMENTED: Kernels = Kernels {
    built_in: &modules::SEGMENTED_SCAN,
    header: "scan/scan.cuh",
    custom: "SCAN_KERNEL(run, Snippet::Item, UserOperator, SEGMENTED)",
};

pub struct Scanner(Pipeline<abi::ScanArgs>);

impl<T: Item + Into<U>, U: Item, O: Operator<Cuda, U>> Engine<Cuda, Scan<T, U, O>> for Scanner {
    fn new(gpu: &Cuda, job: &Scan<T, U, O>, segmented: bool, capacity: usize) -> Result<Self> {
        let ((kernel, operation), body) = if job.widened_from.is_some() {
            let name = format!("sum_{}_to_{}", 8 * size_of::<T>(), 8 * size_of::<U>());
            (
                (Kernel::load(gpu, &modules::WIDENING_SCAN, &name)?, Operation::default()),
                Body::WideningScan,
            )
        } else if segmented {
            (SEGMENTED.load(gpu, &job.op.code())?, Body::SegmentedScan)
        } else {
            (WHOLE.load(gpu, &job.op.code())?, Body::Scan)
        };
        let work = Work { carry_words: carry_words::<U>(), ..Work::new(body, size_of::<T>()) };
        let identity = job.op.neutral();
        let operands = [&identity, job.initial.as_ref().unwrap_or(&identity)].map(bytes_of);

        let shortcut = match body {
            Body::Scan => short_scan(gpu, &job.op.code())?,
            Body::SegmentedScan => per_segment(gpu, &modules::PER_SEGMENT_SCAN, &job.op.code())?
                .map(Shortcut::PerSegment),
            _ => None,
        };
        let pipeline = Pipeline::new(gpu, &[(kernel, work)], capacity)?.with_shortcut(shortcut);
        Ok(Self(pipeline.backward(job.backward).with_operation(operation, operands)))
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        job: &Scan<T, U, O>,
        len: Length<Cuda>,
        args: <Scan<T, U, O> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let output = args.data.output.address();
        let input = args.data.input.map_or(output, |input| input.address());
        let marks = Marks::segments(gpu, args.segments, len.most);
        let args = abi::ScanArgs {
            output,
            total: args.total.map_or(0, |total| total.address()),
            exclusive: job.exclusive.into(),
            sign_bit: job.widened_from.map_or(0, sign_bit) as u32,
        };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, input, marks, args) }
    }
}
