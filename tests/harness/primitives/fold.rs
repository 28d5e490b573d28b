//! An operator on words, and items that make its mistakes show.

use std::alloc::Layout;

use parprim::Item;
use parprim::op::{Closure, Combine};

use crate::harness::{Case, Described, Number, Options, Rng, Word, word};

#[derive(Clone, Copy)]
pub enum Draw {
    /// The case's distribution of keys.
    Keys(Number),
    /// Odd numbers, whose products never collapse to zero.
    Odd,
    /// Small whole floats, whose sums are exact in any order.
    Whole,
    /// Floats of size one with a few halves and twos, whose products are exact in any order.
    Units,
}

#[derive(Clone, Copy)]
pub struct Fold {
    pub item: Layout,
    /// The type, if it is a number: an operator may turn one NaN into another.
    pub number: Option<Number>,
    identity: Word,
    combine: fn(Word, Word) -> Word,
    draw: Draw,
}

impl Fold {
    pub fn built_in<T: Described, O: Combine<T> + Default>(draw: Draw) -> Self {
        let combine = |a, b| Self::apply(|a, b| O::default().combine(a, b), a, b);
        Self { number: Some(T::NUMBER), draw, ..Self::custom(O::default().identity(), combine) }
    }

    pub fn custom<T: Item>(identity: T, combine: fn(Word, Word) -> Word) -> Self {
        let (item, identity) = (Layout::new::<T>(), word::from_item(identity));
        Self { item, number: None, identity, combine, draw: Draw::Odd }
    }

    #[inline(always)]
    pub fn apply<T: Item>(combine: impl Fn(T, T) -> T, left: Word, right: Word) -> Word {
        word::from_item(combine(word::to_item(left), word::to_item(right)))
    }

    pub fn op(&self) -> impl Combine<Word> + use<> {
        Closure::new(self.identity, self.combine)
    }

    /// Often most are the identity, since otherwise a minimum or a bitwise and soon stops changing.
    pub fn items(&self, case: &Case, len: usize) -> Vec<Word> {
        let rng = &mut case.contents("items");
        let odds = rng.pick(&[1, 1, 16, len / 24]);
        let mut items = match self.draw {
            Draw::Keys(number) => case.keys.words(number, len, rng),
            _ => (0..len).map(|_| self.draw(len, rng)).collect(),
        };
        if odds > 1 {
            items.iter_mut().filter(|_| !rng.one_in(odds)).for_each(|item| *item = self.identity);
        }
        items
    }

    pub fn initial(&self, options: &Options) -> Option<Word> {
        options.initial.map(|seed| self.draw(1, &mut Rng::new(seed.into(), "initial")))
    }

    fn draw(&self, len: usize, rng: &mut Rng) -> Word {
        let float = match self.draw {
            Draw::Keys(_) => return rng.bits().into(),
            Draw::Odd => return Word::from(rng.bits()) << 64 | Word::from(rng.bits()) | 1,
            Draw::Whole => rng.up_to(6) as f32 - 3.0,
            Draw::Units if rng.one_in(len / 40) => rng.pick(&[0.5, 2.0, -0.5, -2.0]),
            Draw::Units => rng.pick(&[1.0, -1.0]),
        };
        if self.item.size() == 4 {
            float.to_bits().into()
        } else {
            f64::from(float).to_bits().into()
        }
    }
}

/// Calls `$kind(operator, fold)` for every built-in operator on every type that it takes, or for a
/// sample of those pairs if the binary's `EVERY_PAIR` is false. Each pair is code of its own on the CPU.
macro_rules! every_operator {
    ($kind:ident) => {{
        use parprim::op::{Add, And, Max, Min, Mul, Or, Xor};
        use $crate::harness::Described;
        use $crate::harness::primitives::fold::{Draw, Fold};
        let mut kinds = Vec::new();
        if $crate::EVERY_PAIR {
            every_operator!(integers kinds, $kind: u8, i8, u16, i16, u32, i32, u64, i64);
            every_operator!(floats kinds, $kind: f32, f64);
        } else {
            every_operator!(kinds, $kind, u8, Draw::Odd => Add);
            every_operator!(kinds, $kind, i16, Draw::Keys(i16::NUMBER) => Max);
            every_operator!(kinds, $kind, u32, Draw::Odd => Add, Mul);
            every_operator!(kinds, $kind, i64, Draw::Odd => Xor);
            every_operator!(kinds, $kind, f32, Draw::Whole => Add);
            every_operator!(kinds, $kind, f64, Draw::Keys(f64::NUMBER) => Min);
        }
        kinds
    }};
    (integers $kinds:ident, $kind:ident: $($type:ty),*) => {$(
        every_operator!($kinds, $kind, $type, Draw::Keys(<$type>::NUMBER) => Add, Min, Max, And, Or, Xor);
        every_operator!($kinds, $kind, $type, Draw::Odd => Mul);
    )*};
    (floats $kinds:ident, $kind:ident: $($type:ty),*) => {$(
        every_operator!($kinds, $kind, $type, Draw::Keys(<$type>::NUMBER) => Min, Max);
        every_operator!($kinds, $kind, $type, Draw::Whole => Add);
        every_operator!($kinds, $kind, $type, Draw::Units => Mul);
    )*};
    ($kinds:ident, $kind:ident, $type:ty, $draw:expr => $($op:ident),*) => {
        $kinds.extend([$($kind::<B, $type, $op>($op, Fold::built_in::<$type, $op>($draw))),*])
    };
}
pub(super) use every_operator;
