//! Runs recorded once and launched as a whole.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use super::driver::*;
use crate::{Cuda, Result};

/// A CUDA graph of the work that [`Cuda::capture`] recorded.
#[derive(Debug)]
pub struct Graph {
    gpu: Cuda,
    executable: Handle,
}

// SAFETY: a graph may be used from any one thread at a time.
unsafe impl Send for Graph {}

impl Cuda {
    /// Records what `work` queues on this handle's stream, without running it.
    ///
    /// Runs, [glue](crate::Glue) and your own launches can be recorded. Whatever waits, such as a
    /// download, makes the capture fail, and the stream is then usable as before.
    ///
    /// ```
    /// use parprim::{Cuda, op::Add, prelude::*};
    ///
    /// let gpu = Cuda::new(0)?;
    /// let mut items = gpu.upload(&[1, 1, 1])?;
    /// let mut scan = Plan::new(&gpu, Config::scan(Add), 3)?;
    /// // SAFETY: the plan and the buffer outlive the graph.
    /// let graph = unsafe { gpu.capture(|| scan.run_in_place(&mut items))? };
    /// graph.replay()?;
    /// graph.replay()?;
    /// assert_eq!(gpu.download(&items)?, [1, 3, 6]);
    /// # Ok::<(), parprim::Error>(())
    /// ```
    ///
    /// # Safety
    /// The graph keeps addresses and not borrows. Every plan and buffer that `work` uses must be
    /// alive at each [`replay`](Graph::replay), which counts as a use of it. During this call no
    /// other thread may use the stream, and no plan made by `work` may outlive it.
    pub unsafe fn capture(&self, work: impl FnOnce() -> Result<()>) -> Result<Graph> {
        const FORBID_WAITS_ON_THIS_THREAD_ONLY: i32 = 1;

        let _bound = self.device().bind()?;
        let (stream, mut graph, mut executable) = (self.raw_stream(), null_mut(), null_mut());
        // SAFETY: the stream is alive, and the out-parameters are valid. The executable graph is
        // a copy, so the other can go.
        let (outcome, built) = unsafe {
            call!(cuStreamBeginCapture_v2(stream, FORBID_WAITS_ON_THIS_THREAD_ONLY))?;
            let outcome = catch_unwind(AssertUnwindSafe(work));
            let built = call!(cuStreamEndCapture(stream, &mut graph)).and_then(|()| {
                let built = call!(cuGraphInstantiateWithFlags(&mut executable, graph, 0));
                cuGraphDestroy(graph);
                built
            });
            (outcome, built)
        };
        let graph = built.map(|()| Graph { gpu: self.clone(), executable });
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).and(graph)
    }
}

impl Graph {
    /// Queues the recorded work on the stream that it was recorded from, to run on what its buffers then hold.
    pub fn replay(&self) -> Result<()> {
        let _bound = self.gpu.device().bind()?;
        // SAFETY: the promise made to `capture`.
        unsafe { call!(cuGraphLaunch(self.executable, self.gpu.raw_stream())) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if let Ok(_bound) = self.gpu.device().bind() {
            // SAFETY: the graph is ours, and the driver lets its queued launches finish.
            unsafe { cuGraphExecDestroy(self.executable) };
        }
    }
}
