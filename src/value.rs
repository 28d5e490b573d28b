//! Results that stay in the back end's memory until they are asked for.

use crate::check::same_length;
use crate::{Backend, Error, Input, Item, Result, View};

/// One value in the memory of the back end `B`. It is an [`Input`] of length one to later runs.
pub struct Value<'a, B, T> {
    backend: &'a B,
    slot: View<'a, B, T>,
}

impl<'a, B: Backend, T: Item> Value<'a, B, T> {
    pub(crate) fn new(backend: &'a B, slot: View<'a, B, T>) -> Self {
        Self { backend, slot }
    }

    /// Waits for the run, and returns the value.
    pub fn get(&self) -> Result<T> {
        self.backend.read_slot(self.slot)
    }
}

impl<B, T: Copy> Input<B> for Value<'_, B, T> {
    type Item = T;
    fn view(&self) -> View<'_, B, T> {
        self.slot
    }
}

/// A number of items, in the memory of the back end `B`.
///
/// [`Input::up_to`] makes it the length of a later run, with no wait.
pub struct Count<'a, B>(pub(crate) Value<'a, B, u64>);

impl<'a, B: Backend> Count<'a, B> {
    /// A count that your own code keeps in `slot`, which must have one item.
    pub fn new(backend: &'a B, slot: &'a (impl Input<B, Item = u64> + ?Sized)) -> Result<Self> {
        let slot = slot.view();
        same_length("slot", 1, slot.len())?;
        if slot.count.is_some() {
            return Err(Error::MisplacedCount { argument: "slot" });
        }
        Ok(Self(Value::new(backend, slot)))
    }

    /// Waits for the run, and returns the count.
    pub fn get(&self) -> Result<usize> {
        Ok(self.0.get()? as usize)
    }
}

impl<B> Input<B> for Count<'_, B> {
    type Item = u64;
    fn view(&self) -> View<'_, B, u64> {
        self.0.slot
    }
}

/// The item that a search found, in the memory of the back end `B`.
pub struct Found<'a, B, T> {
    /// Its index, or `u64::MAX` if there is none.
    pub index: Value<'a, B, u64>,
    /// The item, or zero if there is none.
    pub item: Value<'a, B, T>,
}

impl<B: Backend, T: Item> Found<'_, B, T> {
    /// Waits for the run, and returns the index and the item.
    pub fn get(&self) -> Result<Option<(usize, T)>> {
        match self.index.get()? {
            u64::MAX => Ok(None),
            index => Ok(Some((index as usize, self.item.get()?))),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Count, Cpu, Error, Input};

    #[test]
    fn a_slot_takes_no_count() {
        let cpu = Cpu::new();
        let none = Count::new(&cpu, &[0]).unwrap();
        let refusal = Count::new(&cpu, &[5].up_to(&none)).err();
        assert_eq!(refusal, Some(Error::MisplacedCount { argument: "slot" }));
    }
}
