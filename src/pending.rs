//! TEMPORARY: stands in for engines that are not written yet.
use crate::engine::{Engine, Job, Length};
use crate::{Error, Result};

pub enum Pending {}

impl<B, J: Job<B>> Engine<B, J> for Pending {
    fn new(_: &B, _: &J, _: bool, _: usize) -> Result<Self> {
        Err(Error::Driver {
            call: std::any::type_name::<J>(),
            name: "not written yet".into(),
            code: -1,
        })
    }
    fn scratch_bytes(&self) -> usize {
        match *self {}
    }
    fn soil(&mut self, _: &B) -> Result<()> {
        match *self {}
    }
    fn run(&mut self, _: &B, _: &J, _: Length<B>, _: J::Args<'_>) -> Result<()> {
        match *self {}
    }
}
