//! The grids of the glue and map kernels.

use crate::cuda::abi::common::Length;
use crate::cuda::abi::glue::GLUE_THREADS;
use crate::cuda::kernel::{Kernel, Launch};
use crate::{Cuda, Result};

/// Launches a kernel whose blocks share out `tiles` tiles, the most that `len` can make.
///
/// # Safety
/// `params` must be the kernel's argument, and keep it within memory that it may use.
pub unsafe fn launch_tiles<P>(
    gpu: &Cuda,
    kernel: Kernel,
    len: Length,
    tiles: u64,
    params: &P,
) -> Result<()> {
    // A block for each tile is fastest, but a count may leave nearly all of them idle.
    let most_blocks = match len.count {
        0 => i32::MAX as u32,
        _ => 64 * gpu.limits().multiprocessors,
    };
    match tiles.min(most_blocks.into()) as u32 {
        0 => Ok(()),
        // SAFETY: the caller's promise, which holds for any number of blocks.
        blocks => unsafe {
            let launch = Launch { blocks, threads: GLUE_THREADS, ..Launch::default() };
            kernel.launch(gpu, launch, params)
        },
    }
}

/// The tiles in which `share_out` of `kernels/glue/vectors.cuh` has work for this many threads.
pub fn shared_out(threads: u64) -> u64 {
    threads.div_ceil(GLUE_THREADS.into()) + u64::from(threads > 0)
}

/// Whether a run is of a known length, and has no more than `most` words for each multiprocessor.
pub fn is_short(gpu: &Cuda, len: Length, words: u64, most: u64) -> bool {
    len.count == 0 && words <= most * u64::from(gpu.limits().multiprocessors)
}
