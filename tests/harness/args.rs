//! A script's buffers in a back end's memory, as the arguments of a run.

use std::cell::RefCell;
use std::rc::Rc;

use parprim::{
    Count, Flags, Found, Input, Item, Offsets, Output, Result, Runs, Segments, Spans, View, ViewMut,
};

use super::{FlagFormat, Script, Target};

/// A run asks for each buffer at most once, by name, with the type whose layout the script gave.
pub struct Args<'a, B: Target> {
    pub backend: &'a B,
    pub script: &'a Script,
    /// Where each of the script's buffers starts.
    pub addresses: Vec<usize>,
    lent: RefCell<Vec<Rc<dyn Send + 'a>>>,
}

impl<'a, B: Target> Args<'a, B> {
    pub fn new(backend: &'a B, script: &'a Script, addresses: Vec<usize>) -> Self {
        Self { backend, script, addresses, lent: RefCell::default() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.script.position(name).is_some()
    }

    pub fn input<T: Copy + 'a>(&self, name: &str) -> View<'a, B, T> {
        let (address, len, count) = self.locate(name, size_of::<T>());
        // SAFETY: the stage holds this buffer for `'a`, and no other view of it is made.
        let view = unsafe { B::view(address, len) };
        let Some(count) = count else { return view };
        // SAFETY: only the lifetime changes, and both the buffer and the count last for `'a`.
        unsafe { std::mem::transmute::<View<B, T>, View<'a, B, T>>(view.up_to(&count)) }
    }

    pub fn output<T: Copy + 'a>(&self, name: &str) -> ViewMut<'a, B, T> {
        let (address, len, count) = self.locate(name, size_of::<T>());
        // SAFETY: as in `input`.
        let mut view = unsafe { B::view_mut(address, len) };
        let Some(count) = count else { return view };
        // SAFETY: as in `input`.
        unsafe { std::mem::transmute::<ViewMut<B, T>, ViewMut<'a, B, T>>(view.up_to_mut(&count)) }
    }

    pub fn flags(&self) -> Flags<'a, B> {
        match self.script.flag_format {
            FlagFormat::U32 => self.lend::<u32>("flags").into(),
            FlagFormat::U8 => self.lend::<u8>("flags").into(),
            FlagFormat::Bool => self.lend::<bool>("flags").into(),
            FlagFormat::Bits => {
                Flags::bits(self.lend("flags"), self.script.bit_offset, self.script.len)
            }
        }
    }

    pub fn spans(&self) -> Spans<'a, B> {
        match self.script.rows {
            Some(rows) => rows.into(),
            None if self.width("offsets") == 4 => Offsets::new(self.lend::<u32>("offsets")).into(),
            None => Offsets::new(self.lend::<u64>("offsets")).into(),
        }
    }

    pub fn segments(&self) -> Segments<'a, B> {
        if self.has("flags") {
            return self.flags().into();
        }
        // Floats are among the types, since runs must compare their bits and not their values.
        match self.has("keys").then(|| self.width("keys")) {
            None => self.spans().into(),
            Some(1) => Runs::new(self.lend::<i8>("keys")).into(),
            Some(2) => Runs::new(self.lend::<u16>("keys")).into(),
            Some(4) => Runs::new(self.lend::<f32>("keys")).into(),
            Some(_) => Runs::new(self.lend::<f64>("keys")).into(),
        }
    }

    /// Copies a result out of its plan, to be compared along with the outputs.
    pub fn keep<T: Item>(&self, name: &str, value: View<B, T>) -> Result<()> {
        self.backend.keep(value, self.output(name));
        Ok(())
    }

    pub fn returned(&self, count: Result<Count<B>>) -> Result<()> {
        self.keep("returned", count?.view())
    }

    pub fn found<T: Item>(&self, found: Found<B, T>) -> Result<()> {
        self.keep("returned", found.index.view())?;
        self.keep("found", found.item.view())
    }

    fn width(&self, name: &str) -> usize {
        self.script.buffers[self.script.position(name).unwrap()].item.size()
    }

    /// An input that can be borrowed for as long as the arguments.
    fn lend<T: Copy + Sync + 'a>(&self, name: &str) -> &'a View<'a, B, T> {
        let view = Rc::new(self.input::<T>(name));
        let pointer = Rc::as_ptr(&view);
        self.lent.borrow_mut().push(view);
        // SAFETY: `lent` keeps the view where it is, and no run keeps an argument after it returns.
        unsafe { &*pointer }
    }

    fn locate(&self, name: &str, width: usize) -> (usize, usize, Option<Count<'a, B>>) {
        let index = self.script.position(name).unwrap_or_else(|| panic!("no buffer `{name}`"));
        assert_eq!(self.width(name), width, "the width of `{name}`");
        let counted = self.script.counted.is_some_and(|(role, which)| {
            let candidates = self.script.with_role(role);
            candidates[which % candidates.len()] == index
        });
        let count = counted.then(|| Count::new(self.backend, self.lend("count")).unwrap());
        (self.addresses[index], self.script.buffers[index].len, count)
    }
}
