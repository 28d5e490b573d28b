//! Maps ranks, in order, to buckets that a sample says will be about equally full.

use std::hash::{BuildHasher, RandomState};

use super::bounds::Bounds;
use super::columns::Record;
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

pub const MOST_BUCKETS: usize = 2048;
const SAMPLES_PER_BUCKET: usize = 16;
const CELLS: usize = 1 << 12;

/// The ranks of enough keys for `buckets`.
///
/// No input can be built to fool it, since its places are random. They change only the time taken.
pub fn sample<W: Word>(order: Order<W>, keys: &[W], buckets: usize) -> Vec<W> {
    let (count, mut state) = ((buckets - 2) * SAMPLES_PER_BUCKET, RandomState::new().hash_one(()));
    let stride = keys.len() / count;
    let pick = |index: usize| {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        order.rank(keys[index * stride + ((u128::from(state) * stride as u128) >> 64) as usize])
    };
    (0..count).map(pick).collect()
}

/// The first and last buckets take what is outside `bounds`, which leave out the ends of the sample.
/// So outliers cost no precision, and a key that nearly all items have gets a bucket to itself.
pub struct Buckets<W> {
    pub count: usize,
    bounds: Bounds<W>,
    spread: Spread,
}

enum Spread {
    /// Equal slices of the range, of which the whole range of positions would have this many.
    Even(u32),
    /// For each cell of positions, the samples before it, above 16 bits of those within it. Buckets follow the line
    /// through these, so they split crowded cells and span empty ones.
    Sampled(Box<[u32; CELLS]>),
}

#[inline(always)]
fn even(scale: u32, position: u32) -> u32 {
    (position >> 12).wrapping_mul(scale) >> 20
}

#[inline(always)]
fn cell(position: u32) -> u32 {
    position >> 20
}

#[inline(always)]
fn sampled(cell: u32, position: u32) -> u32 {
    let (before, within) = (cell >> 16, cell & 0xFFFF);
    (before + ((within * (position >> 4 & 0xFFFF)) >> 16)) / SAMPLES_PER_BUCKET as u32
}

impl<W: Word> Buckets<W> {
    /// Unless all keys are equal, no bucket gets all of them.
    pub fn new(order: Order<W>, mut sample: Vec<W>) -> Self {
        let (len, inner) = (sample.len(), sample.len() / SAMPLES_PER_BUCKET);
        let low = *sample.select_nth_unstable(SAMPLES_PER_BUCKET).1;
        let high = *sample.select_nth_unstable(len - 1 - SAMPLES_PER_BUCKET).1;
        let bounds = Bounds::new(low, high);
        let positions = sample.iter().map(|&rank| bounds.position(rank.clamp(low, high)));

        let scale = ((inner as u32) << 20) / ((bounds.position(high) >> 12) + 1);
        let mut loads = vec![0; inner];
        positions.clone().for_each(|position| loads[even(scale, position) as usize] += 1);
        // The ends also count the samples beyond them. Chance alone seldom crowds the others this much.
        let crowded =
            loads.iter().filter(|&&load| load > 5 * SAMPLES_PER_BUCKET / 2).sum::<usize>();
        let spread = if crowded <= 8 * SAMPLES_PER_BUCKET || bounds.bits(order) <= inner.ilog2() {
            Spread::Even(scale)
        } else {
            let (mut cells, mut before) = (Box::new([0; CELLS]), 0);
            positions.for_each(|position| cells[cell(position) as usize] += 1);
            for cell in cells.iter_mut() {
                (*cell, before) = (before << 16 | *cell, before + *cell);
            }
            Spread::Sampled(cells)
        };
        Self { count: inner + 2, bounds, spread }
    }

    /// Bounds on the ranks in `bucket`, unless it is the first or last.
    pub fn bounds_of(&self, bucket: usize) -> Option<Bounds<W>> {
        let inner = |position: u32| match &self.spread {
            Spread::Even(scale) => even(*scale, position),
            Spread::Sampled(cells) => sampled(cells[cell(position) as usize], position),
        };
        // The last position that is in a bucket before this one, or else zero.
        let before = |bucket: usize| {
            let raise = |found: u32, bit: u32| {
                if 1 + (inner(found | 1 << bit) as usize) < bucket {
                    found | 1 << bit
                } else {
                    found
                }
            };
            u64::from((0..32).rev().fold(0, raise))
        };
        (1..self.count - 1)
            .contains(&bucket)
            .then(|| self.bounds.narrow(before(bucket), before(bucket + 1) + 1))
    }

    /// Sets the bucket of each record. `cells` is scratch, and as long.
    pub fn classify<V: Item>(
        &self,
        order: Order<W>,
        records: &[Record<W, V>],
        cells: &mut [u32],
        digits: &mut [u16],
    ) {
        match self.spread {
            Spread::Even(scale) => {
                vectorized!(_ => self.by(order, records, cells, digits, |_, at| even(scale, at)))
            }
            Spread::Sampled(ref table) => {
                vectorized!(_ => self.by(order, records, cells, digits, |_, at| cell(at)));
                // Plain loads are quicker than a vector gather.
                for (cell, &digit) in cells.iter_mut().zip(&*digits) {
                    *cell = table[usize::from(digit).wrapping_sub(1) % CELLS];
                }
                vectorized!(_ => self.by(order, records, cells, digits, sampled));
            }
        }
    }

    #[inline(always)]
    fn by<V: Item>(
        &self,
        order: Order<W>,
        records: &[Record<W, V>],
        cells: &[u32],
        digits: &mut [u16],
        inner: impl Fn(u32, u32) -> u32,
    ) {
        let (bounds, last) = (self.bounds, self.count as u32 - 1);
        for ((digit, record), &cell) in digits.iter_mut().zip(records).zip(cells) {
            let rank = record.code & order.compared;
            let within = 1 + inner(cell, bounds.position(rank));
            let or_above = if rank > bounds.high { last } else { within };
            *digit = if rank < bounds.low { 0 } else { or_above as u16 };
        }
    }
}
