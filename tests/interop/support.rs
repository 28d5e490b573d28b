//! What the tests share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable};
use parprim::Cuda;
use parprim::cuda::CppType;

pub use crate::driver::Gate;

/// A handle on GPU 0, and this test's turn to use it.
///
/// The tests take turns since they block and capture streams, which another test's frees and
/// context-wide waits would disturb.
pub fn gpu() -> (MutexGuard<'static, ()>, Cuda) {
    static TURN: Mutex<()> = Mutex::new(());
    (TURN.lock().unwrap_or_else(PoisonError::into_inner), Cuda::new(0).unwrap())
}

pub fn both_paths(gpu: &Cuda) -> [Cuda; 2] {
    [gpu.clone(), gpu.portable()]
}

/// `len` items of bytes that follow no pattern.
pub fn noise<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    let mut items = vec![T::zeroed(); len];
    let mut state = seed;
    for byte in bytemuck::cast_slice_mut::<T, u8>(&mut items) {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        *byte = (state >> 56) as u8;
    }
    items
}

/// The map `x -> scale * x + shift`, which does not commute.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Affine {
    pub scale: u32,
    pub shift: u32,
}

impl CppType for Affine {
    const NAME: &str = "Affine";
    const DEFINITION: &str = "struct Affine { u32 scale, shift; };";
}

/// A type whose size is no power of two, and whose name the kernels use too.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Rgb(pub [u8; 3]);

impl CppType for Rgb {
    const NAME: &str = "Item";
    const DEFINITION: &str = "struct Item { u8 r, g, b; u32 sum() const { return r + g + b; } };";
}
