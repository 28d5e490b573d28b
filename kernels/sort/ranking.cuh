// The kernel for short sequences, where waiting for another block would cost more than the work.
//
// Each block sorts its own few items, and then reads every other key and finds where it falls among
// them. That tells how many items precede each of its own, whatever the keys.
#pragma once
#include "sort/columns.cuh"

template <class B> class Ranking {
    static constexpr u32 STRIP_ROWS = 8, STRIP = STRIP_ROWS * WARP;
    static constexpr u32 SLOTS = 1 << MOST_RANK_DEPTH;
    static constexpr B PADDING = ~B(0);

    // One unused slot after each row of banks keeps a search's steps free of conflicts.
    DEVICE static constexpr u32 spaced(u32 slot) { return slot + slot / (128 / sizeof(B)); }

    struct Shared {
        B keys[SLOTS];
        B sorted[spaced(SLOTS)];
        B gaps[spaced(SLOTS)]; // the other blocks' items that come just before each of `sorted`
        u8 origins[SLOTS];
    };

    DEVICE static Shared& shared() {
        __shared__ Shared shared;
        return shared;
    }

    const RankArgs& args;
    const Items& items = args.items;
    const u32 len = resolve(args.len), first = blockIdx.x * args.share;
    const u32 count = min(args.share, len - first), strips = div_ceil(len, STRIP);

    // Each block starts somewhere else, or all would queue for the same lines of L2.
    DEVICE u32 own_position_in(u32 strip) const {
        strip += first / STRIP;
        return (strip < strips ? strip : strip - strips) * STRIP + lane_id();
    }

    DEVICE void load_strip(u32 strip, B (&keys)[STRIP_ROWS]) const {
        const u32 position = own_position_in(strip);
        const i32 left = strip < strips ? len - position : 0;
        with_keys<B>(items, INPUT, [&](const auto* all) {
            unrolled<STRIP_ROWS>(
                [&](u32 i) { keys[i] = load_if(i32(i * WARP) < left, all + position + i * WARP); });
        });
    }

    // A team of lanes counts the items that precede each. Calls `meanwhile` while the keys are on
    // their way.
    template <class Meanwhile> DEVICE void sort_own(Meanwhile meanwhile) const {
        const u32 slots = 1 << args.depth, team = RANK_THREADS >> args.depth;
        const u32 item = threadIdx.x * slots / RANK_THREADS, member = threadIdx.x & (team - 1);
        B own = key_at<B>(items, INPUT, first + min(item, count - 1));
        meanwhile();
        own = item < count ? to_ordered<true>(items.order, own) : PADDING;
        if (member == 0) shared().keys[item] = own;
        __syncthreads();
        u32 slot = 0;
#pragma unroll 4
        for (u32 other = member; other < slots; other += team)
            slot += precedes(shared().keys[other], other, own, item);
        for (u32 distance = 1; distance < team; distance *= 2)
            slot += __shfl_xor_sync(ALL_LANES, slot, distance);
        if (member == 0) {
            shared().sorted[spaced(slot)] = own, shared().gaps[spaced(slot)] = 0;
            shared().origins[slot] = item;
        }
        __syncthreads();
    }

    // An item goes after those of this block that have a lesser key, or the same key and an earlier
    // position. The block's own items and the padding go after them all.
    DEVICE void count_in_gaps(u32 strip, const B (&keys)[STRIP_ROWS]) const {
        const u32 position = own_position_in(strip);
        B bounds[STRIP_ROWS];
        u32 at[STRIP_ROWS] = {}; // in bytes
        to_ordered<true>(items.order, keys, bounds);
        u32 leading = 0;
        unrolled<STRIP_ROWS>([&](u32 i) {
            const u32 own = position + i * WARP;
            if (own < first && bounds[i] == 0) leading++;
            const bool skipped = own - first < count || own >= len;
            bounds[i] = skipped ? PADDING : bounds[i] - (own < first);
        });
        const auto slot_at = [](B* array, u32 byte) {
            return reinterpret_cast<B*>(reinterpret_cast<u8*>(array) + byte);
        };
        unrolled<MOST_RANK_DEPTH>([&](u32 level) {
            const u32 step = SLOTS / 2 >> level;
            if (step >= WARP && step >> args.depth) return;
            unrolled<STRIP_ROWS>([&](u32 i) {
                if (*slot_at(shared().sorted + spaced(step - 1), at[i]) <= bounds[i])
                    at[i] += spaced(step) * sizeof(B);
            });
        });
        unrolled<STRIP_ROWS>(
            [&](u32 i) { atomicAdd(reinterpret_cast<u32*>(slot_at(shared().gaps, at[i])), 1); });
        // Nothing is less than a key of 0, so its bound wrapped around.
        if (leading) atomicAdd(reinterpret_cast<u32*>(shared().gaps), leading);
    }

    DEVICE void write_own() const {
        const u32 slot = threadIdx.x, gap = slot < count ? shared().gaps[spaced(slot)] : 0;
        const BlockSum<u32> earlier(gap);
        __syncthreads();
        if (warp_id() * WARP >= count) return;
        const u32 rank = slot + earlier.before() + gap;
        if (slot >= count || rank >= args.keep) return;
        const u32 origin = shared().origins[slot];
        for_each_column(items, {INPUT, args.place, first, 0, first}, true,
                        [&]<class W>(const Column<W>& column) {
                            column.write_if(true, rank, column.at(origin));
                        });
    }

public:
    DEVICE explicit Ranking(const RankArgs& args) : args(args) {}

    DEVICE void run() const {
        if (first >= len) return;
        B keys[STRIP_ROWS], next[STRIP_ROWS];
        sort_own([&] {
            load_strip(warp_id(), next);
            if (items.words && !items.indices && threadIdx.x < count)
                prefetch_line(static_cast<const u8*>(items.values[INPUT]) +
                              u64(first + threadIdx.x) * items.words * items.word_bytes);
        });
#pragma unroll 1
        for (u32 strip = warp_id(); strip < strips; strip += RANK_THREADS / WARP) {
            unrolled<STRIP_ROWS>([&](u32 i) { keys[i] = next[i]; });
            if (strip + RANK_THREADS / WARP < strips) load_strip(strip + RANK_THREADS / WARP, next);
            count_in_gaps(strip, keys);
        }
        __syncthreads();
        write_own();
    }
};

template <class B> DEVICE void rank_items(const RankArgs& args) {
    require_threads(RANK_THREADS);
    let_next_kernel_start();
    Ranking<B>(args).run();
}
