use std::cmp::Ordering;

use super::Ordered;

/// The index and value of the first least key.
pub fn arg_min<K: Ordered>(keys: &[K]) -> Option<(usize, K)> {
    first_extreme(keys, Ordering::Less)
}

/// The index and value of the first greatest key.
pub fn arg_max<K: Ordered>(keys: &[K]) -> Option<(usize, K)> {
    first_extreme(keys, Ordering::Greater)
}

fn first_extreme<K: Ordered>(keys: &[K], better: Ordering) -> Option<(usize, K)> {
    let keys = keys.iter().copied().enumerate();
    keys.reduce(|best, next| if next.1.compare(best.1) == better { next } else { best })
}
