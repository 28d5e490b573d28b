/// The items for which `predicate` holds, and the others, both in order.
pub fn filter<T: Copy>(items: &[T], predicate: impl Fn(T) -> bool) -> (Vec<T>, Vec<T>) {
    items.iter().partition(|&&item| predicate(item))
}

/// The index and value of the first item for which `predicate` holds.
pub fn find<T: Copy>(items: &[T], predicate: impl Fn(T) -> bool) -> Option<(usize, T)> {
    items.iter().copied().enumerate().find(|&(_, item)| predicate(item))
}
