//! A sort's typed arguments, turned into what the kernels take.

use std::ops::Range;

use crate::cuda::abi::common::Length;
use crate::cuda::abi::sort::{Items, KeyOrder, Spans};
use crate::element::{Encoding, NumberType};
use crate::primitive::{Payload, Sort};
use crate::segments::OffsetFormat;
use crate::{Cuda, Key, Rows};

/// The addresses that a sort reads and writes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ends {
    pub from: u64,
    pub to: u64,
}

impl Ends {
    /// In place of an address to read values from: each value is its key's position.
    pub const POSITIONS: u64 = 0;

    pub fn in_place(address: u64) -> Self {
        Self { from: address, to: address }
    }
}

/// All that the kernels know of a sort's types and order.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub key_bytes: usize,
    pub value_bytes: usize,
    order: KeyOrder,
}

impl Format {
    pub fn of<K: Key, P: Payload>(sort: &Sort<K, P>) -> Self {
        Self::new(K::TYPE, sort.descending, sort.bits.clone(), size_of::<P::Value>())
    }

    /// Unsigned keys in ascending order.
    pub fn unsigned(key_bytes: usize, value_bytes: usize) -> Self {
        let key = NumberType { encoding: Encoding::Unsigned, bytes: key_bytes };
        Self::new(key, false, 0..8 * key_bytes as u32, value_bytes)
    }

    fn new(key: NumberType, descending: bool, bits: Range<u32>, value_bytes: usize) -> Self {
        let ones = |count: u32| u64::MAX.unbounded_shr(64 - count);
        let (width, compared) = (8 * key.bytes as u32, bits.end - bits.start);
        let sign = if key.encoding == Encoding::Unsigned { 0 } else { 1 << (width - 1) };
        let order = KeyOrder {
            flip: if descending { sign ^ ones(width) } else { sign },
            negative_flip: if key.encoding == Encoding::Float { ones(width - 1) } else { 0 },
            mask: ones(compared),
            low_bit: bits.start % width,
            unused_bits: 32u32.saturating_sub(width),
            partial: (compared < width).into(),
        };
        Self { key_bytes: key.bytes, value_bytes, order }
    }

    /// Whether the order of equal keys can be seen: they have values, or bits that are not compared.
    pub fn is_stable(&self) -> bool {
        self.value_bytes > 0 || self.order.partial != 0
    }

    pub fn has_float_keys(&self) -> bool {
        self.order.negative_flip != 0
    }

    /// How many of a key's bits are compared.
    pub fn key_bits(&self) -> u32 {
        self.order.mask.count_ones()
    }

    /// The items at these addresses, with no scratch.
    pub fn items(&self, keys: Ends, values: Ends) -> Items {
        // The widest word that divides the values and both of their addresses.
        let word_bytes =
            1 << (self.value_bytes as u64 | values.from | values.to | 8).trailing_zeros();
        Items {
            keys: [keys.from, keys.to, 0],
            values: [values.from, values.to, 0],
            order: self.order,
            key_bytes: self.key_bytes as u32,
            word_bytes,
            words: (self.value_bytes / word_bytes as usize) as u32,
            indices: (values.from == Ends::POSITIONS).into(),
        }
    }
}

impl Items {
    /// Whether the keys or the values are written where they are read.
    pub fn in_place(&self) -> bool {
        let ([keys_from, keys_to, _], [values_from, values_to, _]) = (self.keys, self.values);
        keys_from == keys_to || (self.words > 0 && values_from == values_to)
    }
}

/// The rows of `len` items.
pub fn rows(len: Length, rows: Rows) -> Spans {
    let segments = rows.count(len.most as usize) as u64;
    Spans {
        len,
        segments,
        row_length: rows.length as u64,
        row_pitch: rows.pitch as u64,
        ..Spans::default()
    }
}

/// The caller's segments. No segments are one row of everything.
pub fn spans(len: Length, spans: Option<crate::Spans<Cuda>>) -> Spans {
    match spans {
        None => rows(len, Rows::packed(len.most as usize)),
        Some(crate::Spans::Rows(shape)) => rows(len, shape),
        Some(crate::Spans::Offsets(offsets)) => {
            let segments = offsets.segments().unwrap_or(0) as u64;
            let (offsets, offset_bytes) = match offsets.0 {
                OffsetFormat::U32(offsets) => (offsets.address(), 4),
                OffsetFormat::U64(offsets) => (offsets.address(), 8),
            };
            Spans { len, offsets, segments, offset_bytes, ..Spans::default() }
        }
    }
}
