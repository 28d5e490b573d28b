// Puts a tile's items in bin order, and notes where each bin begins.
//
// The tile is written as it stands, at its own positions. So no tile needs to know of another, and
// it is the next level's reads that bring a bin's items together.
#pragma once
#include "sort/bins.cuh"
#include "sort/permute.cuh"
#include "sort/tile_order.cuh"

template <class B, bool STABLE> class TileSort {
    static constexpr u32 ITEMS = sizeof(B) == 4 && !STABLE ? KEY_TILE_ITEMS : LEAF_ITEMS;

    // Shared memory has the counters, which a stable sort's order replaces, then the keys with room
    // for padding, the splitters and the map of runs.
    static constexpr u32 KEYS_AT = 4 * (STABLE ? ITEMS * THREADS : MOST_BINS + WARP);
    static_assert((THREADS / WARP + 1) * MOST_BINS <= ITEMS * THREADS);

    const PartitionArgs& args;
    const Job& job;
    const Route& route;
    const Split& split = own_split();
    B* const staged = shared_at<B>(KEYS_AT);

    const Gather reader{args, job.source, true};
    B keys[ITEMS];
    EarlyValues<ITEMS> values;
    TileCounters<ITEMS, sizeof(B) == 8 ? 4 : 6> counters;

    DEVICE bool is_busy() const { return counters.is_busy(job.count); }

    // Counts each key in the counters from byte `at` on. Padding counts as `spare_bin`.
    DEVICE void count_keys(u32 at, u32 spare_bin) {
        const Binner<B, STABLE> binner(args);
        if (!is_busy()) return;
        counters.add(
            job.count, spare_bin,
            [&](u32 first, auto& bins) { binner.find_bins(keys + first, bins); },
            [&](u32 bin) { return at + (STABLE ? StableRank::bin_offset(bin) : 4 * bin); });
    }

    // Writes `key_in(slot)` for every slot. Each of a warp's stores starts a sector.
    template <class KeyIn> DEVICE void write_keys(KeyIn key_in) const {
        const u32 slot = (thread_id() - u32(route.target) % WARP) % THREADS;
        const i32 left = job.count - slot;
        with_keys<B>(args.items, route.to, [&]<class K>(K* all) {
            K* const target = all + route.target + slot;
            unrolled<ITEMS>([&](u32 i) {
                store_if(i32(i * THREADS) < left, target + i * THREADS,
                         K(key_in(slot + i * THREADS)));
            });
        });
    }

    // A bin's start in the bucket is the sum of its starts in the tiles.
    DEVICE void note_start(u32 bin, u32 slot) const {
        const Tables tables(args, split);
        if (slot) atomicAdd(tables.starts + bin, slot);
        if (job.task == COUNT) return;
        const u32 tile = u32((job.target - split.bucket.target) / TILE_STEP) /
                         (args.lists.tile_items / TILE_STEP);
        u16* const entry = reinterpret_cast<u16*>(args.arena + tables.column(bin)) + tile;
        *entry = slot;
        if (bin + 1 == split.map.bins) entry[u64(tables.width) * WORD_TILES] = job.count;
    }

    // Keys alone need no order within a bin, so each takes whichever slot is next. Padding counts
    // as a bin of its own for each lane, past the tile's end.
    DEVICE void group_keys() {
        u32* const slots = shared_at<u32>(0);
        slots[thread_id()] = 0;
        __syncthreads();
        count_keys(0, MOST_BINS + own_lane());
        __syncthreads();
        const u32 bin = thread_id(), count = job.count, run = slots[bin];
        const BlockSum<u32> sum(run);
        __syncthreads();
        const u32 start = slots[bin] = sum.before();
        if (bin < WARP) slots[MOST_BINS + bin] = count;
        __syncthreads();
        if (job.task == GROUP && is_busy())
            counters.place([&](u32 i, u32 slot) { staged[slot] = keys[i]; });
        if (bin < split.map.bins) note_start(bin, start);
        if (job.task == COUNT) return;
        __syncthreads();
        write_keys([&](u32 slot) { return staged[slot]; });
    }

    // The keys are staged as they are. Padding counts as the last bin, and so stays last.
    DEVICE void group_stably() {
        const WarpShare<ITEMS> share(0);
        StableRank(0, MOST_BINS).clear();
        unrolled<ITEMS>([&](u32 i) { staged[share.position(i)] = keys[i]; });
        __syncthreads();
        const StableRank rank(0, split.map.bins);
        count_keys(rank.first_counter(), split.map.bins - 1);
        values.request(args.items, route, reader, job.count);
        rank.add_up([&](u32 bin, u32 slot, u32) { note_start(bin, slot); });
        counters.write_order(rank, job.count);
        write_in_order<ITEMS>(0, [&](auto entry_in) {
            write_keys([&](u32 slot) { return staged[entry_in(slot) & 0xffff]; });
        });
    }

public:
    DEVICE TileSort(const PartitionArgs& args, const Job& job, const Route& route)
        : args(args), job(job), route(route) {}

    // Writes the keys, and returns how to move the values. Calls `meanwhile` while the keys are on
    // their way.
    template <class Meanwhile> DEVICE Permutation run(Meanwhile meanwhile) {
        reader.read_keys(args.items, route, job.count, keys);
        fetch_split(args, job.split);
        meanwhile();
        if constexpr (STABLE)
            group_stably();
        else
            group_keys();
        return values.stage(Permutation::of_all(job.count, 4, KEYS_AT));
    }
};
