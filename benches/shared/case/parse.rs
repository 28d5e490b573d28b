//! Reads a case from its name.

use super::{Case, Marks, Op, PRIMITIVES, Primitive, Step, Timed, Yield};
use crate::shared::Result;
use crate::shared::distribution::{Distribution, Lengths};
use crate::shared::types::Type;

impl Case {
    pub fn parse(name: &str, n: usize) -> Result<Self> {
        let (head, tail) = name.split_once('/').ok_or(format!("`{name}` has no `/`"))?;
        let on_cpu = head.starts_with("cpu-");
        let head = head.trim_start_matches("cpu-");
        let (primitive, whole_name, _) = (PRIMITIVES.into_iter())
            .find(|(_, whole, segmented)| head == *whole || Some(head) == *segmented)
            .ok_or(format!("`{head}` is not a primitive"))?;
        let words: Vec<_> = tail.split('-').collect();
        let parse_type = |name| Type::parse(name).ok_or(format!("`{name}` is not a type"));
        let (item, other) = match words[0].split_once('+') {
            Some((item, other)) => (parse_type(item)?, Some(parse_type(other)?)),
            None => (parse_type(words[0])?, None),
        };
        let has_indices = matches!(primitive, Primitive::Argsort | Primitive::TopK);
        let mut case = Self {
            name: name.into(),
            n,
            on_cpu,
            primitive,
            item,
            other: other.or(has_indices.then_some(Type::U32)),
            distribution: Distribution::Uniform,
            run_length: 1,
            marks: if head == whole_name { Marks::None } else { Marks::Offsets },
            lengths: Lengths::Fixed(1000),
            percent: 50,
            k: 1,
            op: Op::Add,
            yields: Yield::Kept,
            backward: false,
            exclusive: false,
            descending: false,
            bits: None,
            in_place: false,
            shifts: [0, 0],
            portable: false,
            cudarc: false,
            composed_peer: false,
            timed: Timed::Run,
        };
        if primitive == Primitive::Compact {
            case.marks = Marks::Flags(8);
        }
        let mut rest = &words[1..];
        while let Some(word) = rest.first() {
            rest = match rest {
                [first, second, after @ ..] if case.set(&format!("{first}-{second}")).is_some() => {
                    after
                }
                _ => case
                    .set(word)
                    .map(|()| &rest[1..])
                    .ok_or(format!("`{word}` is not an option"))?,
            };
        }
        case.settle();
        case.refusal().map_or(Ok(case), |reason| Err(format!("`{name}`: {reason}").into()))
    }

    /// Applies an option, if it is one.
    fn set(&mut self, option: &str) -> Option<()> {
        let after = |prefix| option.strip_prefix(prefix)?.parse::<usize>().ok().filter(|&n| n > 0);
        match option {
            "max" => self.op = Op::Max,
            "argmax" => self.op = Op::ArgMax,
            "custom-op" => self.op = Op::Custom,
            "partition" => self.yields = Yield::Partition,
            "indices" => self.yields = Yield::Indices,
            "find" => self.yields = Yield::First,
            "backward" => self.backward = true,
            "exclusive" => self.exclusive = true,
            "descending" => self.descending = true,
            "in-place" => self.in_place = true,
            "shifted" => self.shifts = [1, 1],
            "skewed" => self.shifts = [1, 2],
            "portable" => self.portable = true,
            "cudarc" => self.cudarc = true,
            "vs-composed" => self.composed_peer = true,
            "one-off" => self.timed = Timed::OneOff,
            "host" => self.timed = Timed::Host,
            "first-run" => self.timed = Timed::FirstRun,
            "flags1" | "flags8" | "flags32" => self.marks = Marks::Flags(after("flags")?),
            "offsets" => self.marks = Marks::Offsets,
            "rows" => self.marks = Marks::Rows,
            "predicate" => self.marks = Marks::Predicate,
            "tiny" => self.lengths = Lengths::UpTo(16),
            "short" => self.lengths = Lengths::UpTo(512),
            "powerlaw" => self.lengths = Lengths::PowerLaw,
            _ if option.starts_with("to-") => self.other = Some(Type::parse(&option[3..])?),
            _ if option.starts_with("bits") => self.bits = Some(after("bits")?.try_into().ok()?),
            _ if option.starts_with('k') => self.k = after("k")?,
            _ if option.starts_with("runs") => {
                (self.distribution, self.run_length) = (Distribution::Runs, after("runs")?);
            }
            _ => match (option.parse(), self.primitive) {
                (Ok(percent @ ..=100), Primitive::Compact) => self.percent = percent,
                (Ok(length @ 1..), Primitive::TopK) => {
                    (self.marks, self.lengths) = (Marks::Rows, Lengths::Fixed(length));
                }
                (Ok(length @ 1..), _) if self.is_segmented() => {
                    self.lengths = Lengths::Fixed(length)
                }
                _ => self.distribution = Distribution::parse(option)?,
            },
        }
        Some(())
    }

