//! Each row makes one kind of hard case. Every case also has poisoned outputs and canaries.

mod data;
mod kernels;
mod lengths;
mod misuse;
mod plans;
mod sorting;

pub use data::{flags, properties, segments, shifted, skewed_segments};
pub use kernels::*;
pub use lengths::{counts, edges, every_kind, long};
pub use misuse::{bad_arguments, junk};
pub use plans::{reuse, scratch};
pub use sorting::*;

use std::collections::BTreeMap;

use crate::harness::{Case, Effort, Kind, Scratch, Target, Tester};

/// More items than a GPU's blocks hold at once, and that `gold` still sorts quickly.
const LONG_SORT: usize = 2_850_000;

/// `usual`, or for the first turn of a sort on a GPU, a length that reaches its method for large inputs.
pub fn longest<B: Target>(kind: &Kind<B>, turn: usize, usual: usize) -> usize {
    let large = B::QUEUED && kind.scratch == Scratch::OneCopy && turn == 0;
    Effort::get().shorten(if large { LONG_SORT } else { usual })
}

/// The effort's share of `all`, in random order. Above 100% it repeats them.
pub fn share<B: Target, T: Clone>(
    tester: &mut Tester<B>,
    all: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut all = Vec::from_iter(all);
    tester.rng.shuffle(&mut all);
    all.iter().cycle().take(Effort::get().scale(all.len())).cloned().collect()
}

/// The effort's share of `usual` kinds, with none twice before all have had a turn.
pub fn some<'a, B: Target>(
    tester: &mut Tester<B>,
    kinds: &'a [Kind<B>],
    usual: usize,
) -> Vec<&'a Kind<B>> {
    let mut all = Vec::from_iter(kinds);
    tester.rng.shuffle(&mut all);
    all.into_iter().cycle().take(Effort::get().scale(usual)).collect()
}

/// The kinds, grouped by the size of their items: the sizes of tiles follow from that.
fn by_width<B: Target>(kinds: &[Kind<B>]) -> Vec<Vec<&Kind<B>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    kinds.iter().for_each(|kind| groups.entry(kind.item_bytes).or_default().push(kind));
    groups.into_values().collect()
}

fn key_bytes<B: Target>(kind: &Kind<B>) -> usize {
    let script = (kind.script)(&Case { in_place: false, ..Case::new(0, 1) });
    script.buffers[script.position("keys").unwrap()].item.size()
}

fn around(len: usize) -> [usize; 3] {
    [len - 1, len, len + 1]
}

/// Every pair of one from each list.
fn cross<A: Copy, C: Copy>(left: &[A], right: &[C]) -> Vec<(A, C)> {
    left.iter().flat_map(|&left| right.iter().map(move |&right| (left, right))).collect()
}
