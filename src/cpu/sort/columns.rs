//! The caller's keys and values, and the records that they become while they are sorted.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

/// An [encoded](Order::encode) key with its value, so that moving both is one write.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Record<W, V> {
    pub code: W,
    pub value: V,
}

/// `V` is `u32` or `u64` wherever the values are indices.
#[inline(always)]
pub fn index<V: Item>(at: usize) -> V {
    match size_of::<V>() {
        4 => bytemuck::cast(at as u32),
        8 => bytemuck::cast(at as u64),
        _ => V::zeroed(),
    }
}

/// Keys and values to read.
#[derive(Clone, Copy)]
pub struct Source<'a, W, V> {
    pub keys: &'a [W],
    /// `None` for indices, which count from `first`.
    pub values: Option<&'a [V]>,
    pub first: usize,
}

impl<'a, W: Word, V: Item> Source<'a, W, V> {
    #[inline(always)]
    pub fn narrow(self, range: Range<usize>) -> Self {
        let values = self.values.map(|values| &values[range.clone()]);
        Self { first: self.first + range.start, keys: &self.keys[range], values }
    }

    /// The same items, with indices that count from zero.
    pub fn restart(self) -> Self {
        Self { first: 0, ..self }
    }

    #[inline(always)]
    pub fn value(&self, at: usize) -> V {
        self.values.map_or(index(self.first + at), |values| values[at])
    }

    /// These items as records, which are made in `spare` unless the keys are records as they stand.
    pub fn records(self, order: Order<W>, spare: &'a mut [Record<W, V>]) -> &'a [Record<W, V>] {
        if size_of::<V>() == 0 && order.is_plain() {
            return bytemuck::cast_slice(self.keys);
        }
        self.read(order, spare);
        &spare[..self.keys.len()]
    }

    /// Sets a record for each key.
    pub fn read(self, order: Order<W>, records: &mut [Record<W, V>]) {
        vectorized!(_ => self.read_inline(order, records));
    }

    #[inline(always)]
    fn read_inline(self, order: Order<W>, records: &mut [Record<W, V>]) {
        let pairs = records.iter_mut().zip(self.keys);
        match self.values {
            Some(values) => {
                for ((record, &key), &value) in pairs.zip(values) {
                    *record = Record { code: order.encode(key), value };
                }
            }
            None => {
                for (at, (record, &key)) in pairs.enumerate() {
                    *record = Record { code: order.encode(key), value: index(self.first + at) };
                }
            }
        }
    }
}

/// Where keys and values go.
pub struct Sink<'a, W, V> {
    pub keys: &'a mut [W],
    pub values: &'a mut [V],
}

impl<'a, W: Word, V: Item> Sink<'a, W, V> {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The same places, with the values as another type of their size.
    pub fn cast<U: Item>(self) -> Sink<'a, W, U> {
        Sink { keys: self.keys, values: bytemuck::cast_slice_mut(self.values) }
    }

    pub fn reborrow(&mut self) -> Sink<'_, W, V> {
        Sink { keys: self.keys, values: self.values }
    }

    /// Splits off the first `len` places, or all if there are fewer.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Self {
        let len = len.min(self.len());
        Self { keys: take_mut(&mut self.keys, len), values: take_mut(&mut self.values, len) }
    }

    pub fn source(&self) -> Source<'_, W, V> {
        Source { keys: self.keys, values: Some(self.values), first: 0 }
    }

    /// Writes as many of `records` as there are places.
    pub fn write(self, order: Order<W>, records: &[Record<W, V>]) {
        vectorized!(_ => self.write_inline(order, records));
    }

    #[inline(always)]
    pub fn write_inline(self, order: Order<W>, records: &[Record<W, V>]) {
        for ((key, value), record) in self.keys.iter_mut().zip(self.values).zip(records) {
            (*key, *value) = (order.decode(record.code), record.value);
        }
    }
}

#[inline(always)]
pub fn take_mut<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len).expect("the caller measured the slice")
}

#[inline(always)]
fn take<'a, T>(items: &mut &'a [T], len: usize) -> &'a [T] {
    items.split_off(..len).expect("the caller measured the slice")
}

/// Items to be sorted together: where they are, and where they go.
pub struct Part<'a, W, V> {
    /// `None` if they are in the sink.
    pub keys: Option<&'a [W]>,
    /// `None` if they are in the sink, or are indices.
    pub values: Option<&'a [V]>,
    /// Whether the values are positions within this part.
    pub indices: bool,
    pub sink: Sink<'a, W, V>,
}

impl<'a, W: Word, V: Item> Part<'a, W, V> {
    pub fn in_place(sink: Sink<'a, W, V>) -> Self {
        Self { keys: None, values: None, indices: false, sink }
    }

    pub fn len(&self) -> usize {
        self.sink.len()
    }

    pub fn reborrow(&mut self) -> Part<'_, W, V> {
        Part {
            keys: self.keys,
            values: self.values,
            indices: self.indices,
            sink: self.sink.reborrow(),
        }
    }

    #[inline(always)]
    pub fn source(&self) -> Source<'_, W, V> {
        let values = (!self.indices).then(|| self.values.unwrap_or(self.sink.values));
        Source { keys: self.keys.unwrap_or(self.sink.keys), values, first: 0 }
    }

    /// Splits off the first `len` items, or all if there are fewer.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Self {
        let sink = self.sink.take(len);
        let keys = self.keys.as_mut().map(|keys| take(keys, sink.len()));
        let values = self.values.as_mut().map(|values| take(values, sink.len()));
        Self { keys, values, indices: self.indices, sink }
    }

    /// Puts the items in the sink in the order that they have. Indices count from `first`.
    #[inline]
    pub fn keep_order(self, first: usize) {
        self.keys.inspect(|keys| self.sink.keys.copy_from_slice(keys));
        self.values.inspect(|values| self.sink.values.copy_from_slice(values));
        if self.indices {
            self.sink
                .values
                .iter_mut()
                .enumerate()
                .for_each(|(at, value)| *value = index(first + at));
        }
    }
}
