//! Scans a slice, on one thread.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;

use crate::Item;
use crate::cpu::cache::{self, Fence};
use crate::cpu::lanes::{BYTES, Lanes};
use crate::cpu::simd::vectorized;
use crate::element::Encoding;
use crate::op::Combine;

/// What is the same for every pass of a run.
#[derive(Clone, Copy)]
pub struct Mode<T> {
    /// What each segment starts from.
    pub seed: T,
    pub backward: bool,
    pub exclusive: bool,
    /// Whether to write past the cache.
    pub stream: bool,
}

pub struct Pass<'a, T> {
    pub mode: Mode<T>,
    /// `None` in place.
    pub input: Option<&'a [T]>,
    pub output: &'a mut [T],
    /// A bit for each item, set where the scan starts again from the seed.
    pub restarts: Option<&'a [u64]>,
    /// The start of as many items again, to fetch meanwhile.
    pub ahead: Option<*const u8>,
}

impl<T: Item> Pass<'_, T> {
    /// Scans on from `carry`, and returns the carry for the items that follow.
    #[inline(always)]
    pub fn run<O: Combine<T>>(mut self, op: &O, carry: T) -> T {
        let len = self.output.len();
        if const { O::BUILT_IN.is_some() } && len >= 64 {
            self.mostly_by_vectors(op, carry)
        } else if self.restarts.is_none() {
            self.by_items_with(op, 0..len, carry, || false)
        } else {
            self.by_items(op, 0..len, carry)
        }
    }

    #[inline(never)]
    fn mostly_by_vectors<O: Combine<T>>(mut self, op: &O, mut carry: T) -> T {
        let len = self.output.len();
        // Aligned stores are quicker, but an address must not decide where floats are split, and
        // vectors must line up with `restarts`.
        let lanes = BYTES / size_of::<T>().max(1);
        let exact = O::BUILT_IN.is_some_and(|op| op.number.encoding != Encoding::Float);
        let aligns = exact && self.restarts.is_none() && len >= 64 * lanes;
        let start = if aligns { cache::before_line(self.output) } else { 0 };
        let end = len - (len - start) % lanes;
        let (first, last) =
            if self.mode.backward { (end..len, 0..start) } else { (0..start, end..len) };
        carry = self.by_items(op, first, carry);
        let mut middle = Pass {
            input: self.input.map(|input| &input[start..end]),
            output: &mut self.output[start..end],
            ..self
        };
        carry = vectorized!(simd => middle.by_vectors(Lanes::new(simd, op), carry));
        self.by_items(op, last, carry)
    }

    #[inline(never)]
    fn by_items<O: Combine<T>>(&mut self, op: &O, items: Range<usize>, mut carry: T) -> T {
        let Some(restarts) = self.restarts else {
            return self.by_items_with(op, items, carry, || false);
        };
        let (words, backward) = (items.start / 64..items.end.div_ceil(64), self.mode.backward);
        for step in 0..words.len() {
            let word = if backward { words.end - 1 - step } else { words.start + step };
            let items = items.start.max(word * 64)..items.end.min(word * 64 + 64);
            let mut bits = match backward {
                false => restarts[word] >> (items.start % 64),
                true => restarts[word].reverse_bits() >> (items.end.wrapping_neg() % 64),
            };
            carry = self.by_items_with(op, items, carry, || {
                let restart = bits & 1 != 0;
                bits >>= 1;
                restart
            });
        }
        carry
    }

    /// `restarts` is asked once about each item, in the order of the scan.
    #[inline(always)]
    fn by_items_with<O: Combine<T>>(
        &mut self,
        op: &O,
        items: Range<usize>,
        mut carry: T,
        mut restarts: impl FnMut() -> bool,
    ) -> T {
        let Mode { seed, backward, exclusive, .. } = self.mode;
        let input = self.input.map(|input| &input[items.clone()]);
        let output = &mut self.output[items];
        // The output before an item, and after it.
        let mut step = |item: T| {
            let before = select_unpredictable(restarts(), seed, carry);
            carry = if backward { op.combine(item, before) } else { op.combine(before, item) };
            (before, carry)
        };
        match input {
            _ if backward => {
                for at in (0..output.len()).rev() {
                    let (before, after) = step(input.map_or(output[at], |input| input[at]));
                    output[at] = if exclusive { before } else { after };
                }
            }
            Some(input) if exclusive => {
                output.iter_mut().zip(input).for_each(|(to, &item)| *to = step(item).0)
            }
            Some(input) => output.iter_mut().zip(input).for_each(|(to, &item)| *to = step(item).1),
            None if exclusive => output.iter_mut().for_each(|item| *item = step(*item).0),
            None => output.iter_mut().for_each(|item| *item = step(*item).1),
        }
        carry
    }

    /// Scans every whole vector.
    #[inline(always)]
    fn by_vectors<S: Simd, O: Combine<T>>(&mut self, lanes: Lanes<S, T, O>, carry: T) -> T {
        if self.mode.backward || self.restarts.is_some() {
            self.by_vectors_with::<_, _, false>(lanes, carry)
        } else {
            self.by_vectors_with::<_, _, true>(lanes, carry)
        }
    }

    /// `PLAIN` gives the commonest scan, forward and whole, a loop of its own.
    #[inline(always)]
    fn by_vectors_with<S: Simd, O: Combine<T>, const PLAIN: bool>(
        &mut self,
        lanes: Lanes<S, T, O>,
        carry: T,
    ) -> T {
        let (backward, restarts) =
            if PLAIN { (false, None) } else { (self.mode.backward, self.restarts) };
        let (Mode { seed, exclusive, stream, .. }, ahead) = (self.mode, self.ahead);
        let output = bytemuck::cast_slice_mut::<T, u8>(self.output).as_chunks_mut::<BYTES>().0;
        let input =
            self.input.map(|input| &bytemuck::cast_slice(input).as_chunks().0[..output.len()]);
        let (seed, mut carry, len) = (lanes.splat(seed), lanes.splat(carry), Lanes::<S, T, O>::LEN);

        let mut history = [lanes.neutral; _];
        let _fence = if stream { Some(Fence) } else { None };
        for step in 0..output.len() {
            let at = if backward { output.len() - 1 - step } else { step };
            if let Some(ahead) = ahead {
                cache::prefetch(ahead.wrapping_add(step * BYTES));
            }
            let mut items = lanes.load(input.map_or(&output[at], |input| &input[at]));
            let mut heads = restarts.map_or(0, |bits| bits[at * len / 64] >> (at * len % 64));
            // Asking about 64 items at once makes the branch below easier to predict.
            let restarting = restarts.is_some_and(|bits| bits[at * len / 64] != 0);
            if backward {
                (items, heads) = (lanes.reverse(items), heads.reverse_bits() >> (64 - len));
            }

            let (before, mut result);
            if const { PLAIN && Lanes::<S, T, O>::EXACT } {
                // Each lane carries on from the same lane of the last result, which saves a shuffle.
                result = lanes.combine(carry, lanes.window(items, &mut history));
                (before, carry) = (carry, result);
            } else if !PLAIN && restarting {
                items = lanes.select(heads, lanes.combine(seed, items), items);
                let local = lanes.scan(items, Some(heads));
                let restarted = heads | heads.wrapping_neg();
                result = lanes.select(restarted, local, lanes.combine(carry, local));
                (before, carry) = (carry, lanes.spread_last(result));
            } else {
                // The next carry does not wait for this result, so vectors overlap.
                let local = lanes.scan(items, None);
                result = lanes.combine(carry, local);
                before = carry;
                carry = lanes.combine(carry, lanes.spread_last(local));
            }

            if exclusive {
                result = lanes.select(heads, seed, lanes.shift_in(before, result));
            }
            let result = lanes.items(if backward { lanes.reverse(result) } else { result });
            if stream {
                // SAFETY: each vector is written once, and the fence follows the loop.
                unsafe { cache::stream(result, &mut output[at]) };
            } else {
                result.store_array(&mut output[at]);
            }
        }
        lanes.last(carry)
    }
}
