//! Scratch that plans have finished with.
//!
//! A run leaves its scratch ready for the next. So a new plan that takes over an old one's needs no
//! launch to clear it, and a one-off call costs the device no more than a run.

use std::sync::{Mutex, PoisonError};

use super::shape::ScratchSize;
use super::work::Body;
use crate::cuda::memory::Memory;

const MOST_KEPT: usize = 8;
/// Runs with more scratch than this are too long to notice a launch.
const LARGEST_BYTES: usize = 256 << 10;

/// What two plans must have in common. A reduction's words have no tags, so bodies cannot mix.
pub type Fit = (Body, ScratchSize);

/// The spare scratch of one stream, oldest first.
#[derive(Default)]
pub struct Spares(Mutex<Vec<(Fit, Memory)>>);

impl Spares {
    pub(super) fn take(&self, fit: Fit) -> Option<Memory> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.iter().position(|spare| spare.0 == fit).map(|index| kept.remove(index).1)
    }

    pub(super) fn keep(&self, fit: Fit, memory: Memory) {
        if memory.bytes() > LARGEST_BYTES {
            return;
        }
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push((fit, memory));
    }
}
