//! Patterns of flags, and the formats that hold them.

use std::alloc::Layout;

use super::{Case, Rng, Role, Script, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    All,
    None,
    First,
    Last,
    Half,
    /// Few are set, so whole tiles may have none.
    Sparse,
    /// Few are clear.
    Dense,
    /// Long stretches of set and of clear.
    Stretches,
}

impl Pattern {
    pub const ALL: &[Self] = &[
        Self::All,
        Self::None,
        Self::First,
        Self::Last,
        Self::Half,
        Self::Sparse,
        Self::Dense,
        Self::Stretches,
    ];

    pub fn flags(self, len: usize, rng: &mut Rng) -> Vec<bool> {
        let (odds, mut stretch) = (2 + rng.magnitude(len), false);
        let flag = |index| match self {
            Self::All => true,
            Self::None => false,
            Self::First => index == 0,
            Self::Last => index == len - 1,
            Self::Half => rng.one_in(2),
            Self::Sparse => rng.one_in(odds),
            Self::Dense => !rng.one_in(odds),
            Self::Stretches => {
                stretch ^= rng.one_in(odds);
                stretch
            }
        };
        (0..len).map(flag).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagFormat {
    U32,
    U8,
    Bool,
    Bits,
}

impl FlagFormat {
    pub const ALL: &[Self] = &[Self::U32, Self::U8, Self::Bool, Self::Bits];
}

impl Script {
    /// Adds the buffer "flags", in the case's format.
    pub fn flags(&mut self, case: &Case, flags: &[bool]) {
        self.flag_format = case.flag_format;
        let mut rng = case.contents("set flags");
        let (item, set): (_, &[Word]) = match case.flag_format {
            FlagFormat::U32 => {
                (Layout::new::<u32>(), &[1, 2, 255, 256, 1 << 16, 1 << 31, 0xFFFF_FFFF])
            }
            FlagFormat::U8 => (Layout::new::<u8>(), &[1, 2, 128, 255]),
            FlagFormat::Bool => (Layout::new::<bool>(), &[1]),
            FlagFormat::Bits => return self.bit_flags(case, flags),
        };
        let words = flags.iter().map(|&flag| if flag { rng.pick(set) } else { 0 });
        self.input("flags", item, words.collect());
    }

    fn bit_flags(&mut self, case: &Case, flags: &[bool]) {
        self.bit_offset = case.layout("bit offset").magnitude(200);
        // The bits on either side of the flags are set, so that reading them shows.
        let mut bytes = vec![0xFF; (self.bit_offset + flags.len()).div_ceil(8)];
        for (bit, &flag) in (self.bit_offset..).zip(flags) {
            bytes[bit / 8] ^= Word::from(!flag) << (bit % 8);
        }
        self.input("flags", Layout::new::<u8>(), bytes).role = Role::Table;
    }
}
