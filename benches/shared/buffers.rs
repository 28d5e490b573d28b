//! The memory of a case. It is kept from case to case, and only grows.

use std::ops::Range;

use bytemuck::Pod;
use parprim::{Backend, Input};

use super::Result;

/// Words of the back end `B`, of which some bytes are in use.
pub struct Block<B: Backend> {
    pub words: B::Buffer<u64>,
    pub bytes: Range<usize>,
}

/// A write this far past the end of an output is noticed.
const GUARD_WORDS: usize = 64;

impl<B: Backend> Block<B> {
    pub fn new(backend: &B) -> Result<Self> {
        Ok(Self { words: backend.zeros(GUARD_WORDS)?, bytes: 0..0 })
    }

    /// Puts `bytes` in use, with no particular contents.
    pub fn resize(&mut self, backend: &B, bytes: Range<usize>) -> Result {
        let words = bytes.end.div_ceil(8) + GUARD_WORDS;
        if words > self.words.view().len() {
            // The old memory goes first, as there may not be room for both.
            *self = Self::new(backend)?;
            self.words = backend.zeros(words)?;
        }
        self.bytes = bytes;
        Ok(())
    }

    /// How many words hold the bytes in use and the guards around them.
    pub fn guarded_words(&self) -> usize {
        self.bytes.end.div_ceil(8) + GUARD_WORDS
    }
}

impl Block<parprim::Cpu> {
    pub fn items<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.words)[self.bytes.clone()])
    }

    pub fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        let bytes = bytemuck::cast_slice_mut::<_, u8>(&mut self.words);
        bytemuck::cast_slice_mut(&mut bytes[self.bytes.clone()])
    }
}

/// The blocks that a case does not need are empty.
pub struct Buffers<B: Backend> {
    pub input: Block<B>,
    pub values: Block<B>,
    pub flags: Block<B>,
    /// Of type `u32`.
    pub offsets: Block<B>,
    /// A run in place finds a copy of the input here, and of the values in `second`.
    pub output: Block<B>,
    /// Values, indices or lengths.
    pub second: Block<B>,
    /// First the outputs that are expected, then the two sides of the copy.
    pub spare: [Block<B>; 2],
}

impl<B: Backend> Buffers<B> {
    pub fn new(backend: &B) -> Result<Self> {
        let block = || Block::new(backend);
        Ok(Self {
            input: block()?,
            values: block()?,
            flags: block()?,
            offsets: block()?,
            output: block()?,
            second: block()?,
            spare: [block()?, block()?],
        })
    }

    pub fn segments(&self) -> usize {
        (self.offsets.bytes.len() / size_of::<u32>()).saturating_sub(1)
    }
}
