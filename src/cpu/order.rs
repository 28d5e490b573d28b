//! The order of a sort, as a value, so that one loop serves every key type of a width.

use std::ops::Range;

use crate::Key;
use crate::element::{Encoding, Word};

/// Maps the bits of keys to codes and back. Keys go in the unsigned order of their ranks.
#[derive(Clone, Copy)]
pub struct Order<W> {
    /// Flipped in every key.
    flip: W,
    /// Flipped too where the sign is set.
    negative: W,
    /// The bits of a code that make its rank.
    pub compared: W,
}

impl<W: Word> Order<W> {
    #[inline(always)]
    pub fn new<K: Key<Bits = W>>(descending: bool, bits: Range<u32>) -> Self {
        let (zero, sign) = (W::zeroed(), Self::sign());
        let below = |bit: u32| W::truncate(!u64::MAX.unbounded_shl(bit));
        let flip = if K::TYPE.encoding == Encoding::Unsigned { zero } else { sign };
        Self {
            flip: if descending { !flip } else { flip },
            negative: if K::TYPE.encoding == Encoding::Float { !sign } else { zero },
            compared: below(bits.end) ^ below(bits.start),
        }
    }

    pub fn reversed(self) -> Self {
        Self { flip: !self.flip, ..self }
    }

    /// Whether items with the values `V` are equal whenever their ranks are.
    #[inline(always)]
    pub fn orders_all<V>(self) -> bool {
        size_of::<V>() == 0 && self.compared == !W::zeroed()
    }

    /// Whether every key is its own code.
    pub fn is_plain(self) -> bool {
        self.flip | self.negative == W::zeroed()
    }

    #[inline(always)]
    fn sign() -> W {
        W::truncate(1) << (W::BITS - 1)
    }

    #[inline(always)]
    fn mirror(self, bits: W) -> W {
        bits ^ if bits >= Self::sign() { self.negative } else { W::zeroed() }
    }

    #[inline(always)]
    pub fn encode(self, key: W) -> W {
        self.mirror(key) ^ self.flip
    }

    #[inline(always)]
    pub fn decode(self, code: W) -> W {
        self.mirror(code ^ self.flip)
    }

    #[inline(always)]
    pub fn rank(self, key: W) -> W {
        self.encode(key) & self.compared
    }
}
