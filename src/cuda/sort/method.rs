//! Which method sorts what.

use super::recipe::{Recipe, block_capacity};
use super::{digits, ranking};
use crate::cuda::abi::sort::{MOST_PASSES, Spans, TINY_ITEMS};

/// The launches of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Nothing,
    /// A thread for each row.
    TinyRows,
    /// A block for each row.
    ShortRows,
    /// A block for each segment, and a partition of those that are too long.
    FewSegments,
    /// A launch for each size of segment.
    Segments,
    // The rest are for one sequence.
    Rank,
    Deal,
    Digits,
    /// A partition, unless its sample finds the keys uneven.
    PartitionOrDigits,
    Partition,
}

/// Ranking in place takes a second launch, and one block sorts this many sooner than that.
pub const MOST_UNRANKED_IN_PLACE: usize = 2048;

impl Method {
    /// `scratch_items` is how many items the scratch has room for.
    pub fn choose(recipe: &Recipe, spans: &Spans, in_place: bool, scratch_items: usize) -> Self {
        let length = spans.row_length as usize;
        let whole = !recipe.segmented && spans.row_length == spans.len.most;
        let has_room = length <= scratch_items && spans.keep == 0;
        let ranks = !in_place || has_room && length > MOST_UNRANKED_IN_PLACE;
        let segments =
            if recipe.has_few_segments(spans) { Self::FewSegments } else { Self::Segments };
        // The other methods of top-k take several launches, which only wide keys repay sooner.
        let keeps_narrow = spans.keep > 0 && recipe.key_bytes < 8;
        let most_ranked =
            if keeps_narrow { ranking::capacity(recipe) } else { recipe.most_ranked() };
        match length {
            _ if spans.offsets != 0 => segments,
            _ if length == 0 || spans.segments == 0 => Self::Nothing,
            _ if length <= TINY_ITEMS as usize => Self::TinyRows,
            _ if whole && ranks && length <= most_ranked => Self::Rank,
            _ if whole && has_room && length > most_ranked => recipe.unranked(length),
            _ if length <= block_capacity(recipe.limits.path) => Self::ShortRows,
            _ => segments,
        }
    }
}

/// The longest sequence for each method: where the next overtakes it.
impl Recipe {
    pub fn most_ranked(&self) -> usize {
        let most: usize = match digits::passes(self) {
            1 if self.key_bytes < 8 => 18_000,
            _ if self.key_bytes == 8 => 16_000,
            2 => 28_000,
            _ => 24_000,
        };
        most.min(ranking::capacity(self)).max(MOST_UNRANKED_IN_PLACE)
    }

    /// Every block reads all of a dealt sequence, so the time grows with the length.
    pub fn most_dealt(&self) -> usize {
        let most = match (digits::passes(self), self.key_bytes, self.stable) {
            (..=2, _, _) => 0,
            (3, ..8, _) => 90_000,
            (_, 8, false) => 48_000,
            (_, 8, true) => 80_000,
            _ => 150_000,
        };
        self.by_path(most, most * 2 / 5).max(self.most_ranked())
    }

    /// A partition makes two trips or three, but its time depends on the keys, and its fixed costs
    /// are high. Keys alone of one byte it only has to count, so it takes those early.
    pub fn most_by_digits(&self) -> usize {
        let round = digits::round_items(self);
        let most = match (digits::passes(self), self.stable) {
            (..=2, true) => usize::MAX,
            (2 | 3, _) => 5 * round,
            (1, false) => round,
            (MOST_PASSES, _) => round * 3 / 2,
            _ => 0,
        };
        most.max(self.most_dealt())
    }

    /// Even keys are partitioned sooner than four passes take. The bits of floats are seldom even.
    pub fn most_unpartitioned(&self) -> usize {
        let most = match (digits::passes(self), self.float_keys) {
            (MOST_PASSES, false) => digits::round_items(self) * 3 / 10,
            (MOST_PASSES, true) => digits::round_items(self),
            _ => usize::MAX,
        };
        most.clamp(self.most_dealt(), self.most_by_digits())
    }

    /// A few turns of every block take less time than more launches would.
    fn has_few_segments(&self, spans: &Spans) -> bool {
        let segments = spans.segments as usize;
        let blocks = self.few_segments_launch(spans.len.most as usize, segments).blocks as usize;
        (1..=3 * blocks).contains(&segments)
    }

    fn unranked(&self, length: usize) -> Method {
        match length {
            _ if length <= self.most_dealt() => Method::Deal,
            _ if length <= self.most_unpartitioned() => Method::Digits,
            _ if length <= self.most_by_digits() => Method::PartitionOrDigits,
            _ => Method::Partition,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Method::*;
    use super::*;
    use crate::Rows;
    use crate::cuda::abi::common::Length;
    use crate::cuda::sort::recipe::tests::{lengths, recipes};
    use crate::cuda::sort::request::rows;

    #[test]
    fn a_whole_sequence_moves_through_the_methods_as_it_grows() {
        let whole = |len: usize| rows(Length { most: len as u64, count: 0 }, Rows::packed(len));
        for recipe in recipes().filter(|recipe| !recipe.segmented) {
            for in_place in [false, true] {
                let choose = |len| Method::choose(&recipe, &whole(len), in_place, len);
                let mut methods: Vec<_> = lengths().map(choose).collect();
                methods.dedup();
                let mut in_order =
                    [TinyRows, ShortRows, Rank, Deal, Digits, PartitionOrDigits, Partition]
                        .into_iter();
                assert!(
                    methods.iter().all(|used| in_order.any(|next| next == *used)),
                    "{recipe:?}"
                );
                assert_eq!(methods.contains(&ShortRows), in_place, "{recipe:?}");
                let short_and_stable = recipe.stable && recipe.key_bits <= 16;
                assert_eq!(methods.contains(&Partition), !short_and_stable, "{recipe:?}");
            }
        }
    }
}