    /// Fills in what follows from the options.
    fn settle(&mut self) {
        let combines = matches!(self.primitive, Primitive::Scan | Primitive::Reduce);
        if combines && self.item.is_float() && self.op == Op::Add {
            self.distribution = Distribution::Steps;
        }
        // The one-off sorts work in place, as do all of the CPU's peers.
        self.in_place |= self.sorts() && (self.on_cpu || self.timed == Timed::OneOff);
    }

    /// Why the options make no case, where a run would otherwise ignore one.
    fn refusal(&self) -> Option<&'static str> {
        use Primitive::*;
        let is = |primitives: &[Primitive]| primitives.contains(&self.primitive);
        let marks_fit = match self.marks {
            Marks::None => true,
            Marks::Flags(_) => is(&[Scan, Reduce, Compact]),
            Marks::Offsets => is(&[Scan, Reduce, Sort, Argsort]),
            Marks::Rows => is(&[Scan, Reduce, Sort, Argsort, TopK]),
            Marks::Predicate => is(&[Compact]) && self.item == Type::U32 && !self.backward,
        };
        let op_fits = match self.op {
            Op::Add => true,
            Op::Max => is(&[Scan, Reduce]) && self.other.is_none(),
            Op::ArgMax => is(&[Reduce]) && !self.is_segmented(),
            Op::Custom => is(&[Scan]) && self.item == Type::U32 && self.other.is_none(),
        };
        let by_flags = is(&[Compact]) && self.marks != Marks::Predicate;
        let yield_fits = match self.yields {
            Yield::Kept => true,
            Yield::Partition => by_flags,
            Yield::Indices => by_flags && self.item == Type::U32 && !self.backward,
            Yield::First => self.marks == Marks::Predicate,
        };
        let widens = is(&[Scan]) && self.other.is_some();
        let is_default = !self.backward && !self.exclusive && !self.is_segmented() && !widens;
        let has_one_off = is(&[Scan, Reduce, Compact, Sort, Argsort])
            && is_default
            && (self.op, self.in_place) == (Op::Add, self.sorts())
            && self.marks != Marks::Predicate
            && self.yields == Yield::Kept;
        let order_fits = is(&[Sort])
            && !self.is_segmented()
            && self.timed != Timed::OneOff
            && self.in_place == self.on_cpu
            && self.other.is_none_or(|value| value == Type::U32);
        let has_indices = is(&[Glue(Step::Gather), Glue(Step::Scatter)]);
        let longest = if self.marks == Marks::Rows { self.row_length() } else { self.n };
        let rules = [
            (marks_fit, "it does not take flags, segments or a predicate in this form"),
            (yield_fits, "`partition` and `indices` go with flags, and `find` with a predicate"),
            (!is(&[Argsort, TopK]) || self.other == Some(Type::U32), "its indices are u32"),
            (!is(&[Glue(Step::Iota)]) || self.item == Type::U32, "it counts in u32"),
            (!has_indices || self.n <= 1 << 31, "n is too large for its indices"),
            (
                self.has_plain_order() || order_fits,
                "`descending`, `bits` and `f16` go only with a whole sort, of keys or with u32 values",
            ),
            (op_fits, "it does not take this operator"),
            (self.other.is_none() || is(&[Scan, Sort, Argsort, TopK]), "it takes one type"),
            (
                !widens || !(self.in_place || self.is_segmented()),
                "a widening scan is whole and apart",
            ),
            (!self.backward || is(&[Scan, Compact]), "it has no backward form"),
            (!self.exclusive || is(&[Scan]), "it has no exclusive form"),
            (!self.in_place || is(&[Scan, Sort, Argsort]), "it has no in-place form"),
            (self.timed != Timed::OneOff || has_one_off, "it has no one-off form"),
            (self.marks != Marks::Rows || self.row_length() > 0, "rows have one length"),
            (self.len() > 0, "n is too small"),
            (self.k <= longest, "k is greater than the length"),
            (!self.is_segmented() || self.n <= u32::MAX as usize, "n is too large for its offsets"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, reason)| reason)
    }
}
