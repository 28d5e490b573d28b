//! What every engine of the family holds: its kernels, their scratch, and their argument.

use super::scratch::Scratch;
use super::shape::{ScratchSize, Shape, Shaper};
use super::shortcut::Shortcut;
use super::work::Work;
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

/// Kernels whose own arguments are an `A`, ready for any length up to a capacity.
pub struct Pipeline<A> {
    /// All on items of one size. Most engines have only one.
    variants: Vec<(Kernel, Work)>,
    /// There if runs may have offsets.
    split_offsets: Option<Kernel>,
    /// For the first variant.
    shortcut: Option<Shortcut>,
    scratch: Scratch,
    params: Box<Params<A>>,
}

impl<A: Default> Pipeline<A> {
    pub fn new(gpu: &Cuda, variants: &[(Kernel, Work)], capacity: usize) -> Result<Self> {
        let sizes = variants
            .iter()
            .map(|(_, work)| ScratchSize::for_capacity(work, gpu.limits(), capacity));
        let (_, work) = variants[0];
        let size = sizes.fold(ScratchSize::default(), ScratchSize::covering);
        let scratch = Scratch::new(gpu, work.body, size)?;
        let split_offsets = work
            .is_segmented()
            .then(|| Kernel::load(gpu, &modules::SPLIT_OFFSETS, "split_offsets"))
            .transpose()?;
        let pass =
            Pass { item_bytes: work.item_bytes as u64, scratch: scratch.abi(), ..Pass::default() };
        let params = Box::new(Params { pass, args: A::default(), operands: [0; _] });
        Ok(Self { variants: variants.to_vec(), split_offsets, shortcut: None, scratch, params })
    }

    pub fn with_shortcut(self, shortcut: Option<Shortcut>) -> Self {
        Self { shortcut, ..self }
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

    /// Queues a run of the first variant on the items at `input`.
    ///
    /// # Safety
    /// The kernel must take an `A` and do its work. `input`, `marks` and `args` must be the buffers
    /// of a run of `len` items that passed its job's check.
    pub unsafe fn run(
        &mut self,
        gpu: &Cuda,
        len: Length<Cuda>,
        input: u64,
        marks: Marks,
        args: A,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run_variant(0, gpu, len, input, marks, args) }
    }

    /// As [`run`](Self::run), with the given variant, or the last if there are fewer.
    pub unsafe fn run_variant(
        &mut self,
        variant: usize,
        gpu: &Cuda,
        len: Length<Cuda>,
        input: u64,
        mut marks: Marks,
        args: A,
    ) -> Result<()> {
        let (most, Params { pass, args: own_args, .. }) = (len.most, &mut *self.params);
        (pass.len, pass.input, pass.marks, *own_args) = (len.into(), input, marks, args);
        let (kernel, work) = &self.variants[variant.min(self.variants.len() - 1)];
        if let Some(shortcut) = self.shortcut.filter(|_| variant == 0)
            && let Some((kernel, launch, strips)) = shortcut.take(work, &marks, most, gpu.limits())
        {
            pass.strips = strips;
            // SAFETY: the caller vouches for the buffers, and any scratch covers a shortcut's grid.
            return unsafe { kernel.launch(gpu, launch, &*self.params) };
        }

        let Shape { blocks, threads, shared_bytes, layout, lists_splits } =
            Shaper::new(work, &marks, gpu.limits()).shape(most);
        assert!(self.scratch.covers(ScratchSize::of(work, &marks, blocks.into())));

        let splitter = self.split_offsets.filter(|_| lists_splits);
        if let Some(splitter) = splitter {
            marks.splits = self.scratch.splits_address();
            let blocks = (blocks + 1).div_ceil(MOST_THREADS / WARP);
            let launch = Launch { blocks, threads: MOST_THREADS, ..Launch::default() };
            let args = SplitArgs { len: pass.len, marks, frame: threads * layout.per_thread };
            // SAFETY: it reads only offsets, and writes a split for each tile and one more.
            unsafe { splitter.launch(gpu, launch, &args)? };
        }

        (pass.layout, pass.marks.splits) = (layout, marks.splits);
        let launch = Launch { blocks, threads, shared_bytes, overlapped: splitter.is_some() };
        // SAFETY: the caller vouches for the buffers, and the shape is the one for this work.
        unsafe { kernel.launch(gpu, launch, &*self.params) }
    }
}
