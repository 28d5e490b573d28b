//! Runs on memory that cudarc tracks.

use std::mem::ManuallyDrop;

use parprim::Cuda;
use parprim::cuda::Cudarc;
use parprim::cuda::cudarc::driver::CudaContext;

use crate::shared::Result;
use crate::shared::buffers::{Block, Buffers};
use crate::shared::contender::Contender;

/// Makes each run of `ours` borrow its buffers from cudarc, with the events that this takes in a
/// program of several streams.
pub fn through_cudarc(
    gpu: &Cuda,
    buffers: &Buffers<Cuda>,
    mut ours: Contender<Cuda>,
) -> Result<Contender<Cuda>> {
    let context = CudaContext::new(0)?;
    let other_stream = context.new_stream()?;
    // SAFETY: the stream is in the primary context, and `ours` keeps it alive.
    let stream = unsafe { context.wrap_borrowed_stream(gpu.raw_stream().cast()) };
    let slices = |blocks: &[&Block<Cuda>]| {
        let used = blocks.iter().filter(|block| !block.bytes.is_empty());
        Vec::from_iter(used.map(|block| {
            // SAFETY: the block has these bytes until the next case, and the slice never frees them.
            let slice =
                unsafe { stream.upgrade_device_ptr::<u8>(block.address(), block.bytes.len()) };
            ManuallyDrop::new(slice)
        }))
    };
    let Buffers { input, values, flags, offsets, output, second, .. } = buffers;
    let (inputs, mut outputs) =
        (slices(&[input, values, flags, offsets]), slices(&[output, second]));
    let cudarc = Cudarc::new(&stream)?;
    Ok(Contender::new(&ours.name, move |buffers, collect| {
        assert!(other_stream.context().is_managing_stream_synchronization());
        let _read = Vec::from_iter(inputs.iter().map(|slice| cudarc.input(&**slice)));
        let _written = Vec::from_iter(outputs.iter_mut().map(|slice| cudarc.output(&mut **slice)));
        ours.job.run(buffers, collect)
    }))
}
