//! What every engine of the family holds: one kernel, its scratch, and its argument.

use super::scratch::Scratch;
use super::shape::{Body, Shape, Shaper, Work};
use crate::cuda::abi::common::WARP;
use crate::cuda::abi::scan::*;
use crate::cuda::kernel::{Kernel, Launch, modules};
use crate::engine::Length;
use crate::{Cuda, Result};

/// A kernel's argument. The driver copies only as much of it as the kernel declares.
#[repr(C)]
struct Params<A> {
    pass: Pass,
    args: A,
    /// The identity and then the initial value, each padded to whole words.
    operands: [u64; 2 * MOST_OPERAND_BYTES as usize / 8],
}

/// A kernel whose own arguments are an `A`, ready for any length up to a capacity.
pub struct Pipeline<A> {
    kernel: Kernel,
    /// There if runs may have offsets.
    split_offsets: Option<Kernel>,
    shaper: Shaper,
    most_blocks: u64,
    scratch: Scratch,
    params: Box<Params<A>>,
}

impl<A: Default> Pipeline<A> {
    pub fn new(gpu: &Cuda, kernel: Kernel, work: Work, capacity: usize) -> Result<Self> {
        let shaper = Shaper::new(work, gpu.limits());
        let most_blocks = shaper.most_blocks(capacity);
        let split_offsets = matches!(work.body, Body::SegmentedScan | Body::SegmentedReduce)
            .then(|| Kernel::load(gpu, &modules::SPLIT_OFFSETS, "split_offsets"))
            .transpose()?;
        let splits = if split_offsets.is_some() { most_blocks + 1 } else { 0 };
        let scratch = Scratch::new(gpu, shaper.words(most_blocks), splits)?;
        let item_bytes = work.item_bytes as u64;
        let pass = Pass { item_bytes, scratch: scratch.abi(), ..Pass::default() };
        let params = Box::new(Params { pass, args: A::default(), operands: [0; _] });
        Ok(Self { kernel, split_offsets, shaper, most_blocks, scratch, params })
    }

    pub fn backward(mut self, backward: bool) -> Self {
        self.params.pass.backward = backward.into();
        self
    }

    /// `operands` are the bytes of the identity and of the initial value.
    pub fn with_operation(mut self, operation: Operation, operands: [&[u8]; 2]) -> Self {
        self.params.pass.operation = operation;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.params.operands);
        for (index, operand) in operands.into_iter().enumerate() {
            bytes[index * operand.len().next_multiple_of(8)..][..operand.len()]
                .copy_from_slice(operand);
        }
        self
    }

    pub fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    pub fn scratch_mut(&mut self) -> &mut Scratch {
        &mut self.scratch
    }

    /// Queues a run on the items at `input`.
    ///
    /// # Safety
    /// The kernel must take an `A` and do the pipeline's work. `input`, `marks` and `args` must be
    /// the buffers of a run of `len` items that passed its job's check.
    pub unsafe fn run(
        &mut self,
        gpu: &Cuda,
        len: Length<Cuda>,
        input: u64,
        mut marks: Marks,
        args: A,
    ) -> Result<()> {
        let shape = self.shaper.shape(len.most, &marks);
        let Shape { blocks, threads, shared_bytes, layout } = shape;
        assert!(u64::from(blocks) <= self.most_blocks, "the scratch covers every run");
        let len = len.into();

        let splitter = self.split_offsets.filter(|_| self.shaper.lists_splits(&shape, &marks));
        if let Some(splitter) = splitter {
            marks.splits = self.scratch.splits_address();
            let blocks = (blocks + 1).div_ceil(MOST_THREADS / WARP);
            let launch = Launch { blocks, threads: MOST_THREADS, ..Launch::default() };
            let args = SplitArgs { len, marks, frame: threads * layout.per_thread };
            // SAFETY: it reads only offsets, and writes a split for each tile and one more.
            unsafe { splitter.launch(gpu, launch, &args)? };
        }

        self.params.pass = Pass { len, input, layout, marks, ..self.params.pass };
        self.params.args = args;
        let launch =
            Launch { blocks, threads, shared_bytes, cluster: 0, overlapped: splitter.is_some() };
        // SAFETY: the caller vouches for the buffers, and the shape is the one for this work.
        unsafe { self.kernel.launch(gpu, launch, &*self.params) }
    }
}
