//! The built-in operators on 64 bytes at a time.
//!
//! The width is the same at every vector level, and so is the order in which floats are combined.

use std::hint::black_box;
use std::marker::PhantomData;
use std::ops::{Add, Mul};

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
    last_bytes: u8x64<S>,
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
        let mut lanes = Self { simd, neutral: zero, last_bytes: zero, types: PhantomData };
        if const { S::u8s::LEN == BYTES } {
            lanes.last_bytes = black_box(
                lanes.repeat(bytemuck::pod_read_unaligned(&LAST_BYTES[8 - size_of::<T>()..])),
            );
        }
        lanes.neutral = if is!(Float) && is!(kind Kind::Add) {
            // Adding `+0.0` would turn `-0.0` positive.
            lanes.sign()
        } else {
            lanes.splat(op.identity())
        };
        lanes
    }

    /// The vector that stands for these items.
    #[inline(always)]
    pub fn load(&self, items: &[u8; BYTES]) -> u8x64<S> {
        self.enter(self.in_register(u8x64::load_array_ref(self.simd, items)))
    }

    #[inline(always)]
    pub fn splat(&self, item: T) -> u8x64<S> {
        self.enter(self.repeat(item))
    }

    /// The items that `vector` stands for.
    #[inline(always)]
    pub fn items(&self, vector: u8x64<S>) -> u8x64<S> {
        self.in_register(self.mirror(vector))
    }

    #[inline(always)]
    pub fn last(&self, vector: u8x64<S>) -> T {
        self.last_lane(self.items(vector))
    }

    /// The last lane of `vector`, in every lane.
    #[inline(always)]
    pub fn spread_last(&self, vector: u8x64<S>) -> u8x64<S> {
        if const { S::u8s::LEN == BYTES } {
            vector.swizzle_dyn(self.last_bytes)
        } else {
            self.repeat(self.last_lane(self.in_register(vector)))
        }
    }

    /// The least and greatest of floats are taken as integers, with every NaN made the one that wins.
    #[inline(always)]
    fn enter(&self, items: u8x64<S>) -> u8x64<S> {
        if is!(Float) && is!(kind Kind::Min | Kind::Max) {
            let sign = self.sign();
            let wins = if is!(kind Kind::Min) { sign } else { !sign };
            with!(float V => {
                let numbers = V::from_bytes(items).simd_eq(V::from_bytes(items));
                numbers.select(V::from_bytes(self.mirror(items)), V::from_bytes(wins)).to_bytes()
            })
        } else {
            items
        }
    }

    /// Between floats and the signed integers of the same order, where those stand for them.
    #[inline(always)]
    fn mirror(&self, vector: u8x64<S>) -> u8x64<S> {
        if is!(Float) && is!(kind Kind::Min | Kind::Max) {
            let negative = with!(signed V => (V::from_bytes(vector) >> (8 * size_of::<T>() as u32 - 1)).to_bytes());
            vector ^ (negative & !self.sign())
        } else {
            vector
        }
    }

    /// `-0.0` in every lane.
    #[inline(always)]
    fn sign(&self) -> u8x64<S> {
        with!(float V => V::splat(self.simd, -0.0).to_bytes())
    }

    /// Costs nothing, and keeps the compiler from splitting every copy of `vector` into the pieces
    /// that one of them is read in.
    #[inline(always)]
    fn in_register(&self, vector: u8x64<S>) -> u8x64<S> {
        vector | u8x64::splat(self.simd, 0)
    }

    #[inline(always)]
    fn repeat(&self, bits: T) -> u8x64<S> {
        with!(unsigned V => V::splat(self.simd, bytemuck::cast(bits)).to_bytes())
    }

    #[inline(always)]
    fn last_lane(&self, vector: u8x64<S>) -> T {
        with!(unsigned V => bytemuck::cast(V::from_bytes(vector)[Self::LEN - 1]))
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

    /// Combines lane by lane. The operands of a built-in operator can be swapped.
    #[inline(always)]
    pub fn combine(&self, earlier: u8x64<S>, later: u8x64<S>) -> u8x64<S> {
        macro_rules! apply {
            ($lanes:ident, $operation:path) => {
                with!($lanes V => $operation(V::from_bytes(earlier), V::from_bytes(later)).to_bytes())
            };
        }
        if is!(kind Kind::Add) {
            if is!(Float) { apply!(float, Add::add) } else { apply!(unsigned, Add::add) }
        } else if is!(kind Kind::Mul) {
            if is!(Float) { apply!(float, Mul::mul) } else { apply!(unsigned, Mul::mul) }
        } else if is!(kind Kind::Min) {
            if is!(Unsigned) { apply!(unsigned, V::min) } else { apply!(signed, V::min) }
        } else if is!(kind Kind::Max) {
            if is!(Unsigned) { apply!(unsigned, V::max) } else { apply!(signed, V::max) }
        } else if is!(kind Kind::And) {
            earlier & later
        } else if is!(kind Kind::Or) {
            earlier | later
        } else {
            earlier ^ later
        }
    }

    /// Whether no result depends on how the operands are grouped.
    pub const EXACT: bool = !(is!(Float) && is!(kind Kind::Add | Kind::Mul));

    /// Each lane combined with as many before it as make a vector. `history` starts as all
    /// [`neutral`](Self::neutral), and keeps what later vectors need of earlier ones.
    #[inline(always)]
    pub fn window(&self, mut vector: u8x64<S>, history: &mut [u8x64<S>; 6]) -> u8x64<S> {
        macro_rules! steps {
            ($($bytes:literal)*) => {$(if const { size_of::<T>() <= $bytes } {
                let before = std::mem::replace(&mut history[usize::ilog2($bytes) as usize], vector);
                vector = self.combine(before.slide::<{ BYTES - $bytes }>(vector), vector);
            })*};
        }
        steps!(1 2 4 8 16 32);
        vector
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
