use super::{Order, Ordered, argsort};

/// The first `k` keys of the [sort](argsort), or all if there are fewer, with the index that each had.
pub fn top_k<K: Ordered>(keys: &[K], k: usize, order: &Order) -> (Vec<K>, Vec<usize>) {
    let (mut keys, mut indices) = argsort(keys, order);
    keys.truncate(k);
    indices.truncate(k);
    (keys, indices)
}
