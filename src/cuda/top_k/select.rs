//! Top-k for any k: find each row's kth key a digit at a time, and copy out the items before it.

use super::{blocks, load_kernel};
use crate::cuda::abi::common::Length;
use crate::cuda::abi::sort::{Items, Spans};
use crate::cuda::abi::top_k::*;
use crate::cuda::kernel::Kernel;
use crate::cuda::memory::Memory;
use crate::cuda::sort::request::Format;
use crate::{Cuda, Result};

/// Rows are cut into chunks only while that gives fewer blocks than this.
const ENOUGH_BLOCKS: usize = 1024;
const SMALLEST_CHUNK: usize = 4096;
/// A block counts in 32 bits.
const LARGEST_CHUNK: usize = 1 << 31;

pub struct BySelection {
    k: usize,
    tallies: Memory,
    /// The number of outputs, then a [`Standing`] for each block, then a [`Threshold`] for each row.
    findings: Memory,
    digit: Kernel,
    standing: Kernel,
    emit: Kernel,
}

const STANDINGS_AT: usize = 16;
const THRESHOLDS_AT: usize = STANDINGS_AT + ENOUGH_BLOCKS * size_of::<Standing>();

impl BySelection {
    pub fn new(gpu: &Cuda, format: Format, k: usize, most_rows: usize) -> Result<Self> {
        let tally_bytes = most_rows.min(ENOUGH_BLOCKS / 2) * size_of::<Tally>();
        Ok(Self {
            k,
            tallies: Memory::scratch(gpu, tally_bytes)?.zeroed()?,
            findings: Memory::scratch(gpu, THRESHOLDS_AT + most_rows * size_of::<Threshold>())?,
            digit: load_kernel(gpu, "find_digit", format)?,
            standing: load_kernel(gpu, "find_standing", format)?,
            emit: load_kernel(gpu, "emit_selected", format)?,
        })
    }

    pub fn bytes(&self) -> usize {
        self.tallies.bytes() + self.findings.bytes()
    }

    pub fn fill_with_junk(&mut self) -> Result<()> {
        self.findings.set(0..self.findings.bytes(), 0xa5)
    }

    /// Writes each row's first k items in the order of the input, and returns how many there are.
    ///
    /// # Safety
    /// As for `Selector::select`.
    pub unsafe fn run(&mut self, gpu: &Cuda, items: Items, rows: Spans) -> Result<Length> {
        let (row_count, length) = (rows.segments as usize, rows.row_length as usize);
        let chunks = (ENOUGH_BLOCKS / row_count).clamp(1, length.div_ceil(SMALLEST_CHUNK));
        let chunk_items = length.div_ceil(chunks).next_multiple_of(TOP_THREADS as usize);
        assert!(chunk_items <= LARGEST_CHUNK, "no GPU holds a thousand such chunks");
        let findings = self.findings.address();
        let args = SelectArgs {
            items,
            rows,
            thresholds: findings + THRESHOLDS_AT as u64,
            tallies: self.tallies.address(),
            standings: findings + STANDINGS_AT as u64,
            outputs: findings,
            k: self.k as u64,
            chunk_items: chunk_items as u64,
            chunks: chunks as u32,
            ..SelectArgs::default()
        };
        let launch = blocks(row_count * chunks);
        let digits = items.order.mask.count_ones().div_ceil(DIGIT_BITS).max(1);
        // SAFETY: the caller's promise. Only rows of several chunks, which are few, use tallies and standings.
        unsafe {
            for digit in (0..digits).rev() {
                let pass = SelectArgs {
                    low_bit: digit * DIGIT_BITS,
                    first_pass: (digit == digits - 1).into(),
                    ..args
                };
                self.digit.launch(gpu, launch, &pass)?;
            }
            if chunks > 1 {
                self.standing.launch(gpu, launch, &args)?;
            }
            self.emit.launch(gpu, launch, &args)?;
        }
        Ok(Length { most: (row_count * self.k) as u64, count: args.outputs })
    }
}
