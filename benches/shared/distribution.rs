//! What inputs hold.

/// The distributions of items, each with its name in cases.
macro_rules! distributions {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(u32)]
        pub enum Distribution { $($(#[$doc])* $variant),* }

        impl Distribution {
            pub fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

distributions! {
    Uniform "uniform",
    And3 "and3",
    Zipf "zipf",
    Few "few",
    Narrow "narrow",
    Normal "normal",
    Sorted "sorted",
    Reversed "reversed",
    NearlySorted "nearly-sorted",
    Equal "equal",
    Timestamps "timestamps",
    Morton "morton",
    Clusters "clusters",
    Nested "nested",
    OneBucket "one-bucket",
    Crowded "crowded",
    Duplicates "duplicates",
    Runs "runs",
    /// Floats of -1, 0 and 1, whose sums are exact in any order and so can be checked bit for bit.
    Steps "steps",
}

/// How to fill a buffer. Mirrored in gpu/tools.cu.
#[repr(C)]
pub struct Recipe {
    pub n: u64,
    pub seed: u64,
    pub run_length: u64,
    pub distribution: Distribution,
    pub bits: u32,
    pub is_float: bool,
}

/// SplitMix64.
pub fn mix(mut x: u64) -> u64 {
    x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

#[derive(Clone, Copy, Debug)]
pub enum Lengths {
    Fixed(usize),
    UpTo(usize),
    PowerLaw,
}

impl Lengths {
    /// The offsets of segments that cover `n` items. None is empty.
    pub fn offsets(self, n: usize) -> Vec<u32> {
        let (mut offsets, mut end) = (vec![0], 0);
        while end < n {
            let random = mix(offsets.len() as u64) as usize;
            end += match self {
                Self::Fixed(length) => length,
                Self::UpTo(most) => 1 + random % most,
                Self::PowerLaw => (1 << 24) / (1 + random % (1 << 24)),
            };
            offsets.push(end.min(n) as u32);
        }
        offsets
    }
}
