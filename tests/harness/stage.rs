//! Puts a script's buffers into a back end's memory, among canaries, and compares every byte afterwards.

use std::ops::Range;

use parprim::{Input, Output};

use super::script::Buffer;
use super::{Case, Effort, Script, Target, word};

/// Fills outputs and canaries. As a flag it is set, as an index out of range, and as a float no NaN.
const POISON: u8 = 0xA5;
const ALIGNMENT: usize = 256;

/// An allocation, and the host's picture of the part in use.
struct Block<B: Target> {
    memory: B::Buffer<u8>,
    image: Vec<u8>,
    /// The script's buffers that lie here, with their bytes.
    buffers: Vec<(usize, Range<usize>)>,
}

/// All buffers share one allocation, so that a case costs two copies. Under memcheck each has its
/// own, which ends where the buffer does, so that a stray read shows too.
pub struct Stage<B: Target> {
    backend: B,
    blocks: Vec<Block<B>>,
}

impl<B: Target> Stage<B> {
    pub fn new(backend: &B) -> Self {
        Self { backend: backend.clone(), blocks: Vec::new() }
    }

    /// Returns the address of each buffer. They stay the same for a script of the same layout.
    pub fn load(&mut self, case: &Case, script: &Script) -> Vec<usize> {
        let apart = Effort::get().is_under("memcheck");
        let (together, canary) = if apart { (1, 0) } else { (script.buffers.len(), ALIGNMENT) };
        let (mut addresses, mut shifts) = (Vec::new(), case.layout("shifts"));
        let groups = script.buffers.chunks(together);
        self.blocks.truncate(groups.len());
        for (index, group) in groups.enumerate() {
            let (mut places, mut end) = (Vec::new(), 0);
            for buffer in group {
                let shift = if case.shifted { shifts.up_to(17) * buffer.item.align() } else { 0 };
                let start = (end + canary).next_multiple_of(ALIGNMENT) + shift;
                end = start + buffer.len * buffer.item.size();
                places.push(start..end);
            }
            // The host's allocator promises no alignment for bytes, so there is room to find some.
            let block = self.block(index, (end + 2 * canary).max(1), apart);
            let base = B::address(&mut block.memory);
            let skip = base.next_multiple_of(ALIGNMENT) - base;
            block.buffers.clear();
            for (buffer, place) in group.iter().zip(places) {
                let place = place.start + skip..place.end + skip;
                word::encode(&buffer.before, buffer.item.size(), &mut block.image[place.clone()]);
                block.buffers.push((addresses.len(), place.clone()));
                addresses.push(base + place.start);
            }
            let Block { memory, image, .. } = &mut self.blocks[index];
            self.backend.write(image, &mut memory.slice_mut(..image.len())).unwrap();
        }
        addresses
    }

    /// A block whose image is `bytes` of poison.
    fn block(&mut self, index: usize, bytes: usize, exact: bool) -> &mut Block<B> {
        let room = if exact { bytes } else { bytes.max(1 << 24).next_power_of_two() };
        let fits = |len: usize| if exact { len == room } else { len >= room };
        if !self.blocks.get(index).is_some_and(|block| fits(block.memory.view().len())) {
            let memory = self.backend.zeros(room).unwrap();
            let block = Block { memory, image: Vec::new(), buffers: Vec::new() };
            self.blocks.splice(index..self.blocks.len().min(index + 1), [block]);
        }
        let block = &mut self.blocks[index];
        block.image.clear();
        block.image.resize(bytes, POISON);
        block
    }

    /// Checks that the run wrote what is due and nothing else.
    pub fn compare(&mut self, script: &Script, due: Due) -> Result<(), String> {
        for Block { memory, image, buffers } in &mut self.blocks {
            let actual = self.backend.download(&memory.slice(..image.len()));
            let actual = actual.map_err(|error| error.to_string())?;
            for (index, place) in buffers.iter() {
                let buffer = &script.buffers[*index];
                let (expected, actual) = (&mut image[place.clone()], &actual[place.clone()]);
                match (&buffer.after, due) {
                    (Some(after), Due::Gold) => word::encode(after, buffer.item.size(), expected),
                    (Some(_), Due::Anything) => expected.copy_from_slice(actual),
                    _ => {}
                }
                if expected != actual {
                    compare_items(buffer, expected, actual)?;
                    expected.copy_from_slice(actual);
                }
            }
            if *image != actual {
                let at = (0..image.len()).find(|&at| image[at] != actual[at]).unwrap();
                let places = buffers.iter().map(|(index, at)| (script.buffers[*index].name, at));
                return Err(format!(
                    "canary byte {at} changed, among {:?}",
                    Vec::from_iter(places)
                ));
            }
        }
        Ok(())
    }
}

/// What a run should have written to its outputs.
#[derive(Clone, Copy)]
pub enum Due {
    Gold,
    Nothing,
    Anything,
}

fn compare_items(buffer: &Buffer, expected: &[u8], actual: &[u8]) -> Result<(), String> {
    let (name, len, width) = (buffer.name, buffer.len, buffer.item.size());
    let is_nan = |item| buffer.any_nan.is_some_and(|number| number.is_nan(item));
    let pairs = expected.chunks(width).zip(actual.chunks(width)).enumerate();
    let mut wrong = pairs.filter(|(_, (a, b))| a != b && !(is_nan(a) && is_nan(b)));
    let Some((first, _)) = wrong.next() else { return Ok(()) };
    let (number, last) = wrong.fold((1, first), |(number, _), (index, _)| (number + 1, index));
    let from = first.saturating_sub(1);
    let show = |bytes: &[u8]| -> String {
        let hex = |item: &[u8]| item.iter().rev().map(|byte| format!("{byte:02x}")).collect();
        bytes.chunks(width).skip(from).take(6).map(hex).collect::<Vec<String>>().join(" ")
    };
    Err(format!(
        "`{name}` is wrong in {number} of {len} items, from {first} to {last}. From item {from}:\n  \
         expected {}\n  actual   {}",
        show(expected),
        show(actual)
    ))
}
