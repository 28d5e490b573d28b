//! A function applied at each position.

use std::ops::Range;

use super::cache;
use super::simd::vectorized;
use super::stateless::Run;
use super::tiles;
use crate::primitive::map::ZipArgs;
use crate::primitive::{Map, Zip};
use crate::view::InOut;
use crate::{Binary, Cpu, Item, Result, Unary};

/// Fewer items than this do not pay for choosing a vector level.
const FEW: usize = 256;

/// Sets each of the first `len` outputs to `function` of its left item and that of `right`.
#[inline]
fn apply<T: Item, V: Item, U: Item>(
    len: usize,
    data: InOut<Cpu, T, U>,
    right: &[V],
    function: impl Fn(T, V) -> U + Sync,
) {
    let output = &mut data.output.into_slice()[..len];
    let (left, function) = (data.input.map(|left| left.as_slice()), &function);
    if len < FEW {
        return each(left, right, output, function);
    }
    let streams = tiles::streams(output);
    let tile = |range: Range<usize>, output: &mut [U]| {
        if streams && let Some(left) = left {
            cache::prefetch_later(&left[range.clone()]);
            cache::prefetch_later(&right[range.clone()]);
        }
        // A wide vector that straddles two lines costs twice as much.
        let head = cache::before_line(output);
        vectorized!(_ => for part in [0..head, head..output.len()] {
            let start = range.start + part.start;
            each(left.map(|left| &left[start..]), &right[start..], &mut output[part], function);
        });
    };
    match left {
        Some(_) => tiles::for_outputs(output, tiles::HEAVY, &tile),
        None => tiles::for_chunks(output, tiles::HEAVY, &tile),
    }
}

/// `left` is `None` in place, where `T` is `U`.
#[inline(always)]
fn each<T: Item, V: Item, U: Item>(
    left: Option<&[T]>,
    right: &[V],
    output: &mut [U],
    function: &impl Fn(T, V) -> U,
) {
    if let Some(left) = left {
        for ((output, &left), &right) in output.iter_mut().zip(left).zip(right) {
            *output = function(left, right);
        }
    } else {
        for (item, &right) in output.iter_mut().zip(right) {
            *item = function(bytemuck::cast(*item), right);
        }
    }
}

#[inline(always)]
fn map<T: Item, U: Item>(len: usize, data: InOut<Cpu, T, U>, function: impl Fn(T) -> U + Sync) {
    apply(len, data, &[(); usize::MAX], move |item, ()| function(item));
}

impl<T: Item, U: Item, F: Unary<Cpu, T, U>> Run for Map<T, U, F> {
    #[inline]
    fn run(&self, len: usize, data: InOut<Cpu, T, U>) -> Result<()> {
        map(len, data, self.function.code());
        Ok(())
    }
}

impl<T: Item, V: Item, U: Item, F: Binary<Cpu, T, V, U>> Run for Zip<T, V, U, F> {
    #[inline]
    fn run(&self, len: usize, args: ZipArgs<Cpu, T, V, U>) -> Result<()> {
        let function = self.function.code();
        match args.right.as_slice() {
            &[right] => map(len, args.data, move |left| function(left, right)),
            right => apply(len, args.data, right, function),
        }
        Ok(())
    }
}
