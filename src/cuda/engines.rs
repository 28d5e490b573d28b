//! Which engine does each primitive on a GPU.

use crate::engine::Engines;
use crate::op::Operator;
use crate::pending::Pending;
use crate::primitive::Payload;
use crate::{Binary, Cuda, Index, Item, Key, Unary};

impl Engines<Self> for Cuda {
    type Scan<T: Item + Into<U>, U: Item, O: Operator<Self, U>> = Pending;
    type Reduce<T: Item, O: Operator<Self, T>> = Pending;
    type ArgExtreme<K: Key> = Pending;
    type Compact<T: Item> = Pending;
    type FlagIndices<I: Index> = Pending;
    type Unique<K: Key> = Pending;
    type RunLengths<K: Key, I: Index> = Pending;
    type ReduceByKey<K: Key, T: Item, O: Operator<Self, T>> = Pending;
    type Filter<T: Item, F: Unary<Self, T, bool>> = Pending;
    type Find<T: Item, F: Unary<Self, T, bool>> = Pending;
    type Map<T: Item, U: Item, F: Unary<Self, T, U>> = super::map::Mapper;
    type Zip<T: Item, V: Item, U: Item, F: Binary<Self, T, V, U>> = super::map::Mapper;
    type Sort<K: Key, P: Payload> = super::sort::Sorter;
    type TopK<K: Key, P: Payload> = super::top_k::Selector;
}
