//! The glue kernels move vectors and words whatever the items are, so these tests vary the sizes
//! and byte alignments that decide how.

use parprim::cuda::Buffer;
use parprim::prelude::*;
use parprim::{Count, Cuda, Error, Item, ViewMut, gold};

use crate::support::{gpu, noise};

/// Runs `write` on `len` items that start `shift` bytes into a buffer of noise, and checks that the
/// only change is the one that `expected` makes.
fn check<const N: usize>(
    gpu: &Cuda,
    (shift, len): (usize, usize),
    write: impl FnOnce(&mut ViewMut<Cuda, [u8; N]>),
    expected: impl FnOnce(&mut [[u8; N]]),
) {
    let mut bytes = noise::<u8>(9, shift + len * N + 40);
    let mut buffer = gpu.upload(&bytes).unwrap();
    write(&mut items(&mut buffer, shift, len));
    expected(bytemuck::cast_slice_mut(&mut bytes[shift..shift + len * N]));
    assert!(gpu.download(&buffer).unwrap() == bytes, "{len} items of {N} bytes at {shift}");
}

fn items<T: Item>(bytes: &mut Buffer<u8>, shift: usize, len: usize) -> ViewMut<'_, Cuda, T> {
    let bytes = bytes.slice_mut(shift..shift + len * size_of::<T>());
    assert!(shift.is_multiple_of(align_of::<T>()));
    // SAFETY: the items are aligned, and lie within the buffer that they borrow.
    unsafe { ViewMut::from_raw(bytes.address(), len) }
}

fn check_moves<const N: usize>(gpu: &Cuda) {
    let cases = [(0, 0, 1), (0, 16, 1500), (8, 0, 333), (4, 12, 9001), (2, 0, 5), (131, 6, 2049)];
    for (shift, input_shift, len) in cases {
        let bytes = noise::<u8>(1, input_shift + len * N);
        let host: &[[u8; N]] = bytemuck::cast_slice(&bytes[input_shift..]);
        let mut buffer = gpu.upload(&bytes).unwrap();
        let input = items(&mut buffer, input_shift, len);
        let rotated = |i: usize| (i + len / 3) % len;
        let narrow = gpu.upload(&Vec::from_iter((0..len).map(|i| rotated(i) as u32))).unwrap();
        let wide = gpu.upload(&Vec::from_iter((0..len).map(|i| rotated(i) as u64))).unwrap();

        let place = (shift, len);
        check(gpu, place, |to| gpu.fill(host[0], to).unwrap(), |to| to.fill(host[0]));
        check(gpu, place, |to| gpu.copy(&input, to).unwrap(), |to| to.copy_from_slice(host));
        check(
            gpu,
            place,
            |to| gpu.gather(&input, &narrow, to).unwrap(),
            |to| {
                (0..len).for_each(|i| to[i] = host[rotated(i)]);
            },
        );
        check(
            gpu,
            place,
            |to| gpu.scatter(&input, &wide, to).unwrap(),
            |to| {
                (0..len).for_each(|i| to[rotated(i)] = host[i]);
            },
        );
    }
}

#[test]
fn items_of_any_size_move_between_any_alignments() {
    let (_turn, gpu) = gpu();
    check_moves::<1>(&gpu);
    check_moves::<3>(&gpu);
    check_moves::<4>(&gpu);
    check_moves::<24>(&gpu);
    check_moves::<256>(&gpu);
    check_moves::<528>(&gpu);
}

#[test]
fn counts_limit_runs_that_have_more_tiles_than_blocks() {
    const LEN: usize = 10_000_000;
    const COUNT: usize = 9_500_001;
    let (_turn, gpu) = gpu();
    let slot = gpu.upload(&[COUNT as u64]).unwrap();
    let count = Count::new(&gpu, &slot).unwrap();
    let [mut indices, mut copied, mut gathered] = [(); 3].map(|()| gpu.zeros::<u64>(LEN).unwrap());
    gpu.fill(u64::MAX, &mut indices).unwrap();
    gpu.iota(1, &mut indices.up_to_mut(&count)).unwrap();
    gpu.copy(&indices.up_to(&count), &mut copied).unwrap();
    gpu.gather(&copied, &indices.up_to(&count), &mut gathered).unwrap();
    let expected = (2..).take(COUNT - 1).chain(std::iter::repeat(0)).take(LEN);
    assert!(gpu.download(&gathered).unwrap().into_iter().eq(expected));
}

#[test]
fn bad_indices_are_skipped_and_reported() {
    let (_turn, gpu) = gpu();
    let (input, mut output) = (gpu.upload(&[5u8, 6, 7]).unwrap(), gpu.zeros(3).unwrap());
    let indices = gpu.upload(&[3u64, 0, 1 << 32]).unwrap();
    gpu.gather(&input, &indices, &mut output).unwrap();
    assert_eq!(gpu.wait(), Err(Error::BadIndex));
    gpu.scatter(&input, &indices, &mut output).unwrap();
    assert_eq!(gpu.wait(), Err(Error::BadIndex));
    assert_eq!(gpu.download(&output).unwrap(), [6, 5, 0]);
}

#[test]
fn random_numbers_carry_into_the_high_counter_at_any_alignment() {
    const SEED: u64 = 0x0123_4567_89ab_cdef;
    const COUNTER: u128 = u64::MAX as u128 - 5;
    fn check_type<T: parprim::Element>(gpu: &Cuda, expected: Vec<T>) {
        let mut output = gpu.zeros::<T>(expected.len() + 1).unwrap();
        gpu.random(SEED, COUNTER, &mut output.slice_mut(1..)).unwrap();
        assert!(gpu.download(&output.slice(1..)).unwrap() == expected);
    }
    let (_turn, gpu) = gpu();
    check_type::<u8>(&gpu, gold::random(SEED, COUNTER, 9001));
    check_type::<f32>(&gpu, gold::random(SEED, COUNTER, 9001));
    check_type::<f64>(&gpu, gold::random(SEED, COUNTER, 9001));
}
