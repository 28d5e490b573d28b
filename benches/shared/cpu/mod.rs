//! What the benchmarks do around a run on the CPU.

mod draw;

use std::time::{Duration, Instant};

use parprim::op::{Closure, Operator};
use parprim::{Binary, Cpu, Input, Item, Output, Unary, View, ViewMut};
use rayon::prelude::*;

use super::Result;
use super::buffers::Block;
use super::case::Case;
use super::contender::Contender;
use super::distribution::{Recipe, mix};

pub type Target = Cpu;

pub const ON_CPU: bool = true;

/// Untimed work is shared out in pieces of this many words. An input that could stay in the cache is
/// one piece, so the calling thread has touched it last and the pool is left asleep.
const UNTIMED_CHUNK: usize = 1 << 22;

impl Block<Cpu> {
    pub fn view<T: Item>(&self) -> View<'_, Cpu, T> {
        self.items().view()
    }

    pub fn view_mut<T: Item>(&mut self) -> ViewMut<'_, Cpu, T> {
        self.items_mut().view_mut()
    }
}

pub fn custom_sum() -> impl Operator<Cpu, u32> {
    Closure::new(0, u32::wrapping_add)
}

pub fn below(threshold: u32) -> impl Unary<Cpu, u32, bool> {
    move |item| item < threshold
}

pub fn twice_and_one() -> impl Unary<Cpu, f32, f32> {
    super::plain::twice_and_one
}

pub fn sum_of_two() -> impl Binary<Cpu, f32, f32, f32> {
    |left, right| left + right
}

pub struct Rig {
    pub backend: Cpu,
}

impl Rig {
    pub fn new() -> Result<Self> {
        Ok(Self { backend: Cpu::new() })
    }

    pub fn backend_for(&self, case: &Case) -> Result<Cpu> {
        if case.portable { Err("only a GPU has a portable path".into()) } else { Ok(self.backend) }
    }

    /// A contender that is right by inspection.
    pub fn reference(&self, case: &Case) -> Result<Contender<Cpu>> {
        super::plain::contender(case)
    }

    pub fn generate(&self, block: &mut Block<Cpu>, recipe: &Recipe) -> Result {
        fn fill<const BYTES: usize>(items: &mut [[u8; BYTES]], recipe: &Recipe) {
            items.par_iter_mut().enumerate().for_each(|(i, item)| {
                item.copy_from_slice(&recipe.item(i as u64).to_le_bytes()[..BYTES]);
            });
        }
        match recipe.bits {
            8 => fill::<1>(block.items_mut(), recipe),
            16 => fill::<2>(block.items_mut(), recipe),
            32 => fill::<4>(block.items_mut(), recipe),
            _ => fill::<8>(block.items_mut(), recipe),
        }
        Ok(())
    }

    pub fn random_flags(&self, flags: &mut Block<Cpu>, width: usize, percent: usize) -> Result {
        let words = flags.guarded_words();
        flags.words[..words].par_iter_mut().enumerate().for_each(|(i, word)| {
            let is_set = |bit: usize| mix(!(i * 64 + bit) as u64) % 100 < percent as u64;
            *word = (0..64).step_by(width).map(|bit| u64::from(is_set(bit)) << bit).sum();
        });
        Ok(())
    }

    /// Sets the flags at the first `count` of `indices`.
    pub fn set_flags(
        &self,
        flags: &mut Block<Cpu>,
        width: usize,
        indices: &Block<Cpu>,
        count: usize,
    ) -> Result {
        for bit in indices.items::<u32>()[..count].iter().map(|&index| index as usize * width) {
            flags.words[bit / 64] |= 1 << (bit % 64);
        }
        Ok(())
    }

    /// Fills the guards too.
    pub fn fill(&self, block: &mut Block<Cpu>, byte: u8) -> Result {
        let words = block.guarded_words();
        let word = u64::from_ne_bytes([byte; 8]);
        block.words[..words].par_chunks_mut(UNTIMED_CHUNK).for_each(|words| words.fill(word));
        Ok(())
    }

    /// Copies the bytes in use to the front of those in use.
    pub fn copy(&self, to: &mut Block<Cpu>, from: &Block<Cpu>) -> Result {
        let (to, from) = (&mut to.items_mut::<u8>()[..from.bytes.len()], from.items::<u8>());
        let chunks = to.par_chunks_mut(8 * UNTIMED_CHUNK).zip(from.par_chunks(8 * UNTIMED_CHUNK));
        chunks.for_each(|(to, from)| to.copy_from_slice(from));
        Ok(())
    }

    /// The first word that differs, guards included.
    pub fn first_difference(
        &mut self,
        left: &Block<Cpu>,
        right: &Block<Cpu>,
    ) -> Result<Option<usize>> {
        let words = (0..left.guarded_words()).into_par_iter().with_min_len(UNTIMED_CHUNK);
        Ok(words.find_first(|&i| left.words[i] != right.words[i]))
    }

    pub fn time(&mut self, run: &mut dyn FnMut() -> Result) -> Result<Duration> {
        let start = Instant::now();
        run()?;
        Ok(start.elapsed())
    }
}
