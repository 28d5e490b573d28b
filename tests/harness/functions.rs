//! Operators and functions of a user's own: closures on the CPU, and snippets on a GPU.

use bytemuck::{Pod, Zeroable};
use parprim::op::{Closure, Operator};
use parprim::{Binary, Cpu, Unary};

use super::Target;

/// The map from `x` to `scale * x + shift`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub scale: u64,
    pub shift: u64,
}

impl Affine {
    pub const IDENTITY: Self = Self { scale: 1, shift: 0 };

    pub fn then(self, next: Self) -> Self {
        Self {
            scale: self.scale.wrapping_mul(next.scale),
            shift: self.shift.wrapping_mul(next.scale).wrapping_add(next.shift),
        }
    }
}

/// The upper triangle of a 3 by 3 matrix with ones on its diagonal: an item whose size is no power of two.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Shear {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

impl Shear {
    pub fn times(self, right: Self) -> Self {
        Self {
            x: self.x.wrapping_add(right.x),
            y: self.y.wrapping_add(right.y),
            z: self.z.wrapping_add(right.z).wrapping_add(self.x.wrapping_mul(right.y)),
        }
    }
}

pub fn last_non_zero(left: u32, right: u32) -> u32 {
    if right == 0 { left } else { right }
}

pub fn scramble(item: u32) -> u32 {
    item.wrapping_mul(2_654_435_761) ^ 7
}

pub fn spread(item: u8) -> u64 {
    u64::from(item) << 40 | 1
}

pub fn subtract(left: u32, right: u8) -> u32 {
    left.wrapping_sub(right.into())
}

/// Each does what the function or method of the same name does on the host.
pub trait Functions: Target {
    fn last_non_zero() -> impl Operator<Self, u32>;
    fn then() -> impl Operator<Self, Affine>;
    fn times() -> impl Operator<Self, Shear>;
    fn scramble() -> impl Unary<Self, u32, u32>;
    fn spread() -> impl Unary<Self, u8, u64>;
    fn subtract() -> impl Binary<Self, u32, u8, u32>;

    // Each predicate holds if the item's lowest bit is set.
    fn odd_byte() -> impl Unary<Self, u8, bool>;
    fn odd_word() -> impl Unary<Self, u32, bool>;
    fn odd_shear() -> impl Unary<Self, Shear, bool>;
}

impl Functions for Cpu {
    fn last_non_zero() -> impl Operator<Self, u32> {
        Closure::new(0, last_non_zero)
    }
    fn then() -> impl Operator<Self, Affine> {
        Closure::new(Affine::IDENTITY, Affine::then)
    }
    fn times() -> impl Operator<Self, Shear> {
        Closure::new(Shear::zeroed(), Shear::times)
    }
    fn scramble() -> impl Unary<Self, u32, u32> {
        scramble
    }
    fn spread() -> impl Unary<Self, u8, u64> {
        spread
    }
    fn subtract() -> impl Binary<Self, u32, u8, u32> {
        subtract
    }
    fn odd_byte() -> impl Unary<Self, u8, bool> {
        |item: u8| item & 1 == 1
    }
    fn odd_word() -> impl Unary<Self, u32, bool> {
        |item: u32| item & 1 == 1
    }
    fn odd_shear() -> impl Unary<Self, Shear, bool> {
        |item: Shear| item.x & 1 == 1
    }
}
