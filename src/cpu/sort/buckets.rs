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

/// The ranks of enough keys for `buckets`, in the order that they have.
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
    /// For each cell of positions, the samples before it and within it. Buckets follow the line
    /// through these, so they split crowded cells and span empty ones.
    Sampled(Box<[[u16; 2]; CELLS]>),
}

#[inline(always)]
fn even(scale: u32, position: u32) -> u32 {
    ((position >> 12) * scale) >> 20
}

#[inline(always)]
fn sampled(cells: &[[u16; 2]; CELLS], position: u32) -> u32 {
    let [before, within] = cells[(position >> 20) as usize].map(u32::from);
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
            let (mut cells, mut before) = (Box::new([[0; 2]; CELLS]), 0);
            positions.for_each(|position| cells[(position >> 20) as usize][1] += 1);
            for cell in cells.iter_mut() {
                (cell[0], before) = (before, before + cell[1]);
            }
            Spread::Sampled(cells)
        };
        Self { count: inner + 2, bounds, spread }
    }

    /// Sets the bucket of each record.
    pub fn classify<V: Item>(&self, order: Order<W>, records: &[Record<W, V>], digits: &mut [u16]) {
        vectorized!(_ => match self.spread {
            Spread::Even(scale) => self.by(order, records, digits, |at| even(scale, at)),
            Spread::Sampled(ref cells) => self.by(order, records, digits, |at| sampled(cells, at)),
        });
    }

    #[inline(always)]
    fn by<V: Item>(
        &self,
        order: Order<W>,
        records: &[Record<W, V>],
        digits: &mut [u16],
        inner: impl Fn(u32) -> u32,
    ) {
        let (bounds, last) = (self.bounds, self.count as u16 - 1);
        for (digit, record) in digits.iter_mut().zip(records) {
            let rank = record.code & order.compared;
            let within = 1 + inner(bounds.position(rank.max(bounds.low).min(bounds.high))) as u16;
            let or_above = if rank > bounds.high { last } else { within };
            *digit = if rank < bounds.low { 0 } else { or_above };
        }
    }
}
