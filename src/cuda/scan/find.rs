//! The search for the first item that a predicate holds for.

use super::pipeline::Pipeline;
use super::work::{Body, Work};
use crate::cuda::abi::scan::{Marks, ReduceArgs};
use crate::engine::{Engine, Job, Length};
use crate::primitive::Find;
use crate::{Cuda, Item, Result, Unary};

pub struct Finder(Pipeline<ReduceArgs>);

impl<T: Item, F: Unary<Cuda, T, bool>> Engine<Cuda, Find<T, F>> for Finder {
    fn new(gpu: &Cuda, job: &Find<T, F>, _: bool, capacity: usize) -> Result<Self> {
        let definition = "FIND_KERNEL(run, Snippet::Item, Snippet)";
        let kernel = job.predicate.code().function().kernel(gpu, "scan/find.cuh", definition)?;
        let work = Work { carry_words: 0, ..Work::new(Body::Find, size_of::<T>()) };
        Ok(Self(Pipeline::new(gpu, &[(kernel, work)], capacity)?))
    }

    super::pipeline_scratch!();

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Find<T, F>,
        len: Length<Cuda>,
        args: <Find<T, F> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let (output, indices) = (args.item.address(), args.index.address());
        let outputs = ReduceArgs { output, indices, ..Default::default() };
        // SAFETY: the kernel is this job's, and the arguments are checked.
        unsafe { self.0.run(gpu, len, args.input.address(), Marks::default(), outputs) }
    }
}
