//! Everything about a call but its primitive and types. Each primitive reads the fields that it has a use for.

use std::ops::Range;

use parprim::gold::Order;

use super::{FlagFormat, Form, Keys, Number, Pattern, Rng, Shape};

/// What is fixed when a plan is made.
#[derive(Clone, Debug)]
pub struct Options {
    /// Backward, descending, or the greatest in place of the least.
    pub reversed: bool,
    pub exclusive: bool,
    /// The seed of a scan's initial value.
    pub initial: Option<u16>,
    /// A sort's bit range, in sixty-fourths of the key.
    pub bits: Option<Range<u32>>,
    pub k: usize,
}

impl Options {
    pub fn order(&self, key: Number) -> Order {
        let scale = |bit| bit * key.bits() / 64;
        let bits = self.bits.as_ref().map(|bits| scale(bits.start)..scale(bits.end));
        Order { descending: self.reversed, bits }
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub len: usize,
    /// A count in the back end's memory, given with `up_to`.
    pub count: Option<u64>,
    pub options: Options,
    pub in_place: bool,
    /// Whether to ask for a scan's total or the rejected items, or to zip with one item.
    pub extra: bool,
    pub keys: Keys,
    pub pattern: Pattern,
    pub flag_format: FlagFormat,
    pub form: Form,
    pub shape: Shape,
    /// Whether each buffer starts 0 to 17 items past an aligned address.
    pub shifted: bool,
    /// Cases that differ only in this have the same arguments and other contents.
    pub replay: u64,
}

impl Case {
    pub fn new(seed: u64, len: usize) -> Self {
        let rng = &mut Rng::new(seed, "case");
        let mut bits = [rng.up_to(64) as u32, rng.up_to(64) as u32];
        bits.sort_unstable();
        let ks = [rng.magnitude(len), rng.magnitude(len.min(2000)), rng.magnitude(len.min(70))];
        let forms = [Form::Flags, Form::Flags, rng.pick(Form::RUNS)];
        let shapes = [
            Shape::One,
            Shape::Even(1 + rng.magnitude(len)),
            Shape::Even(1 << rng.up_to(14)),
            Shape::UpTo(1 + rng.magnitude(40)),
            Shape::UpTo(1 + rng.magnitude(len)),
            Shape::Mixed,
            Shape::Mixed,
            Shape::GiantsAmongEmpties,
            Shape::Pattern,
        ];
        Self {
            seed,
            len,
            count: rng.one_in(8).then(|| rng.up_to(len) as u64),
            options: Options {
                reversed: rng.one_in(2),
                exclusive: rng.one_in(2),
                initial: rng.one_in(3).then(|| rng.bits() as u16),
                bits: rng.one_in(6).then_some(bits[0]..bits[1]),
                k: rng.pick(&ks),
            },
            in_place: rng.one_in(2),
            extra: rng.one_in(2),
            keys: if rng.one_in(4) { Keys::Uniform } else { rng.pick(Keys::ALL) },
            pattern: if rng.one_in(3) { Pattern::Half } else { rng.pick(Pattern::ALL) },
            flag_format: rng.pick(FlagFormat::ALL),
            form: if rng.one_in(2) { rng.pick(&forms) } else { rng.pick(Form::SPANS) },
            shape: rng.pick(&shapes),
            shifted: rng.one_in(3),
            replay: 0,
        }
    }

    /// The same case with no count and no bit range, so that all of every key matters.
    pub fn in_full(mut self) -> Self {
        (self.count, self.options.bits) = (None, None);
        self
    }

    /// Random numbers for what a captured graph would fix: lengths, addresses and scalars.
    pub fn layout(&self, purpose: &str) -> Rng {
        Rng::new(self.seed, purpose)
    }

    /// Random numbers for what the buffers hold.
    pub fn contents(&self, purpose: &str) -> Rng {
        Rng::new(self.seed ^ self.replay, purpose)
    }
}
