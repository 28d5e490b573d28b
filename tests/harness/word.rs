//! Items of every type as one integer type, so that the harness is compiled once and not for each.

use parprim::Item;

/// The bytes of an item, lowest first. An item that is longer than this repeats it, rotated.
pub type Word = u128;

/// Among the items that a run must write, stands for one that it must not.
pub const LEFT_ALONE: Word = 0x1EF7_A104_E000_0000_0000_0000_0000_0001;

#[inline(always)]
pub fn from_item<T: Item>(item: T) -> Word {
    let mut bytes = [0; size_of::<Word>()];
    bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&item));
    Word::from_le_bytes(bytes)
}

#[inline(always)]
pub fn to_item<T: Item>(word: Word) -> T {
    let mut item = T::zeroed();
    store(word, bytemuck::bytes_of_mut(&mut item));
    item
}

pub fn to_items<T: Item>(words: &[Word]) -> Vec<T> {
    words.iter().map(|&word| to_item(word)).collect()
}

pub fn from_items<T: Item>(items: &[T]) -> Vec<Word> {
    items.iter().map(|&item| from_item(item)).collect()
}

pub fn from_indices(indices: impl IntoIterator<Item = usize>) -> Vec<Word> {
    indices.into_iter().map(|index| index as Word).collect()
}

/// Writes `words` as items of `width` bytes at the start of `bytes`.
pub fn encode(words: &[Word], width: usize, bytes: &mut [u8]) {
    #[inline(always)]
    fn each(words: &[Word], width: usize, bytes: &mut [u8]) {
        for (index, &word) in words.iter().enumerate() {
            if word != LEFT_ALONE {
                store(word, &mut bytes[index * width..][..width]);
            }
        }
    }
    // A constant width makes each copy one instruction.
    match width {
        1 => each(words, 1, bytes),
        2 => each(words, 2, bytes),
        4 => each(words, 4, bytes),
        8 => each(words, 8, bytes),
        _ => each(words, width, bytes),
    }
}

#[inline(always)]
fn store(mut word: Word, mut item: &mut [u8]) {
    while item.len() > size_of::<Word>() {
        let (first, rest) = item.split_at_mut(size_of::<Word>());
        first.copy_from_slice(&word.to_le_bytes());
        (word, item) = (word.rotate_left(13), rest);
    }
    item.copy_from_slice(&word.to_le_bytes()[..item.len()]);
}
