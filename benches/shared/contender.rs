//! One way to do a case's job: ours, a peer's, or the copy.

use parprim::Backend;

use super::Result;
use super::buffers::Buffers;

/// The results that are in no buffer: a count or an index, then the bits of a value.
pub type Scalars = [u64; 2];

pub trait Run<B: Backend> {
    /// Untimed work before each run.
    fn prepare(&mut self, _: &Buffers<B>) {}

    /// Does the job. Only with `collect` must the results reach the outputs and the scalars.
    fn run(&mut self, buffers: &mut Buffers<B>, collect: bool) -> Result<Scalars>;
}

impl<B: Backend, F: FnMut(&mut Buffers<B>, bool) -> Result<Scalars>> Run<B> for F {
    fn run(&mut self, buffers: &mut Buffers<B>, collect: bool) -> Result<Scalars> {
        self(buffers, collect)
    }
}

pub struct Contender<B: Backend> {
    pub name: String,
    /// Whether equal keys must come with the right values.
    pub keeps_ties: bool,
    pub job: Box<dyn Run<B>>,
}

impl<B: Backend> Contender<B> {
    pub fn of(name: &str, job: impl Run<B> + 'static) -> Self {
        Self { name: name.into(), keeps_ties: true, job: Box::new(job) }
    }

    pub fn new(
        name: &str,
        run: impl FnMut(&mut Buffers<B>, bool) -> Result<Scalars> + 'static,
    ) -> Self {
        Self::of(name, run)
    }

    /// A contender with no scalars.
    pub fn simple(name: &str, mut run: impl FnMut(&mut Buffers<B>) -> Result + 'static) -> Self {
        Self::new(name, move |buffers, _| run(buffers).map(|()| [0, 0]))
    }
}

/// The error of a peer that declines a case.
#[derive(Debug, thiserror::Error)]
#[error("not suited to this case")]
pub struct Unsuited;
