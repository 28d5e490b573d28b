//! The user's functions, for a GPU.

use bytemuck::Zeroable;
use parprim::cuda::{CppType, Snippet};
use parprim::op::Operator;
use parprim::{Binary, Cuda, Unary};

use super::{Affine, Functions, Shear};

impl CppType for Affine {
    const NAME: &str = "Affine";
    const DEFINITION: &str = "struct Affine { u64 scale, shift; };";
}

impl CppType for Shear {
    const NAME: &str = "Shear";
    const DEFINITION: &str = "struct Shear { u32 x, y, z; };";
}

impl Functions for Cuda {
    fn last_non_zero() -> impl Operator<Self, u32> {
        // SAFETY: it touches nothing but its arguments.
        unsafe { Snippet::operator(0u32, "return right == 0 ? left : right;") }
    }
    fn then() -> impl Operator<Self, Affine> {
        let body = "return {left.scale * right.scale, left.shift * right.scale + right.shift};";
        // SAFETY: as above.
        unsafe { Snippet::operator(Affine::IDENTITY, body) }
    }
    fn times() -> impl Operator<Self, Shear> {
        let body =
            "return {left.x + right.x, left.y + right.y, left.z + right.z + left.x * right.y};";
        // SAFETY: as above.
        unsafe { Snippet::operator(Shear::zeroed(), body) }
    }
    fn scramble() -> impl Unary<Self, u32, u32> {
        // SAFETY: as above.
        unsafe { Snippet::<fn(u32) -> u32>::unary("return (item * 2654435761u) ^ 7;") }
    }
    fn spread() -> impl Unary<Self, u8, u64> {
        // SAFETY: as above.
        unsafe { Snippet::<fn(u8) -> u64>::unary("return u64(item) << 40 | 1;") }
    }
    fn subtract() -> impl Binary<Self, u32, u8, u32> {
        // SAFETY: as above.
        unsafe { Snippet::<fn(u32, u8) -> u32>::binary("return left - right;") }
    }
    fn odd_byte() -> impl Unary<Self, u8, bool> {
        // SAFETY: as above.
        unsafe { Snippet::<fn(u8) -> bool>::unary("return item & 1;") }
    }
    fn odd_word() -> impl Unary<Self, u32, bool> {
        // SAFETY: as above.
        unsafe { Snippet::<fn(u32) -> bool>::unary("return item & 1;") }
    }
    fn odd_shear() -> impl Unary<Self, Shear, bool> {
        // SAFETY: as above.
        unsafe { Snippet::<fn(Shear) -> bool>::unary("return item.x & 1;") }
    }
}
