//! A case and its name: `[cpu-]PRIMITIVE/TYPE[+TYPE][-OPTION]...`. docs/performance.md lists the words.

mod parse;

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
    Zip,
    Glue(Step),
    Sort,
    Argsort,
    TopK,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Fill,
    Iota,
    Copy,
    Gather,
    Scatter,
    Random,
}

/// Each primitive's name, and that of its segmented form.
const PRIMITIVES: [(Primitive, &str, Option<&str>); 17] = [
    (Primitive::Scan, "scan", Some("segscan")),
    (Primitive::Reduce, "reduce", Some("segreduce")),
    (Primitive::Compact, "compact", None),
    (Primitive::Unique, "unique", None),
    (Primitive::RunLengths, "run-lengths", None),
    (Primitive::ReduceByKey, "reduce-by-key", None),
    (Primitive::Map, "map", None),
    (Primitive::Zip, "zip", None),
    (Primitive::Glue(Step::Fill), "fill", None),
    (Primitive::Glue(Step::Iota), "iota", None),
    (Primitive::Glue(Step::Copy), "copy", None),
    (Primitive::Glue(Step::Gather), "gather", None),
    (Primitive::Glue(Step::Scatter), "scatter", None),
    (Primitive::Glue(Step::Random), "random", None),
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

/// What a compaction gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Yield {
    Kept,
    /// The rejected items too.
    Partition,
    Indices,
    /// The index of the first item that it would keep, or the length.
    First,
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
    pub yields: Yield,
    pub backward: bool,
    pub exclusive: bool,
    pub descending: bool,
    /// How many of its low bits a sort compares, if not all.
    pub bits: Option<u32>,
    pub in_place: bool,
    /// By how many items the inputs and the outputs are off their alignment.
    pub shifts: [usize; 2],
    pub portable: bool,
    /// Whether each run borrows its buffers from cudarc.
    pub cudarc: bool,
    /// Whether the peer may be an algorithm composed of CUB calls and other kernels.
    pub composed_peer: bool,
    pub timed: Timed,
}

impl Case {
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

    /// False for a sort that descends, has a range of bits or has `f16` keys.
    pub fn has_plain_order(&self) -> bool {
        !self.descending && self.bits.is_none() && self.item.name != "f16"
    }

    /// The predicate keeps the items below this. At zero, a compiler would see that it need read none.
    pub fn threshold(&self) -> u32 {
        (u32::MAX / 100 * self.percent as u32).max(1)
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
            (self.yields == Yield::Partition, " partition"),
            (self.yields == Yield::Indices, " indices"),
            (self.yields == Yield::First, " find"),
            (self.backward, " backward"),
            (self.exclusive, " exclusive"),
            (self.descending, " descending"),
            (self.bits.is_some(), " bits"),
        ];
        job.extend(options.iter().filter(|option| option.0).map(|option| option.1));
        job
    }
}
