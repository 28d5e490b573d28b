//! The word of host memory through which a handle's kernels report bad offsets and indices.
//!
//! Freeing pinned memory waits for the whole device, so words are reused and never freed.

use std::ptr::null_mut;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU32, Ordering};

use super::abi::common::{FAULT_BAD_INDEX, FAULT_BAD_OFFSETS};
use super::device::Gpu;
use super::driver::*;
use super::stream::Stream;
use crate::{Error, Result};

/// The value of a word that belongs to no handle, and that no kernel will write to.
const FREE: u32 = u32::MAX;

pub struct Fault(&'static AtomicU32);

impl Fault {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        let mut pages = gpu.fault_pages.lock().unwrap_or_else(PoisonError::into_inner);
        let claim = |word: &&AtomicU32| {
            word.compare_exchange(FREE, 0, Ordering::Relaxed, Ordering::Relaxed).is_ok()
        };
        loop {
            match pages.iter().copied().flatten().find(claim) {
                Some(word) => return Ok(Self(word)),
                None => pages.push(free_page(gpu)?),
            }
        }
    }

    /// With unified addressing, the host's pointer is the device's too.
    pub fn address(&self) -> u64 {
        self.0.as_ptr() as u64
    }

    /// Reports and clears the last fault.
    pub fn take(&self) -> Result<()> {
        match self.0.swap(0, Ordering::Relaxed) {
            FAULT_BAD_OFFSETS => Err(Error::BadOffsets),
            FAULT_BAD_INDEX => Err(Error::BadIndex),
            _ => Ok(()),
        }
    }

    /// Lets another handle have the word once the kernels queued on `stream` have run.
    pub fn release(&self, stream: &Stream) -> Result<()> {
        let _bound = stream.gpu.bind()?;
        // A graph may run at any later time, so it keeps the word for good.
        if stream.is_capturing()? {
            return Ok(());
        }
        // SAFETY: the word is mapped to the device, and the stream is alive.
        unsafe { call!(cuMemsetD32Async(self.address(), FREE, 1, stream.raw())) }
    }
}

fn free_page(gpu: &Gpu) -> Result<&'static [AtomicU32]> {
    const MAPPED_TO_DEVICE: u32 = 2;
    const WORDS: usize = 1024;

    let _bound = gpu.bind()?;
    let mut page = null_mut();
    // SAFETY: on success `page` leads to aligned memory of this size that nothing else uses or frees.
    unsafe {
        call!(cuMemHostAlloc(&mut page, size_of::<[u32; WORDS]>(), MAPPED_TO_DEVICE))?;
        page.cast::<[u32; WORDS]>().write([FREE; WORDS]);
        Ok(std::slice::from_raw_parts(page.cast(), WORDS))
    }
}
