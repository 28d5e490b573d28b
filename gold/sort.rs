use super::{Order, Ordered};

/// The keys in `order`. Those that compare equal stay as they were.
pub fn sort<K: Ordered>(keys: &[K], order: &Order) -> Vec<K> {
    sort_pairs(keys, &vec![(); keys.len()], order).0
}

/// As [`sort`], with a value that moves along with each key.
///
/// # Panics
/// If there is not one value for each key.
pub fn sort_pairs<K: Ordered, V: Copy>(
    keys: &[K],
    values: &[V],
    order: &Order,
) -> (Vec<K>, Vec<V>) {
    assert_eq!(keys.len(), values.len(), "each key needs a value");
    let mut pairs: Vec<(K, V)> = keys.iter().copied().zip(values.iter().copied()).collect();
    pairs.sort_by(|left, right| order.compare(left.0, right.0));
    pairs.into_iter().unzip()
}

/// As [`sort`], with the index that each key had.
pub fn argsort<K: Ordered>(keys: &[K], order: &Order) -> (Vec<K>, Vec<usize>) {
    sort_pairs(keys, &Vec::from_iter(0..keys.len()), order)
}
