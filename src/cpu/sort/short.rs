//! Sorts a few items on the stack, where setting up a desk would take longer than the sort.

use bytemuck::Zeroable;

use super::bounds::Bounds;
use super::columns::{Part, Record};
use super::leaf;
use super::network::{self, Words};
use super::ordered::Trend;
use crate::Item;
use crate::cpu::cuts::Cuts;
use crate::cpu::order::Order;
use crate::element::Word;

/// A leaf at every vector level.
const MOST_ITEMS: usize = 64;

/// Up to this many, insertion beats the network.
const INSERTED: usize = 20;

/// Whether `len` records of this size are sorted here, and so need no scratch.
#[inline]
pub fn takes(len: usize, record_bytes: usize) -> bool {
    len <= MOST_ITEMS && record_bytes <= 32
}

/// Sorts the source of `part`, and writes as many items as fit its sink.
#[inline(always)]
pub fn sort<W: Word, V: Item>(order: Order<W>, part: Part<W, V>) {
    let len = part.source().keys.len();
    if const { size_of::<V>() == 0 } && order.orders_all::<V>() && len == part.len() {
        if W::BITS > u32::BITS || len <= INSERTED {
            in_place(order, part);
        } else {
            as_words(order, part);
        }
    } else if len <= INSERTED {
        by_insertion(order, part);
    } else {
        by_network(order, part);
    }
}

pub fn sort_segments<W: Word, V: Item>(order: Order<W>, mut part: Part<W, V>, cuts: Cuts) {
    let mut end = 0;
    for span in cuts.spans() {
        part.take(span.start - end);
        sort(order, part.take(span.len()));
        end = span.end;
    }
}

#[inline]
fn in_place<W: Word, V: Item>(order: Order<W>, mut part: Part<W, V>) {
    part.reborrow().keep_order(0);
    let keys = part.sink.keys;
    if order.is_plain() {
        return keys.sort_unstable();
    }
    keys.iter_mut().for_each(|key| *key = order.encode(*key));
    keys.sort_unstable();
    keys.iter_mut().for_each(|key| *key = order.decode(*key));
}

#[inline(never)]
fn as_words<W: Word, V: Item>(order: Order<W>, part: Part<W, V>) {
    let keys = part.source().keys;
    if let Some(trend) = Trend::of::<W, V>(order, keys) {
        return trend.sort(part);
    }
    let (len, mut words) = (keys.len(), [0; MOST_ITEMS]);
    leaf::convert(keys, &mut words, |_, key| order.encode(key).into() as u32);
    network::sort(&mut words, len);
    leaf::convert(&words, part.sink.keys, |_, word| order.decode(W::truncate(word.into())));
}

#[inline]
fn by_insertion<W: Word, V: Item>(order: Order<W>, part: Part<W, V>) {
    let (source, mut records) = (part.source(), [Record::zeroed(); INSERTED]);
    for (at, &key) in source.keys.iter().enumerate() {
        let (code, mut place) = (order.encode(key), at);
        while place > 0 && code & order.compared < records[place - 1].code & order.compared {
            records[place] = records[place - 1];
            place -= 1;
        }
        records[place] = Record { code, value: source.value(at) };
    }
    part.sink.write_inline(order, &records);
}

#[inline(never)]
fn by_network<W: Word, V: Item>(order: Order<W>, part: Part<W, V>) {
    let source = part.source();
    if source.keys.len() == part.len()
        && let Some(trend) = Trend::of::<W, V>(order, source.keys)
    {
        return trend.sort(part);
    }
    let (mut words, mut records) = (Words([0; _]), [Record::zeroed(); MOST_ITEMS]);
    let records = &mut records[..source.keys.len()];
    source.read(order, records);
    leaf::sort(order, records, Bounds::of(order, records), &mut words, part.sink);
}
