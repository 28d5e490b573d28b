//! A case and its name: `[cpu-]PRIMITIVE/TYPE[+TYPE][-OPTION]...`. docs/performance.md lists the words.

use super::Result;
use super::distribution::{Distribution, Lengths};
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Scan,
    Reduce,
    Compact,
    Unique,
    RunLengths,
    ReduceByKey,
    Map,
    Sort,
    Argsort,
    TopK,
}

/// Each primitive's name, and that of its segmented form.
const PRIMITIVES: [(Primitive, &str, Option<&str>); 10] = [
    (Primitive::Scan, "scan", Some("segscan")),
    (Primitive::Reduce, "reduce", Some("segreduce")),
    (Primitive::Compact, "compact", None),
    (Primitive::Unique, "unique", None),
    (Primitive::RunLengths, "run-lengths", None),
    (Primitive::ReduceByKey, "reduce-by-key", None),
    (Primitive::Map, "map", None),
    (Primitive::Sort, "sort", Some("segsort")),
    (Primitive::Argsort, "argsort", Some("segargsort")),
    (Primitive::TopK, "topk", None),
];

/// How segments, or the items that a compaction keeps, are given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marks {
    None,
    /// Of this many bits each.
    Flags(usize),
    Offsets,
    Rows,
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Max,
    ArgMax,
    /// A sum, given as the user's own operator.
    Custom,
}

/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timed {
    /// A run of a plan.
    Run,
    /// A call that makes its own plan and hands its count to the host.
    OneOff,
    /// The host's part of a run.
    Host,
    /// Making a plan, running it once and waiting.
    FirstRun,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub n: usize,
    pub on_cpu: bool,
    pub primitive: Primitive,
    pub item: Type,
    /// The values or indices of a sort, or the output of a widening scan.
    pub other: Option<Type>,
    pub distribution: Distribution,
    pub run_length: usize,
    pub marks: Marks,
    pub lengths: Lengths,
    pub percent: usize,
    pub k: usize,
    pub op: Op,
    pub backward: bool,
    pub exclusive: bool,
    pub in_place: bool,
    /// By how many items the inputs and the outputs are off their alignment.
    pub shifts: [usize; 2],
    pub portable: bool,
    /// Whether the peer may be an algorithm composed of CUB calls and other kernels.
    pub composed_peer: bool,
    pub timed: Timed,
}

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
            backward: false,
            exclusive: false,
            in_place: false,
            shifts: [0, 0],
            portable: false,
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
            "backward" => self.backward = true,
            "exclusive" => self.exclusive = true,
            "in-place" => self.in_place = true,
            "shifted" => self.shifts = [1, 1],
            "skewed" => self.shifts = [1, 2],
            "portable" => self.portable = true,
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
        let widens = is(&[Scan]) && self.other.is_some();
        let is_default = !self.backward && !self.exclusive && !self.is_segmented() && !widens;
        let has_one_off = is(&[Scan, Reduce, Compact, Sort, Argsort])
            && is_default
            && (self.op, self.in_place) == (Op::Add, self.sorts())
            && self.marks != Marks::Predicate;
        let rules = [
            (marks_fit, "it does not take flags, segments or a predicate in this form"),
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
            (!self.is_segmented() || self.n <= u32::MAX as usize, "n is too large for its offsets"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, reason)| reason)
    }

    /// The number of items: `n`, less any part of a row.
    pub fn len(&self) -> usize {
        self.n - self.n % self.row_length().max(1)
    }

    /// Zero unless the segments are rows.
    pub fn row_length(&self) -> usize {
        match (self.marks, self.lengths) {
            (Marks::Rows, Lengths::Fixed(length)) => length,
            _ => 0,
        }
    }

    pub fn is_segmented(&self) -> bool {
        self.marks != Marks::None && self.primitive != Primitive::Compact
    }

    pub fn sorts(&self) -> bool {
        matches!(self.primitive, Primitive::Sort | Primitive::Argsort)
    }

    /// The predicate keeps the items below this.
    pub fn threshold(&self) -> u32 {
        u32::MAX / 100 * self.percent as u32
    }

    /// What a peer must compute, whatever the data and the size.
    #[cfg(feature = "cuda")]
    pub fn job(&self) -> String {
        let primitive =
            PRIMITIVES.iter().find(|entry| entry.0 == self.primitive).map(|entry| entry.1);
        let mut job = format!("{} {}", primitive.unwrap_or_default(), self.item.name);
        if let (Primitive::Scan | Primitive::Sort, Some(other)) = (self.primitive, self.other) {
            job += &format!("+{}", other.name);
        }
        match self.marks {
            Marks::None => {}
            Marks::Flags(width) => job += &format!(" flags{width}"),
            Marks::Predicate => job += " predicate",
            Marks::Rows if !self.sorts() => job += " rows",
            Marks::Offsets | Marks::Rows => job += " offsets",
        }
        let options = [
            (self.op == Op::Max, " max"),
            (self.op == Op::ArgMax, " argmax"),
            (self.backward, " backward"),
            (self.exclusive, " exclusive"),
        ];
        job.extend(options.iter().filter(|option| option.0).map(|option| option.1));
        job
    }
}
