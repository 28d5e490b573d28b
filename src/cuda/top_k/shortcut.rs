//! The methods for a small k, which read the keys once and sort only a few of them.

use super::groups::ByGroups;
use super::sift::BySifting;
use crate::cuda::abi::sort::{Items, Spans};
use crate::cuda::memory::Memory;
use crate::cuda::sort::Sorter;
use crate::cuda::sort::request::Format;
use crate::{Cuda, Result};

pub struct Shortcut {
    method: Method,
    scratch: Scratch,
}

enum Method {
    Sifting(BySifting),
    Groups(ByGroups),
}

/// Each method says what it keeps in these.
pub struct Scratch {
    pub arrays: [Memory; 3],
    pub sorters: [Sorter; 2],
}

impl Shortcut {
    /// `None` if k is too large for any row within the capacity.
    pub fn new(
        gpu: &Cuda,
        format: Format,
        k: usize,
        segmented: bool,
        capacity: usize,
    ) -> Result<Option<Self>> {
        Ok(if !segmented && format.key_bytes <= 4 {
            BySifting::new(gpu, format, k, capacity)?
                .map(|(method, scratch)| Self { method: Method::Sifting(method), scratch })
        } else {
            ByGroups::new(gpu, format, k, segmented, capacity)?
                .map(|(method, scratch)| Self { method: Method::Groups(method), scratch })
        })
    }

    pub fn bytes(&self) -> usize {
        let Scratch { arrays, sorters } = &self.scratch;
        arrays.iter().map(Memory::bytes).chain(sorters.iter().map(Sorter::bytes)).sum()
    }

    pub fn fill_with_junk(&mut self) -> Result<()> {
        let Scratch { arrays, sorters } = &mut self.scratch;
        arrays.iter_mut().try_for_each(|array| array.set(0..array.bytes(), 0xa5))?;
        sorters.iter_mut().try_for_each(Sorter::fill_with_junk)
    }

    pub fn suits(&self, rows: &Spans) -> bool {
        match &self.method {
            Method::Sifting(sifting) => sifting.suits(rows),
            Method::Groups(groups) => groups.suits(rows),
        }
    }

    /// # Safety
    /// As for `Selector::select`, on rows that this [`suits`](Self::suits).
    pub unsafe fn run(&mut self, gpu: &Cuda, items: Items, rows: Spans) -> Result<()> {
        // SAFETY: the caller's promise, and the scratch that the method made.
        unsafe {
            match &self.method {
                Method::Sifting(sifting) => sifting.run(gpu, &mut self.scratch, items, rows),
                Method::Groups(groups) => groups.run(gpu, &mut self.scratch, items, rows),
            }
        }
    }
}
