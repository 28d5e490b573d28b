use crate::{Error, Index, Result};

/// `len` copies of `value`.
pub fn fill<T: Copy>(value: T, len: usize) -> Vec<T> {
    vec![value; len]
}

/// `len` numbers that count up from `start`, and wrap.
pub fn iota<I: Index>(start: I, len: usize) -> Vec<I> {
    (0..len as u64).map(|step| I::truncate(step.wrapping_add(start.into()))).collect()
}

/// The item of `table` at each index.
pub fn gather<T: Copy, I: Index>(table: &[T], indices: &[I]) -> Result<Vec<T>> {
    indices.iter().map(|&index| Ok(table[position(index, table.len())?])).collect()
}

/// `table`, with each item put at its index. Of the items of a repeated index this keeps the last.
///
/// # Panics
/// If there is not one index for each item.
pub fn scatter<T: Copy, I: Index>(items: &[T], indices: &[I], table: &[T]) -> Result<Vec<T>> {
    assert_eq!(items.len(), indices.len(), "each item needs an index");
    let mut result = table.to_vec();
    for (&item, &index) in items.iter().zip(indices) {
        result[position(index, table.len())?] = item;
    }
    Ok(result)
}

fn position(index: impl Into<u64>, len: usize) -> Result<usize> {
    usize::try_from(index.into()).ok().filter(|&index| index < len).ok_or(Error::BadIndex)
}
