use super::{reduce, segments};
use crate::Item;
use crate::op::Combine;

/// One key from each run of adjacent keys that have the same bits.
pub fn unique<K: Item>(keys: &[K]) -> Vec<K> {
    run_lengths(keys).0
}

/// The key and the length of each run.
pub fn run_lengths<K: Item>(keys: &[K]) -> (Vec<K>, Vec<usize>) {
    segments::by_runs(keys).into_iter().map(|run| (keys[run.start], run.len())).unzip()
}

/// The key of each run, and the combination of its values.
///
/// # Panics
/// If there is not one value for each key.
pub fn reduce_by_key<K: Item, T: Copy>(
    op: &impl Combine<T>,
    keys: &[K],
    values: &[T],
) -> (Vec<K>, Vec<T>) {
    assert_eq!(keys.len(), values.len(), "each key needs a value");
    let runs = segments::by_runs(keys).into_iter();
    runs.map(|run| (keys[run.start], reduce(op, &values[run]))).unzip()
}
