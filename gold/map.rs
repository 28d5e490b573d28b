/// `function` of each item.
pub fn map<T: Copy, U>(items: &[T], function: impl Fn(T) -> U) -> Vec<U> {
    items.iter().map(|&item| function(item)).collect()
}

/// `function` of the two items at each position. A `right` of one item serves every position.
///
/// # Panics
/// If `right` has any other length than `left`'s or one.
pub fn zip<T: Copy, V: Copy, U>(left: &[T], right: &[V], function: impl Fn(T, V) -> U) -> Vec<U> {
    assert!(right.len() == left.len() || right.len() == 1, "the lengths differ");
    left.iter().zip(right.iter().cycle()).map(|(&left, &right)| function(left, right)).collect()
}
