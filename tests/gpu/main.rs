//! The conformance suite on both kernel paths, and what only a GPU promises. It needs a GPU.

#![cfg(feature = "cuda")]

#[macro_use]
#[path = "../conformance/mod.rs"]
mod conformance;
mod alone;
mod contention;
#[allow(dead_code, unused_imports, reason = "some of it serves only the other binaries")]
#[path = "../harness/mod.rs"]
mod harness;
mod rows;

use std::sync::{PoisonError, RwLock};

use parprim::Cuda;

const EVERY_PAIR: bool = true;

/// Most tests share the device. Those that block a stream or use the default one hold it alone.
static DEVICE: RwLock<()> = RwLock::new(());

/// Each test has a stream of its own, so the suite is also a test of contention.
fn shared(test: impl FnOnce(&Cuda)) {
    let _shared = DEVICE.read().unwrap_or_else(PoisonError::into_inner);
    test(&Cuda::new(0).expect("these tests need a GPU"));
}

macro_rules! kernel_paths {
    ($($path:ident: $choose:expr;)*) => {$(
        mod $path {
            use crate::rows::{aliasing, graphs};

            fn with_backend(test: impl FnOnce(&parprim::Cuda)) {
                crate::shared(|gpu| test(&$choose(gpu)));
            }

            conformance!(aliasing, graphs);

            #[test]
            fn float_sums_repeat_under_contention() {
                with_backend(|gpu| crate::contention::float_sums_repeat(gpu, $choose).unwrap());
            }
        }
    )*};
}

// On a GPU that cannot run the tuned kernels, both modules run the portable ones.
kernel_paths! {
    tuned: parprim::Cuda::clone;
    portable: parprim::Cuda::portable;
}
