//! The range of each segment, for each way to give segments.

use std::ops::Range;

use bytemuck::bytes_of;

use crate::{Error, Index, Item, Result, Rows};

/// The segments that start at index zero and at each set flag.
pub fn by_flags(flags: &[bool]) -> Vec<Range<usize>> {
    by_heads(flags.len(), |index| flags[index])
}

/// The runs of adjacent keys that have the same bits.
pub fn by_runs<K: Item>(keys: &[K]) -> Vec<Range<usize>> {
    by_heads(keys.len(), |index| bytes_of(&keys[index - 1]) != bytes_of(&keys[index]))
}

/// The segments between `offsets`, among `len` items.
pub fn by_offsets<I: Index>(offsets: &[I], len: usize) -> Result<Vec<Range<usize>>> {
    let offsets: Vec<u64> = offsets.iter().map(|&offset| offset.into()).collect();
    if !offsets.is_sorted() || offsets.last().is_none_or(|&end| end > len as u64) {
        return Err(Error::BadOffsets);
    }
    Ok(offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize).collect())
}

/// The rows that start within `len` items. One that `len` cuts short ends there.
pub fn by_rows(rows: Rows, len: usize) -> Vec<Range<usize>> {
    (0..len).step_by(rows.pitch.max(1)).map(|start| start..len.min(start + rows.length)).collect()
}

fn by_heads(len: usize, is_head: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut segments: Vec<Range<usize>> = Vec::new();
    for index in 0..len {
        match segments.last_mut() {
            Some(last) if !is_head(index) => last.end += 1,
            _ => segments.push(index..index + 1),
        }
    }
    segments
}
