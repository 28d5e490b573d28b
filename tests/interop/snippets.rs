//! Compiling snippets, and mapping with them.

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable};
use parprim::cuda::{CppType, Snippet};
use parprim::prelude::*;
use parprim::{Count, Cuda, Error, Item};

use crate::support::{Affine, Rgb, both_paths, gpu, noise};

/// The log of a map that does not compile.
fn log_of<T: Item + CppType>(gpu: &Cuda, body: &str) -> String {
    // SAFETY: the snippet never runs.
    let snippet = unsafe { Snippet::<fn(T) -> T>::unary(body) };
    match Plan::new(gpu, Config::map(snippet), 1).err() {
        Some(Error::Compile { log }) => log,
        other => panic!("`{body}` gave {other:?}"),
    }
}

/// Checks a zip against `expected` on shifted slices, with the right side whole and as one item.
fn check_zip<T, V, U>(gpu: &Cuda, body: &str, expected: fn(T, V) -> U)
where
    T: Item + CppType,
    V: Item + CppType,
    U: Item + CppType + PartialEq + Debug,
{
    const MOST: usize = 20_011;
    // SAFETY: every body below only computes with its arguments.
    let mut zip = Plan::new(gpu, Config::zip(unsafe { Snippet::binary(body) }), MOST).unwrap();
    let (left, right) = (noise::<T>(1, MOST + 20), noise::<V>(2, MOST + 20));
    let (left_buffer, right_buffer) = (gpu.upload(&left).unwrap(), gpu.upload(&right).unwrap());
    let mut output = gpu.zeros(MOST + 20).unwrap();
    for (case, len) in
        [0, 1, 2, 17, 255, 1024, 1025, 4095, 4096, 8193, MOST].into_iter().enumerate()
    {
        for step in [0, 1] {
            let [a, b, c] = [3, 5, 7].map(|stride| (case + step) * stride % 17);
            let mut wanted = noise::<U>(3, MOST + 20);
            gpu.write(&wanted, &mut output).unwrap();
            let right_view = right_buffer.slice(b..b + if step == 0 { 1 } else { len });
            zip.run(&left_buffer.slice(a..a + len), &right_view, &mut output.slice_mut(c..c + len))
                .unwrap();
            (0..len).for_each(|i| wanted[c + i] = expected(left[a + i], right[b + i * step]));
            assert!(gpu.download(&output).unwrap() == wanted, "`{body}`, {len} items, step {step}");
        }
    }
}

#[test]
fn zips_mix_types_of_any_size_and_alignment() {
    let (_turn, gpu) = gpu();
    for gpu in both_paths(&gpu) {
        check_zip::<u8, u8, u8>(&gpu, "return left - right;", u8::wrapping_sub);
    }
    check_zip::<Rgb, i16, i64>(&gpu, "return i64(left.sum()) * right;", |left, right| {
        left.0.map(i64::from).iter().sum::<i64>() * i64::from(right)
    });
    check_zip::<Affine, u64, Rgb>(
        &gpu,
        "return {u8(left.scale), u8(left.shift), u8(right >> 56)};",
        |left, right| Rgb([left.scale as u8, left.shift as u8, (right >> 56) as u8]),
    );
}

#[test]
fn a_map_in_place_stops_at_a_count_and_rounds_as_rust_does() {
    let (_turn, gpu) = gpu();
    // SAFETY: the body only computes with its argument.
    let snippet = unsafe { Snippet::unary("return item * 1.1f + 0.3f;") };
    // More tiles than a run with a count has blocks.
    let mut expected: Vec<f32> = (0..20_000_000).map(|i| i as f32 / 7.0).collect();
    let mut items = gpu.upload(&expected).unwrap();
    let slot = gpu.upload(&[19_000_001]).unwrap();
    let count = Count::new(&gpu, &slot).unwrap();
    let mut map = Plan::new(&gpu, Config::map(snippet), items.len()).unwrap();
    map.run_in_place(&mut items.up_to_mut(&count)).unwrap();
    expected[..19_000_001].iter_mut().for_each(|item| *item = *item * 1.1 + 0.3);
    assert!(gpu.download(&items).unwrap() == expected);
}

#[test]
fn a_bad_snippet_gives_the_compilers_log() {
    let (_turn, gpu) = gpu();
    let log = log_of::<u32>(&gpu, "u32 twice = 2 * item;\nreturn thrice;");
    assert!(log.contains("snippet(2)") && log.contains("thrice"), "{log}");
    assert!(log_of::<u32>(&gpu, "item += 1;").contains("missing return"));
    assert!(log_of::<u32>(&gpu, "return item;\0").contains("NUL"));
}

#[test]
fn a_type_that_differs_from_its_definition_does_not_compile() {
    #[repr(transparent)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Bytes<const N: usize>([u8; N]);
    impl<const N: usize> CppType for Bytes<N> {
        const NAME: &str = "u32";
        const DEFINITION: &str = "";
    }

    let (_turn, gpu) = gpu();
    assert!(log_of::<Bytes<2>>(&gpu, "return item;").contains("the Rust type has 2 bytes"));
    assert!(log_of::<Bytes<4>>(&gpu, "return item;").contains("the Rust type is aligned to 1"));
}

#[test]
fn plans_on_every_thread_share_one_compilation() {
    let (_turn, gpu) = gpu();
    // Each compilation would have its own table, at an address of its own.
    let body = "static const u64 table[] = {3, 1, 4}; return u64(&table[item]);";
    let table_address = || {
        // SAFETY: the body only computes an address within the table, as its argument is zero.
        let snippet = unsafe { Snippet::<fn(u64) -> u64>::unary(body) };
        let mut item = gpu.zeros(1).unwrap();
        Plan::new(&gpu, Config::map(snippet), 1).unwrap().run_in_place(&mut item).unwrap();
        gpu.download(&item).unwrap()[0]
    };
    let addresses = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(table_address)).map(|thread| thread.join().unwrap())
    });
    assert_ne!(addresses[0], 0);
    assert_eq!(addresses, [table_address(); 4]);
}
