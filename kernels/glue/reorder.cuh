// Gather and scatter. A thread moves words and not items, so that the lanes of a warp share a large
// item.
#pragma once
#include "glue/tile.cuh"

// Returns whether this thread met a bad index. Indices and items stream, which leaves L2 to the
// table.
template <class Word, class Index, bool SCATTER>
DEVICE bool move_words(const ReorderParams& p, u32 item_words, bool has_bytes) {
    constexpr u32 ROUNDS = REORDER_TILE_WORDS / GLUE_THREADS;
    bool bad = false;
    for_each_tile(resolve(p.len) * item_words, REORDER_TILE_WORDS, [&](u64 first, u32 count) {
        const u64 first_item = first / item_words;
        const u32 skipped = u32(first - first_item * item_words);
        Word* items = static_cast<Word*>(p.items) + first;
        Index indices[ROUNDS];
        u32 parts[ROUNDS];
        Word words[ROUNDS] = {};
        const u32 moved = has_bytes ? count : 0;
#pragma unroll
        for (u32 round = 0; round < ROUNDS; round++) {
            // Threads past the end repeat the last word's loads, which thus need no branches.
            const u32 i = min(round * GLUE_THREADS + threadIdx.x, count - 1);
            const u32 item = (skipped + i) / item_words;
            parts[round] = skipped + i - item * item_words;
            indices[round] = __ldcs(static_cast<const Index*>(p.indices) + first_item + item);
            if (SCATTER && has_bytes) words[round] = __ldcs(items + i);
        }
        const auto for_each_entry = [&](auto visit) {
#pragma unroll
            for (u32 round = 0, i = threadIdx.x; round < ROUNDS; round++, i += GLUE_THREADS) {
                bad |= indices[round] >= p.table_len;
                if (i >= moved || indices[round] >= p.table_len) continue;
                const u64 place = u64(indices[round]) * item_words + parts[round];
                visit(static_cast<Word*>(p.table)[place], words[round], items[i]);
            }
        };
        if (SCATTER) return for_each_entry([](Word& entry, Word& word, Word&) { entry = word; });
        // All the loads come before the stores, so that they overlap.
        for_each_entry([](Word& entry, Word& word, Word&) { word = entry; });
        for_each_entry([](Word&, Word& word, Word& item) { __stcs(&item, word); });
    });
    return bad;
}

template <class Word, class Index, bool SCATTER> DEVICE bool move_items(const ReorderParams& p) {
    // The usual case is compiled apart, with no divisions.
    if (p.item_words == 1) return move_words<Word, Index, SCATTER>(p, 1, true);
    // Items of no bytes have nothing to move, but their indices are still checked.
    return move_words<Word, Index, SCATTER>(p, max(p.item_words, 1), p.item_words > 0);
}

template <class Word, bool SCATTER> DEVICE void reorder(const ReorderParams& p) {
    const bool bad =
        p.wide_indices ? move_items<Word, u64, SCATTER>(p) : move_items<Word, u32, SCATTER>(p);
    if (__syncthreads_or(bad) && threadIdx.x == 0) report_fault(p.fault, FAULT_BAD_INDEX);
}
