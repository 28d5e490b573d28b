//! The functions of tools.cu, and the loading of the libraries that `./dev bench` builds.

use std::ffi::{c_int, c_void};
use std::path::Path;

use libloading::Library;
use parprim::Cuda;

use crate::shared::Result;
use crate::shared::buffers::Block;
use crate::shared::distribution::Recipe;

/// Loads a library for good, from the folder that `PARPRIM_PEERS` names.
pub fn load(file: &str) -> Result<&'static Library> {
    let folder = std::env::var_os("PARPRIM_PEERS")
        .ok_or("PARPRIM_PEERS is not set; run `./dev bench`, or see docs/performance.md")?;
    let path = Path::new(&folder).join(file);
    // SAFETY: the library is our own, and its initialisers only fill its own tables.
    let library = unsafe { Library::new(&path) }
        .map_err(|error| format!("cannot load {}: {error:?}", path.display()))?;
    Ok(Box::leak(Box::new(library)))
}

pub fn check(call: &str, code: c_int) -> Result {
    if code == 0 { Ok(()) } else { Err(format!("{call} failed with CUDA error {code}").into()) }
}

macro_rules! tools {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {
        /// Each method is safe if its device addresses lead to as much memory as it is told.
        #[derive(Clone)]
        pub struct Tools {
            gpu: Cuda,
            $($name: unsafe extern "C" fn(*mut c_void, $($type),*) -> c_int,)*
        }

        impl Tools {
            pub fn load(gpu: &Cuda) -> Result<Self> {
                let library = load("tools.so")?;
                // SAFETY: the signatures are those of tools.cu.
                unsafe { Ok(Self { gpu: gpu.clone(), $($name: *library.get(stringify!($name))?),* }) }
            }

            $(pub(super) unsafe fn $name(&self, $($argument: $type),*) -> Result {
                // SAFETY: the caller's promise.
                check(stringify!($name), unsafe { (self.$name)(self.gpu.raw_stream(), $($argument),*) })
            })*
        }
    };
}

tools! {
    generate(items: u64, recipe: &Recipe);
    random_flags(words: u64, count: usize, width: u32, percent: u32);
    set_flags(words: u64, width: u32, indices: u64, count: usize);
    compare(left: u64, right: u64, words: usize, first: u64);
    copy(to: u64, from: u64, bytes: usize);
    fill(to: u64, byte: c_int, bytes: usize);
    start_timer(junk: u64, vectors: usize);
    stop_timer(milliseconds: &mut f32);
}

impl Tools {
    pub fn copy_block(&self, to: &mut Block<Cuda>, from: &Block<Cuda>) -> Result {
        assert!(from.bytes.len() <= to.bytes.len());
        // SAFETY: both blocks have this many bytes.
        unsafe { self.copy(to.address(), from.address(), from.bytes.len()) }
    }
}
