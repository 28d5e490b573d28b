//! The built-in operators on 64 bytes at a time.
//!
//! The width is the same at every vector level, and so is the order in which floats are combined.

use std::hint::black_box;
use std::marker::PhantomData;

use fearless_simd::{
    f32x16, f64x8, i8x64, i16x32, i32x16, i64x8, prelude::*, u8x64, u16x32, u32x16, u64x8,
};

use crate::Item;
use crate::element::{Encoding, NumberType};
use crate::op::{BuiltIn, Combine, Kind};

pub const BYTES: usize = 64;
const LAST_BYTES: [u8; 8] = [56, 57, 58, 59, 60, 61, 62, 63];

/// Whether the operator `O` is of this kind, or on numbers of this encoding. As a constant, it
/// keeps the branches that are not taken from being compiled.
macro_rules! is {
    (kind $kind:pat) => {
        const { matches!(O::BUILT_IN, Some(BuiltIn { kind: $kind, .. })) }
    };
    ($encoding:ident) => {
        const {
            matches!(
                O::BUILT_IN,
                Some(BuiltIn { number: NumberType { encoding: Encoding::$encoding, .. }, .. })
            )
        }
    };
}

/// Evaluates `$body` with `$vector` as whichever of the types has lanes as wide as `T`.
macro_rules! with {
    ($vector:ident in [$($size:literal $type:ident),*] => $body:expr) => {
        $(if const { size_of::<T>() == $size } {
            type $vector<S> = $type<S>;
            $body
        } else)* {
            unreachable!("no built-in operator has this width")
        }
    };
    (unsigned $vector:ident => $body:expr) => {
        with!($vector in [1 u8x64, 2 u16x32, 4 u32x16, 8 u64x8] => $body)
    };
    (signed $vector:ident => $body:expr) => {
        with!($vector in [1 i8x64, 2 i16x32, 4 i32x16, 8 i64x8] => $body)
    };
    (float $vector:ident => $body:expr) => {
        with!($vector in [4 f32x16, 8 f64x8] => $body)
    };
}

/// The built-in operator `O` on vectors of `T`, which are held as bytes.
pub struct Lanes<S: Simd, T, O> {
    simd: S,
    /// Changes no bit of what it is combined with.
    pub neutral: u8x64<S>,
    /// The bytes of the last lane. Hidden from the compiler, which would make two shuffles of one.
    last_lane: u8x64<S>,
    types: PhantomData<(T, O)>,
}

impl<S: Simd, T: Item, O: Combine<T>> Lanes<S, T, O> {
    pub const LEN: usize = match BYTES.checked_div(size_of::<T>()) {
        Some(len @ 1..) => len,
        _ => 1,
    };

    #[inline(always)]
    pub fn new(simd: S, op: &O) -> Self {
        let zero = u8x64::splat(simd, 0);
        let mut lanes = Self { simd, neutral: zero, last_lane: zero, types: PhantomData };
        if const { S::u8s::LEN == BYTES } {
            lanes.last_lane = black_box(
                lanes.splat(bytemuck::pod_read_unaligned(&LAST_BYTES[8 - size_of::<T>()..])),
            );
        }
        lanes.neutral = if is!(Float) && is!(kind Kind::Add) {
            // Adding `+0.0` would turn `-0.0` positive.
            with!(float V => V::splat(simd, -0.0).to_bytes())
        } else {
            lanes.splat(op.identity())
        };
        lanes
    }

    /// Costs nothing, and keeps the compiler from splitting every copy of `vector` into the pieces
    /// that one of them is read in.
    #[inline(always)]
    pub fn in_register(&self, vector: u8x64<S>) -> u8x64<S> {
        vector | u8x64::splat(self.simd, 0)
    }

    #[inline(always)]
    pub fn load(&self, bytes: &[u8; BYTES]) -> u8x64<S> {
        self.in_register(u8x64::load_array_ref(self.simd, bytes))
    }

    #[inline(always)]
    pub fn splat(&self, item: T) -> u8x64<S> {
        with!(unsigned V => V::splat(self.simd, bytemuck::cast(item)).to_bytes())
    }

    #[inline(always)]
    pub fn last(&self, vector: u8x64<S>) -> T {
        with!(unsigned V => bytemuck::cast(V::from_bytes(self.in_register(vector))[Self::LEN - 1]))
    }

