//! Sort and segmented sort. docs/sort.md explains the method.

mod digits;
mod layout;
mod method;
mod ranking;
mod recipe;
pub mod request;
mod run;
mod sorter;

use request::{Ends, Format};
pub use sorter::Sorter;

use crate::engine::{Engine, Length};
use crate::primitive::sort::SortArgs;
use crate::primitive::{Payload, Sort};
use crate::view::InOut;
use crate::{Cuda, Key, Result};

impl<K: Key, P: Payload> Engine<Cuda, Sort<K, P>> for Sorter {
    fn new(gpu: &Cuda, job: &Sort<K, P>, segmented: bool, capacity: usize) -> Result<Self> {
        Self::create(gpu, Format::of(job), segmented, capacity)
    }

    fn scratch_bytes(&self) -> usize {
        self.bytes()
    }

    fn soil(&mut self, _: &Cuda) -> Result<()> {
        self.fill_with_junk()
    }

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Sort<K, P>,
        len: Length<Cuda>,
        args: SortArgs<Cuda, K, P::Value>,
    ) -> Result<()> {
        let mut values = args.values.as_ref().map(ends).unwrap_or_default();
        if P::INDICES {
            values.from = Ends::POSITIONS;
        }
        // SAFETY: the arguments were checked against each other and the capacity.
        unsafe { self.sort(gpu, ends(&args.keys), values, request::spans(len.into(), args.spans)) }
    }
}

fn ends<T: Copy>(data: &InOut<Cuda, T>) -> Ends {
    let to = data.output.address();
    Ends { from: data.input.map_or(to, |input| input.address()), to }
}
