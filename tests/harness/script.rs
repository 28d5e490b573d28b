//! One call: what each buffer holds before it, and what `gold` says that it holds afterwards.

use std::alloc::Layout;

use parprim::{Error, Rows};

use super::{Case, FlagFormat, Number, Word};

/// What decides a buffer's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has an entry for each item, and so may carry the count.
    PerItem,
    /// The other arguments decide.
    Sized,
    /// Nothing does.
    Table,
    /// It is no argument, but holds the count or a copy of a result that the run left in its plan.
    Slot,
}

#[derive(Clone)]
pub struct Buffer {
    pub name: &'static str,
    pub item: Layout,
    pub len: usize,
    pub role: Role,
    /// The first items. The rest is poison.
    pub before: Vec<Word>,
    /// What the run writes over the first items, or `None` if it only reads.
    pub after: Option<Vec<Word>>,
    /// The type of the items, if any NaN of it may stand for any other.
    pub any_nan: Option<Number>,
}

#[derive(Clone)]
pub struct Script {
    pub len: usize,
    /// The number of items within the count.
    pub live: usize,
    /// The least capacity that a plan needs.
    pub capacity: usize,
    pub buffers: Vec<Buffer>,
    pub flag_format: FlagFormat,
    pub bit_offset: usize,
    pub rows: Option<Rows>,
    /// The arguments that are passed by value.
    pub scalars: [Word; 2],
    /// The variant of error that the run or the next wait must give.
    pub error: Option<Error>,
    /// The count goes with one of the buffers of this role: which one, modulo their number.
    pub counted: Option<(Role, usize)>,
}

impl Script {
    pub fn new(case: &Case, len: usize) -> Self {
        let mut script = Self {
            len,
            live: case.count.map_or(len, |count| count.min(len as u64) as usize),
            capacity: len,
            buffers: Vec::new(),
            flag_format: FlagFormat::U8,
            bit_offset: 0,
            rows: None,
            scalars: [0; 2],
            error: None,
            counted: case.count.map(|_| (Role::PerItem, case.layout("counted").up_to(11))),
        };
        if let Some(count) = case.count {
            script.input("count", Layout::new::<u64>(), vec![count.into()]).role = Role::Slot;
        }
        script
    }

    pub fn input(&mut self, name: &'static str, item: Layout, before: Vec<Word>) -> &mut Buffer {
        let (len, role) = (before.len(), Role::PerItem);
        self.buffers.push(Buffer { name, item, len, role, before, after: None, any_nan: None });
        self.buffers.last_mut().unwrap()
    }

    /// An output with an entry for each item.
    pub fn output(&mut self, name: &'static str, item: Layout, after: Vec<Word>) -> &mut Buffer {
        let len = self.len;
        let buffer = self.input(name, item, Vec::new());
        (buffer.len, buffer.after) = (len, Some(after));
        buffer
    }

    /// An output of `len` items.
    pub fn sized(
        &mut self,
        name: &'static str,
        item: Layout,
        len: usize,
        after: Vec<Word>,
    ) -> &mut Buffer {
        let buffer = self.output(name, item, after);
        (buffer.len, buffer.role) = (len, Role::Sized);
        buffer
    }

    /// An input and an output, or if `in_place` one buffer with the output's name.
    pub fn transform(
        &mut self,
        in_place: bool,
        [input, output]: [&'static str; 2],
        item: Layout,
        [before, after]: [Vec<Word>; 2],
    ) -> &mut Buffer {
        if in_place {
            let buffer = self.output(output, item, after);
            buffer.before = before;
            return buffer;
        }
        self.input(input, item, before);
        self.output(output, item, after)
    }

    /// A value that the run leaves in its plan.
    pub fn result(&mut self, name: &'static str, item: Layout, value: Word) -> &mut Buffer {
        let buffer = self.sized(name, item, 1, vec![value]);
        buffer.role = Role::Slot;
        buffer
    }

    /// The count that the run returns.
    pub fn returns(&mut self, count: usize) {
        self.result("returned", Layout::new::<u64>(), count as Word);
    }

    /// The [`Found`](parprim::Found) that the run returns.
    pub fn finds(&mut self, item: Layout, found: Option<(usize, Word)>) {
        let (index, value) = found.unwrap_or((usize::MAX, 0));
        self.returns(index);
        self.result("found", item, value);
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.name == name)
    }

    pub fn with_role(&self, role: Role) -> Vec<usize> {
        (0..self.buffers.len()).filter(|&index| self.buffers[index].role == role).collect()
    }

    /// The same call, which must fail with this variant of error.
    pub fn failing(&self, error: Error) -> Self {
        Self { error: Some(error), ..self.clone() }
    }
}
