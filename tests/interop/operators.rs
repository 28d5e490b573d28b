//! Snippets on types of the user's own, in the scan family.

use parprim::Rows;
use parprim::cuda::{Associative, Snippet};
use parprim::prelude::*;

use crate::support::{Affine, Rgb, both_paths, gpu, noise};

const LEN: usize = 300_007;
const IDENTITY: Affine = Affine { scale: 1, shift: 0 };

fn compose(first: Affine, then: Affine) -> Affine {
    Affine {
        scale: first.scale.wrapping_mul(then.scale),
        shift: first.shift.wrapping_mul(then.scale).wrapping_add(then.shift),
    }
}

fn composition() -> Snippet<Associative<Affine>> {
    let body = "return {left.scale * right.scale, left.shift * right.scale + right.shift};";
    // SAFETY: the body only computes with its arguments.
    unsafe { Snippet::operator(IDENTITY, body) }
}

/// Odd scales, so that no product forgets its earlier factors.
fn affine_maps() -> Vec<Affine> {
    noise::<Affine>(1, LEN).into_iter().map(|map| Affine { scale: map.scale | 1, ..map }).collect()
}

fn running<T: Copy>(items: &[T], identity: T, op: fn(T, T) -> T) -> impl Iterator<Item = T> {
    items.iter().scan(identity, move |total, &item| {
        *total = op(*total, item);
        Some(*total)
    })
}

#[test]
fn affine_maps_compose_in_index_order() {
    let (_turn, gpu) = gpu();
    let maps = affine_maps();
    let expected: Vec<_> = running(&maps, IDENTITY, compose).collect();
    for gpu in both_paths(&gpu) {
        let (input, mut output) = (gpu.upload(&maps).unwrap(), gpu.zeros(LEN).unwrap());
        gpu.scan(composition(), &input, &mut output).unwrap();
        assert!(gpu.download(&output).unwrap() == expected);
        assert_eq!(gpu.reduce(composition(), &input).unwrap(), expected[LEN - 1]);
        assert_eq!(gpu.reduce(composition(), &input.slice(..0)).unwrap(), IDENTITY);
    }
}

#[test]
fn affine_maps_compose_within_rows() {
    let (_turn, gpu) = gpu();
    let maps = &affine_maps()[..300_000];
    let mut items = gpu.upload(maps).unwrap();
    let mut scan = Plan::new(&gpu, Config::scan(composition()).segmented(), LEN).unwrap();
    scan.run_in_place(&mut items, Rows::packed(1000)).unwrap();
    let expected = maps.chunks(1000).flat_map(|row| running(row, IDENTITY, compose));
    assert!(gpu.download(&items).unwrap().into_iter().eq(expected));
}

#[test]
fn three_byte_items_are_scanned_filtered_and_searched() {
    let (_turn, gpu) = gpu();
    let colours = noise::<Rgb>(2, LEN);
    let (input, mut output) = (gpu.upload(&colours).unwrap(), gpu.zeros(LEN).unwrap());
    // SAFETY: the bodies only compute with their arguments.
    let (blend, bright) = unsafe {
        let blend = "return {u8(left.r + right.r), u8(left.g ^ right.g), u8(left.b + right.b)};";
        (Snippet::operator(Rgb([0; 3]), blend), Snippet::unary("return item.sum() > 700;"))
    };

    gpu.scan(blend, &input, &mut output).unwrap();
    let expected = running(&colours, Rgb([0; 3]), |Rgb(a), Rgb(b)| {
        Rgb([a[0].wrapping_add(b[0]), a[1] ^ b[1], a[2].wrapping_add(b[2])])
    });
    assert!(gpu.download(&output).unwrap().into_iter().eq(expected));

    let is_bright = |colour: &Rgb| colour.0.map(u32::from).iter().sum::<u32>() > 700;
    let mut filter = Plan::new(&gpu, Config::filter(bright.clone()), LEN).unwrap();
    let count = filter.run(&input, &mut output).unwrap();
    let kept = gpu.download(&output.up_to(&count)).unwrap();
    assert!(kept.into_iter().eq(colours.iter().copied().filter(is_bright)));

    let first = colours.iter().position(is_bright).unwrap();
    let mut find = Plan::new(&gpu, Config::find(bright), LEN).unwrap();
    assert_eq!(find.run(&input).unwrap().get().unwrap(), Some((first, colours[first])));
}
