//! Which engine does each primitive on a GPU.

use super::scan::{Compactor, Finder, Reducer, Scanner};
use crate::engine::Engines;
use crate::op::Operator;
use crate::primitive::Payload;
use crate::{Binary, Cuda, Index, Item, Key, Unary};

impl Engines<Self> for Cuda {
    type Scan<T: Item + Into<U>, U: Item, O: Operator<Self, U>> = Scanner;
    type Reduce<T: Item, O: Operator<Self, T>> = Reducer;
    type ArgExtreme<K: Key> = Reducer;
    type Compact<T: Item> = Compactor;
    type FlagIndices<I: Index> = Compactor;
    type Unique<K: Key> = Compactor;
    type RunLengths<K: Key, I: Index> = Compactor;
    type ReduceByKey<K: Key, T: Item, O: Operator<Self, T>> = Reducer;
    type Filter<T: Item, F: Unary<Self, T, bool>> = Compactor;
    type Find<T: Item, F: Unary<Self, T, bool>> = Finder;
    type Map<T: Item, U: Item, F: Unary<Self, T, U>> = super::map::Mapper;
    type Zip<T: Item, V: Item, U: Item, F: Binary<Self, T, V, U>> = super::map::Mapper;
    type Sort<K: Key, P: Payload> = super::sort::Sorter;
    type TopK<K: Key, P: Payload> = super::top_k::Selector;
}
