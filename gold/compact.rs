/// The items whose flags are set, in order, or if `backward` in reverse order.
///
/// # Panics
/// If there is not one flag for each item.
pub fn compact<T: Copy>(items: &[T], flags: &[bool], backward: bool) -> Vec<T> {
    partition(items, flags, backward).0
}

/// As [`compact`], followed by the other items in the same order.
pub fn partition<T: Copy>(items: &[T], flags: &[bool], backward: bool) -> (Vec<T>, Vec<T>) {
    assert_eq!(items.len(), flags.len(), "each item needs a flag");
    let (mut kept, mut rejected) = (Vec::new(), Vec::new());
    for (&item, &flag) in items.iter().zip(flags) {
        if flag { kept.push(item) } else { rejected.push(item) }
    }
    if backward {
        kept.reverse();
        rejected.reverse();
    }
    (kept, rejected)
}

/// The indices of the set flags, in increasing order.
pub fn flag_indices(flags: &[bool]) -> Vec<usize> {
    (0..flags.len()).filter(|&index| flags[index]).collect()
}

/// The flags that [`Flags::bits`](crate::Flags::bits) reads from the same arguments.
pub fn bit_flags(bytes: &[u8], offset: usize, len: usize) -> Vec<bool> {
    (offset..offset + len).map(|bit| (bytes[bit / 8] >> (bit % 8)) & 1 == 1).collect()
}
