//! A function applied at each position.

use super::simd::vectorized;
use super::stateless::Run;
use super::tiles;
use crate::primitive::map::ZipArgs;
use crate::primitive::{Map, Zip};
use crate::view::InOut;
use crate::{Binary, Cpu, Item, Result, Unary};

/// Sets each of the first `len` outputs to `function` of its left item and that of `right`.
fn apply<T: Item, V: Item, U: Item>(
    len: usize,
    data: InOut<Cpu, T, U>,
    right: &[V],
    function: impl Fn(T, V) -> U + Sync,
) {
    let output = &mut data.output.into_slice()[..len];
    let function = &function;
    match data.input.map(|left| left.as_slice()) {
        Some(left) => tiles::for_outputs(output, tiles::HEAVY, &|range, output| {
            vectorized!(_ => apart(&left[range.clone()], &right[range], output, function));
        }),
        None => tiles::for_chunks(output, tiles::HEAVY, &|range, items| {
            vectorized!(_ => in_place(items, &right[range], function));
        }),
    }
}

#[inline(always)]
fn apart<T: Item, V: Item, U>(
    left: &[T],
    right: &[V],
    output: &mut [U],
    function: &impl Fn(T, V) -> U,
) {
    for ((output, &left), &right) in output.iter_mut().zip(left).zip(right) {
        *output = function(left, right);
    }
}

/// In place, `T` is `U`.
#[inline(always)]
fn in_place<T: Item, V: Item, U: Item>(
    items: &mut [U],
    right: &[V],
    function: &impl Fn(T, V) -> U,
) {
    for (item, &right) in items.iter_mut().zip(right) {
        *item = function(bytemuck::cast(*item), right);
    }
}

fn map<T: Item, U: Item>(len: usize, data: InOut<Cpu, T, U>, function: impl Fn(T) -> U + Sync) {
    apply(len, data, &[(); usize::MAX], move |item, ()| function(item));
}

impl<T: Item, U: Item, F: Unary<Cpu, T, U>> Run for Map<T, U, F> {
    fn run(&self, len: usize, data: InOut<Cpu, T, U>) -> Result<()> {
        map(len, data, self.function.code());
        Ok(())
    }
}

impl<T: Item, V: Item, U: Item, F: Binary<Cpu, T, V, U>> Run for Zip<T, V, U, F> {
    fn run(&self, len: usize, args: ZipArgs<Cpu, T, V, U>) -> Result<()> {
        let function = self.function.code();
        match args.right.as_slice() {
            &[right] => map(len, args.data, move |left| function(left, right)),
            right => apply(len, args.data, right, function),
        }
        Ok(())
    }
}
