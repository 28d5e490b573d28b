//! What the benchmarks do around a run on a GPU. The work is in tools.cu.

#[cfg(feature = "cudarc")]
mod lending;
mod tools;

use std::time::Duration;

use parprim::cuda::Snippet;
use parprim::op::Operator;
use parprim::{Backend, Binary, Cpu, Cuda, Input, Item, Unary, View, ViewMut};

use super::Result;
use super::buffers::{Block, Buffers};
use super::case::Case;
use super::contender::Contender;
use super::distribution::Recipe;
#[cfg(feature = "cudarc")]
pub use lending::through_cudarc;
pub use tools::{Tools, check, load};

pub type Target = Cuda;

pub const ON_CPU: bool = false;

/// Several times any L2 cache, and about 90 µs of reading on an H100.
const JUNK_BYTES: usize = 256 << 20;

impl Block<Cuda> {
    /// The address of the first byte in use.
    pub fn address(&self) -> u64 {
        self.base() + self.bytes.start as u64
    }

    fn base(&self) -> u64 {
        self.words.view().address()
    }

    pub fn view<T: Item>(&self) -> View<'_, Cuda, T> {
        // SAFETY: the bytes are borrowed and start at a whole item, and all work is on one stream.
        unsafe { View::from_raw(self.address(), self.bytes.len() / size_of::<T>()) }
    }

    pub fn view_mut<T: Item>(&mut self) -> ViewMut<'_, Cuda, T> {
        // SAFETY: as in `view`, and the borrow is exclusive.
        unsafe { ViewMut::from_raw(self.address(), self.bytes.len() / size_of::<T>()) }
    }
}

pub fn custom_sum() -> impl Operator<Cuda, u32> {
    // SAFETY: the snippet touches no memory.
    unsafe { Snippet::operator(0, "return left + right;") }
}

pub fn below(threshold: u32) -> impl Unary<Cuda, u32, bool> {
    // SAFETY: the snippet touches no memory.
    unsafe { Snippet::unary(&format!("return item < {threshold}u;")) }
}

pub fn twice_and_one() -> impl Unary<Cuda, f32, f32> {
    // SAFETY: the snippet touches no memory.
    unsafe { Snippet::unary("return item * 2 + 1;") }
}

pub fn sum_of_two() -> impl Binary<Cuda, f32, f32, f32> {
    // SAFETY: the snippet touches no memory.
    unsafe { Snippet::binary("return left + right;") }
}

pub struct Rig {
    pub backend: Cuda,
    pub tools: Tools,
    junk: Block<Cuda>,
    word: Block<Cuda>,
}

impl Rig {
    pub fn new() -> Result<Self> {
        let backend = Cuda::new(0)?;
        let (mut junk, mut word) = (Block::new(&backend)?, Block::new(&backend)?);
        junk.resize(&backend, 0..JUNK_BYTES)?;
        word.resize(&backend, 0..8)?;
        Ok(Self { tools: Tools::load(&backend)?, backend, junk, word })
    }

    pub fn backend_for(&self, case: &Case) -> Result<Cuda> {
        Ok(if case.portable { self.backend.portable() } else { self.backend.clone() })
    }

    /// A contender that is right by inspection, and slow: it works on the host.
    pub fn reference(&self, case: &Case) -> Result<Contender<Cuda>> {
        let (gpu, mut plain) = (self.backend.clone(), super::plain::contender(case)?);
        Ok(Contender::new("host", move |device: &mut Buffers<Cuda>, _| {
            let mut host = Buffers::new(&Cpu::new())?;
            for (to, from) in [
                (&mut host.input, &device.input),
                (&mut host.values, &device.values),
                (&mut host.flags, &device.flags),
                (&mut host.offsets, &device.offsets),
                (&mut host.output, &device.output),
                (&mut host.second, &device.second),
            ] {
                let words = gpu.download(&from.words.slice(..from.guarded_words()))?;
                *to = Block { words, bytes: from.bytes.clone() };
            }
            plain.job.prepare(&host);
            let scalars = plain.job.run(&mut host, true)?;
            gpu.write(host.output.items::<u8>(), &mut device.output.view_mut())?;
            gpu.write(host.second.items::<u8>(), &mut device.second.view_mut())?;
            Ok(scalars)
        }))
    }

    pub fn generate(&self, block: &mut Block<Cuda>, recipe: &Recipe) -> Result {
        assert_eq!(block.bytes.len() as u64, recipe.n * u64::from(recipe.bits / 8));
        // SAFETY: the block holds the recipe's items.
        unsafe { self.tools.generate(block.address(), recipe) }
    }

    pub fn random_flags(&self, flags: &mut Block<Cuda>, width: usize, percent: usize) -> Result {
        let words = 2 * flags.guarded_words();
        // SAFETY: the block has this many 32-bit words.
        unsafe { self.tools.random_flags(flags.base(), words, width as u32, percent as u32) }
    }

    /// Sets the flags at the first `count` of `indices`.
    pub fn set_flags(
        &self,
        flags: &mut Block<Cuda>,
        width: usize,
        indices: &Block<Cuda>,
        count: usize,
    ) -> Result {
        // SAFETY: the indices are the starts of segments, each of which has an item and so a flag.
        unsafe { self.tools.set_flags(flags.base(), width as u32, indices.address(), count) }
    }

    /// Fills the guards too.
    pub fn fill(&self, block: &mut Block<Cuda>, byte: u8) -> Result {
        // SAFETY: the block has its guarded words.
        unsafe { self.tools.fill(block.base(), byte.into(), 8 * block.guarded_words()) }
    }

    /// Copies the bytes in use to the front of those in use.
    pub fn copy(&self, to: &mut Block<Cuda>, from: &Block<Cuda>) -> Result {
        self.tools.copy_block(to, from)
    }

    /// The first word that differs, guards included.
    pub fn first_difference(
        &mut self,
        left: &Block<Cuda>,
        right: &Block<Cuda>,
    ) -> Result<Option<usize>> {
        assert_eq!(left.bytes, right.bytes);
        self.backend.write(&[usize::MAX], &mut self.word.view_mut())?;
        // SAFETY: both blocks have the same guarded words.
        unsafe {
            self.tools.compare(
                left.base(),
                right.base(),
                left.guarded_words(),
                self.word.address(),
            )?
        };
        Ok(self.backend.download(&self.word.view())?.pop().filter(|&word| word != usize::MAX))
    }

    /// The time between events around `run`, which starts with a cold L2 cache.
    pub fn time(&mut self, run: &mut dyn FnMut() -> Result) -> Result<Duration> {
        // SAFETY: the block has this many 16-byte vectors.
        unsafe { self.tools.start_timer(self.junk.address(), JUNK_BYTES / 16)? };
        run()?;
        let mut milliseconds = 0.0;
        // SAFETY: the timer was started.
        unsafe { self.tools.stop_timer(&mut milliseconds)? };
        Ok(Duration::from_secs_f64(f64::from(milliseconds) / 1e3))
    }
}
