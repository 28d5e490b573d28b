//! The memory in which the tiles of a run meet: counters, posted carries, and splits.

use super::shape::ScratchSize;
use super::work::Body;
use crate::cuda::abi::scan as abi;
use crate::cuda::memory::Memory;
use crate::{Cuda, Error, Result};

/// The counters have a cache line of their own, because every block of a run updates them.
const WORDS_AT: usize = 128;

pub struct Scratch {
    memory: Memory,
    size: ScratchSize,
    body: Body,
    /// The handle that gets the memory back, unless a graph owns it.
    lender: Option<Cuda>,
}

impl Scratch {
    pub fn new(gpu: &Cuda, body: Body, size: ScratchSize) -> Result<Self> {
        let ScratchSize { words, splits } = size;
        let bytes =
            (words.saturating_add(splits) as usize).saturating_mul(8).saturating_add(WORDS_AT);
        // The tags of 2^31 runs are distinct, and every word must be refreshed in half as many.
        if words > 1 << 30 {
            return Err(Error::OutOfMemory { bytes });
        }
        let lender = gpu.stream().runs_in_call_order().then(|| gpu.clone());
        let memory = match lender.as_ref().and_then(|gpu| gpu.spares().take((body, size))) {
            Some(spare) => spare,
            None => Memory::scratch(gpu, bytes)?.zeroed()?,
        };
        Ok(Self { memory, size, body, lender })
    }

    pub fn bytes(&self) -> usize {
        self.memory.bytes()
    }

    pub fn covers(&self, size: ScratchSize) -> bool {
        self.size.covering(size) == self.size
    }

    pub fn abi(&self) -> abi::Scratch {
        let counters = self.memory.address();
        abi::Scratch {
            counters,
            words: counters + WORDS_AT as u64,
            word_count: self.size.words as u32,
        }
    }

    pub fn splits_address(&self) -> u64 {
        self.abi().words + 8 * self.size.words
    }

    /// Leaves junk under the tag of a long past run, and an epoch that wraps in the second run.
    pub fn soil(&mut self) -> Result<()> {
        const EPOCH_AT: usize = std::mem::offset_of!(abi::Counters, ticket) + 4;
        self.memory.set(WORDS_AT..self.bytes(), 0xa5)?;
        self.memory.set(EPOCH_AT..EPOCH_AT + 4, 0xff)?;
        self.memory.set(EPOCH_AT..EPOCH_AT + 1, 0xfc)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(gpu) = self.lender.as_ref().filter(|gpu| gpu.stream().runs_in_call_order()) {
            gpu.spares().keep((self.body, self.size), self.memory.take());
        }
    }
}
