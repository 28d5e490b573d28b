//! Scale and load: lengths past 32 bits, a soak, and a full memory.
//!
//! Without the `cuda` feature this tests the CPU, at sizes that fit any machine. With it, it tests
//! a GPU, and only if given `--include-ignored`. The tests take turns, since each measures or fills the memory.

// The host's memory is measured and limited in the way of Linux.
#![cfg(target_os = "linux")]

mod full_memory;
#[allow(dead_code, unused_imports, reason = "some of it serves only the other binaries")]
#[path = "../harness/mod.rs"]
mod harness;
mod heap;
mod machine;
mod soak;
mod wide;

use std::sync::{Mutex, PoisonError};

use parprim::Result;

#[cfg(not(feature = "cuda"))]
type Tested = parprim::Cpu;
#[cfg(feature = "cuda")]
type Tested = parprim::Cuda;

/// The `cpu` binary has every operator on every type, and they take minutes to compile.
const EVERY_PAIR: bool = cfg!(feature = "cuda");

fn in_turn(test: impl FnOnce() -> Result<()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    test().unwrap();
}

#[test]
#[cfg_attr(feature = "cuda", ignore = "needs an 80 GB GPU to itself")]
fn full_memory() {
    in_turn(full_memory::check::<Tested>);
}

#[test]
#[cfg_attr(feature = "cuda", ignore = "needs an 80 GB GPU to itself")]
fn soak() {
    in_turn(soak::check::<Tested>);
}

macro_rules! wide {
    ($(#[$condition:meta])* $module:ident: $power:literal, $path:literal) => {
        $(#[$condition])*
        mod $module {
            wide!($power, $path: scans reductions compaction runs glue functions byte_sorts word_sorts top_k);
        }
    };
    ($power:literal, $path:literal: $($test:ident)*) => {$(
        #[test]
        #[cfg_attr(feature = "cuda", ignore = "needs an 80 GB GPU to itself")]
        fn $test() {
            use crate::wide::Wide;
            crate::in_turn(|| Wide::<crate::Tested>::new((1 << $power) + 1, $path)?.$test());
        }
    )*};
}

// The power of two that the length is one more than, and the number of the kernel path.
wide!(wide_24: 24, 0);
wide!(#[cfg(feature = "cuda")] wide_24_portable: 24, 1);
wide!(#[cfg(feature = "cuda")] wide_30: 30, 0);
wide!(#[cfg(feature = "cuda")] wide_30_portable: 30, 1);
wide!(#[cfg(feature = "cuda")] wide_31: 31, 0);
wide!(#[cfg(feature = "cuda")] wide_31_portable: 31, 1);
wide!(#[cfg(feature = "cuda")] wide_32: 32, 0);
wide!(#[cfg(feature = "cuda")] wide_32_portable: 32, 1);
