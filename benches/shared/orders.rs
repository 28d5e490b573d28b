//! The reference for the sorts that descend, have a range of bits, or have `f16` keys.

use parprim::Cpu;
use parprim::gold::{self, Order, Ordered};

use super::Result;
use super::buffers::Buffers;
use super::case::Case;
use super::contender::{Contender, Scalars};
use super::plain::of_job;

pub fn contender(case: &Case) -> Result<Contender<Cpu>> {
    Ok(of_job("gold", case, with_key!(case.item, K => sort::<K>)))
}

fn sort<K: Ordered>(case: &Case, b: &mut Buffers<Cpu>) -> Scalars {
    let order = Order { descending: case.descending, bits: case.bits.map(|bits| 0..bits) };
    let (keys, indices) = gold::argsort(b.input.items::<K>(), &order);
    b.output.items_mut().copy_from_slice(&keys);
    for (value, index) in b.second.items_mut::<u32>().iter_mut().zip(indices) {
        *value = b.values.items()[index];
    }
    [0, 0]
}
