//! Shapes of segments, and the forms that give them.

use std::alloc::Layout;
use std::ops::Range;

use parprim::{Rows, gold};

use super::{Case, Role, Script, Word, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Flags,
    Offsets32,
    Offsets64,
    Rows,
    /// Runs of keys with this many bytes.
    Runs(usize),
}

impl Form {
    pub const SPANS: &[Self] = &[Self::Offsets32, Self::Offsets64, Self::Rows];
    pub const RUNS: &[Self] = &[Self::Runs(1), Self::Runs(2), Self::Runs(4), Self::Runs(8)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    One,
    Even(usize),
    /// Any length up to this one.
    UpTo(usize),
    /// Every order of magnitude.
    Mixed,
    /// Lengths on both sides of each power of two, in turn.
    PowersOfTwo,
    /// The same among many empty segments, since a GPU's launches depend on the number of segments.
    PowersAmongEmpties,
    /// A few long segments, among as many empty ones as there are items.
    GiantsAmongEmpties,
    /// A few long segments, among a thousand or so short ones.
    GiantsAmongShort,
    /// Heads where the case's pattern has flags.
    Pattern,
}

impl Shape {
    pub const POWERS: [Self; 2] = [Self::PowersOfTwo, Self::PowersAmongEmpties];

    /// Lengths that sum to `len`: no more than `2 * len + 8` of them.
    fn lengths(self, case: &Case, len: usize) -> Vec<usize> {
        let mut rng = case.layout("lengths");
        let (mut lengths, mut left) = (Vec::new(), len);
        if self == Self::Pattern {
            let segments = gold::segments::by_flags(&case.pattern.flags(len, &mut rng));
            (lengths, left) = (segments.iter().map(Range::len).collect(), 0);
        }
        while left > 0 && lengths.len() < len {
            let turn = lengths.len();
            let length = match self {
                Self::One | Self::Pattern => len,
                Self::Even(length) => length,
                Self::UpTo(most) => rng.up_to(most),
                Self::Mixed => rng.magnitude(len / 4 + 1),
                Self::PowersOfTwo | Self::PowersAmongEmpties => (1 << (turn / 3)) + turn % 3 - 1,
                Self::GiantsAmongEmpties => rng.up_to(len),
                Self::GiantsAmongShort if rng.one_in(500) => rng.up_to(len),
                Self::GiantsAmongShort => rng.up_to(100),
            };
            lengths.push(length.min(left));
            left -= length.min(left);
        }
        lengths.extend((left > 0).then_some(left));
        let has_empties = matches!(self, Self::GiantsAmongEmpties | Self::PowersAmongEmpties);
        if has_empties {
            let most = if self == Self::PowersAmongEmpties { len / 8 } else { rng.up_to(len + 4) };
            lengths.resize(lengths.len() + most, 0);
        }
        if has_empties || self == Self::PowersOfTwo || case.replay > 0 {
            case.contents("order of segments").shuffle(&mut lengths);
        }
        lengths
    }

    fn heads(self, case: &Case, len: usize) -> Vec<bool> {
        let (mut heads, mut start) = (vec![false; len + 1], 0);
        for length in self.lengths(case, len) {
            heads[start] = true;
            start += length;
        }
        heads[0] = case.contents("first flag").one_in(2);
        heads.truncate(len);
        heads
    }

    /// Keys of `bytes` bytes in runs of this shape. Neighbours differ in one or two bits, often the
    /// sign, so floats meet runs of NaN and of both zeros.
    pub fn run_keys(self, case: &Case, bytes: usize) -> Vec<Word> {
        let (mut rng, top) = (case.contents("run keys"), 8 * bytes - 1);
        let any = rng.bits();
        let base = Word::from(rng.pick(&[0, u64::MAX, any]) >> (63 - top));
        let mut key = base;
        let next = |head| {
            let last = key;
            while head && key == last {
                let bit = rng.up_to(top);
                key = base ^ rng.pick(&[0, 1 << top, 1 << bit]);
            }
            key
        };
        self.heads(case, case.len).into_iter().map(next).collect()
    }
}

/// The segments of one script.
pub struct Cut {
    /// The items of each segment that are within the count.
    pub ranges: Vec<Range<usize>>,
    /// The length of an output that has an item for each segment.
    pub outputs: usize,
}

impl Cut {
    /// A script with no segments, and the one range that stands for them.
    pub fn whole(case: &Case) -> (Script, Self) {
        let script = Script::new(case, case.len);
        let all = 0..script.live;
        (script, Self { ranges: vec![all], outputs: 1 })
    }

    /// A script that holds just the segments, in the given form.
    pub fn new(case: &Case, form: Form) -> (Script, Self) {
        let mut script = Script::new(case, case.len);
        let ranges = match form {
            Form::Rows => return Self::rows(case, 0),
            Form::Offsets32 => return Self::offsets(case, Layout::new::<u32>()),
            Form::Offsets64 => return Self::offsets(case, Layout::new::<u64>()),
            Form::Flags => {
                let heads = case.shape.heads(case, case.len);
                script.flags(case, &heads);
                gold::segments::by_flags(&heads[..script.live])
            }
            Form::Runs(bytes) => {
                let keys = case.shape.run_keys(case, bytes);
                let ranges = gold::segments::by_runs(&keys[..script.live]);
                script.input("keys", Layout::from_size_align(bytes, bytes).unwrap(), keys);
                ranges
            }
        };
        (script, Self { ranges, outputs: case.len })
    }

    /// Rows of at least `shortest` items. The script is as long as whole rows allow.
    pub fn rows(case: &Case, shortest: usize) -> (Script, Self) {
        let mut rng = case.layout("rows");
        let length = shortest.max(match case.shape {
            Shape::One => case.len,
            Shape::Even(length) | Shape::UpTo(length) => length.min(case.len),
            _ => rng.magnitude(case.len),
        });
        let padding = [0, 0, rng.up_to(17), rng.magnitude(length)];
        let rows = Rows { length, pitch: (length + rng.pick(&padding)).max(1) };
        let last = case.len % rows.pitch;
        let mut script = Script::new(case, case.len - if last < length { last } else { 0 });
        script.rows = Some(rows);
        let mut ranges = gold::segments::by_rows(rows, script.live);
        ranges.resize(script.len.div_ceil(rows.pitch), 0..0);
        (script, Self { outputs: ranges.len(), ranges })
    }

    fn offsets(case: &Case, item: Layout) -> (Script, Self) {
        let (mut script, mut rng) = (Script::new(case, case.len), case.layout("margins"));
        let margins = rng.one_in(3) && !Shape::POWERS.contains(&case.shape);
        let [before, after] = [(); 2].map(|()| rng.magnitude(usize::from(margins) * case.len / 2));
        let mut offsets = vec![before];
        for length in case.shape.lengths(case, case.len - before - after) {
            offsets.push(offsets[offsets.len() - 1] + length);
        }
        let offsets: Vec<_> = offsets.iter().map(|&at| at.min(script.live) as u64).collect();
        let ranges = gold::segments::by_offsets(&offsets, script.live).unwrap();
        script.capacity = script.len.max(ranges.len());
        script.input("offsets", item, word::from_items(&offsets)).role = Role::Table;
        (script, Self { outputs: ranges.len(), ranges })
    }
}
