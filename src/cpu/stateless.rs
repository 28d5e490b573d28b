//! The engine of every primitive that needs no scratch.

use crate::engine::{Engine, Job, Length};
use crate::{Cpu, Result};

/// A job that needs nothing but its arguments.
pub trait Run: Job<Cpu> {
    /// Runs on the first `len` items.
    fn run(&self, len: usize, args: Self::Args<'_>) -> Result<()>;
}

pub struct Stateless;

impl<J: Run> Engine<Cpu, J> for Stateless {
    fn new(_: &Cpu, _: &J, _: bool, _: usize) -> Result<Self> {
        Ok(Self)
    }

    #[inline(always)]
    fn run(&mut self, _: &Cpu, job: &J, len: Length<Cpu>, args: J::Args<'_>) -> Result<()> {
        job.run(len.get(), args)
    }
}
