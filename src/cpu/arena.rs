//! Scratch memory.

use std::ops::{DerefMut, RangeInclusive};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Mutex;

use memmap2::MmapMut;

use super::cache::{self, LINE};
use super::memory::zeros;
use crate::{Error, Result};

/// From this size, huge pages save more faults and misses than they waste memory.
const MAPPED_BYTES: usize = 16 << 20;

/// The last arena of such a size to be dropped is kept for the next. Fresh pages would double the time of
/// a one-off sort, and an allocator keeps about as much.
const KEPT_BYTES: RangeInclusive<usize> = 256 << 10..=64 << 20;
static KEPT: Mutex<Option<Memory>> = Mutex::new(None);

type Memory = Box<dyn DerefMut<Target = [u8]> + Send + Sync + UnwindSafe + RefUnwindSafe>;

/// Bytes that start on a cache line, and hold anything. A page costs nothing until a run first touches it.
pub struct Arena {
    /// With room to spare for alignment. `None` if there are no bytes.
    memory: Option<Memory>,
    len: usize,
}

impl Arena {
    #[inline]
    pub fn new(len: usize) -> Result<Self> {
        Ok(Self { memory: if len == 0 { None } else { Some(obtain(len + LINE)?) }, len })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // Even no bytes must be aligned, to be cast.
        let Some(memory) = &mut self.memory else {
            return bytemuck::cast_slice_mut::<u64, _>(&mut []);
        };
        let start = cache::before_line(memory);
        &mut memory[start..][..self.len]
    }
}

impl Drop for Arena {
    #[inline]
    fn drop(&mut self) {
        if KEPT_BYTES.contains(&self.len)
            && let Ok(mut kept) = KEPT.try_lock()
        {
            std::mem::swap(&mut *kept, &mut self.memory);
        }
    }
}

fn obtain(len: usize) -> Result<Memory> {
    let fits = |memory: &mut Memory| (len..=4 * len).contains(&memory.len());
    if KEPT_BYTES.contains(&len)
        && let Some(memory) = KEPT.try_lock().ok().and_then(|mut kept| kept.take_if(fits))
    {
        return Ok(memory);
    }
    if len < MAPPED_BYTES {
        return Ok(Box::new(zeros::<u8>(len)?));
    }
    let map = MmapMut::map_anon(len).map_err(|_| Error::OutOfMemory { bytes: len })?;
    // A system that refuses huge pages is only slower.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(Box::new(map))
}