    /// The last lane of `vector`, in every lane.
    #[inline(always)]
    pub fn spread_last(&self, vector: u8x64<S>) -> u8x64<S> {
        if const { S::u8s::LEN == BYTES } {
            vector.swizzle_dyn(self.last_lane)
        } else {
            self.splat(self.last(vector))
        }
    }

    #[inline(always)]
    pub fn reverse(&self, vector: u8x64<S>) -> u8x64<S> {
        with!(unsigned V => V::from_bytes(vector).reverse().to_bytes())
    }

    /// The lanes of `set` whose bits are set, and the others of `clear`.
    #[inline(always)]
    pub fn select(&self, bits: u64, set: u8x64<S>, clear: u8x64<S>) -> u8x64<S> {
        with!(unsigned V => {
            let mask = <V<S> as SimdBase<S>>::Mask::from_bitmask(self.simd, bits);
            mask.select(V::from_bytes(set), V::from_bytes(clear)).to_bytes()
        })
    }

    /// `vector` moved up a lane, with the last lane of `before` coming in.
    #[inline(always)]
    pub fn shift_in(&self, before: u8x64<S>, vector: u8x64<S>) -> u8x64<S> {
        match const { size_of::<T>() } {
            1 => before.slide::<63>(vector),
            2 => before.slide::<62>(vector),
            4 => before.slide::<60>(vector),
            _ => before.slide::<56>(vector),
        }
    }

    /// Combines lane by lane. The operands of a built-in operator can be swapped, but for which NaN results.
    #[inline(always)]
    pub fn combine(&self, earlier: u8x64<S>, later: u8x64<S>) -> u8x64<S> {
        macro_rules! apply {
            ($lanes:ident |$a:ident, $b:ident| $result:expr) => {
                with!($lanes V => {
                    let ($a, $b) = (V::from_bytes(earlier), V::from_bytes(later));
                    $result.to_bytes()
                })
            };
        }
        if is!(Float) && is!(kind Kind::Min | Kind::Max) {
            apply!(
                float | a,
                b | {
                    // Equal floats differ at most in the sign of zero.
                    let (wins, tie) = if is!(kind Kind::Min) {
                        (a.simd_lt(b), a.to_bytes() | b.to_bytes())
                    } else {
                        (a.simd_gt(b), a.to_bytes() & b.to_bytes())
                    };
                    (wins | !a.simd_eq(a)).select(a, a.simd_eq(b).select(V::from_bytes(tie), b))
                }
            )
        } else if is!(kind Kind::Add) {
            if is!(Float) { apply!(float | a, b | a + b) } else { apply!(unsigned | a, b | a + b) }
        } else if is!(kind Kind::Mul) {
            if is!(Float) { apply!(float | a, b | a * b) } else { apply!(unsigned | a, b | a * b) }
        } else if is!(kind Kind::Min) {
            if is!(Signed) {
                apply!(signed | a, b | a.min(b))
            } else {
                apply!(unsigned | a, b | a.min(b))
            }
        } else if is!(kind Kind::Max) {
            if is!(Signed) {
                apply!(signed | a, b | a.max(b))
            } else {
                apply!(unsigned | a, b | a.max(b))
            }
        } else if is!(kind Kind::And) {
            earlier & later
        } else if is!(kind Kind::Or) {
            earlier | later
        } else {
            earlier ^ later
        }
    }

    /// The inclusive scan of `vector`, which starts anew at each of `restarts`.
    #[inline(always)]
    pub fn scan(&self, mut vector: u8x64<S>, mut restarts: Option<u64>) -> u8x64<S> {
        macro_rules! steps {
            ($($bytes:literal)*) => {$(if const { size_of::<T>() <= $bytes } {
                let earlier = self.neutral.slide::<{ BYTES - $bytes }>(vector);
                let combined = self.combine(earlier, vector);
                vector = match &mut restarts {
                    None => combined,
                    Some(done) => {
                        let vector = self.select(*done, vector, combined);
                        *done |= *done << ($bytes * Self::LEN / BYTES);
                        vector
                    }
                };
            })*};
        }
        steps!(1 2 4 8 16 32);
        vector
    }
}
