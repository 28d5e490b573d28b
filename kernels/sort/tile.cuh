// Puts a tile's items in bin order, and notes where each bin begins.
//
// The tile is written as it stands, at its own positions. So no tile needs to know of another, and
// it is the next level's reads that bring a bin's items together.
#pragma once
#include "sort/bins.cuh"
#include "sort/permute.cuh"

template <class B, bool STABLE> class TileSort {
    static constexpr u32 ITEMS = sizeof(B) == 4 && !STABLE ? KEY_TILE_ITEMS : LEAF_ITEMS;
    static constexpr u32 BATCH = sizeof(B) == 8 ? 4 : 6;
    using Share = WarpShare<ITEMS>;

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
    Halves<ITEMS> counters_at; // the byte of shared memory that counts each key's bin

    DEVICE bool is_busy() const { return own_warp() * WARP * ITEMS < job.count; }

    // Counts each key in the counters from byte `at` on. Padding counts as `spare_bin`.
    DEVICE void count_keys(u32 at, u32 spare_bin) {
        const Binner<B, STABLE> binner(args);
        if (!is_busy()) return;
        const Share share(job.count);
        const bool padded = share.warp_has_padding();
        in_batches<ITEMS, BATCH>([&]<u32 N>(u32 first, u32(&bins)[N]) {
            binner.find_bins(keys + first, bins);
            if (padded)
                unrolled<N>(
                    [&](u32 i) { bins[i] = fresh(share.has(first + i) ? bins[i] : spare_bin); });
            unrolled<N>([&](u32 i) {
                const u32 own = at + (STABLE ? StableRank::bin_offset(bins[i]) : 4 * bins[i]);
                atomicAdd(shared_at<u32>(own), 1);
                counters_at.set(first + i, own);
            });
        });
    }

    // Calls `place(i, slot)` for each key, with the next slot of its counter.
    template <class Place> DEVICE void place_keys(Place place) {
        counters_at.refresh();
        const bool lopsided = is_lopsided(counters_at[0]);
        in_batches<ITEMS, BATCH>([&]<u32 N>(u32 first, u32(&slots)[N]) {
            take_slots(slots, lopsided, [&](u32 i) { return counters_at[first + i]; });
            unrolled<N>([&](u32 i) { place(first + i, slots[i]); });
        });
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
        u32* const counters = shared_at<u32>(0);
        counters[thread_id()] = 0;
        __syncthreads();
        count_keys(0, MOST_BINS + own_lane());
        __syncthreads();
        const u32 bin = thread_id(), count = job.count, run = counters[bin];
        const BlockSum<u32> sum(run);
        __syncthreads();
        const u32 start = counters[bin] = sum.before();
        if (bin < WARP) counters[MOST_BINS + bin] = count;
        __syncthreads();
        if (job.task == GROUP && is_busy())
            place_keys([&](u32 i, u32 slot) { staged[slot] = keys[i]; });
        if (bin < split.map.bins) note_start(bin, start);
        if (job.task == COUNT) return;
        __syncthreads();
        write_keys([&](u32 slot) { return staged[slot]; });
    }

    // Stages the keys as they are, and writes their stable order. An entry is a bin above a
    // position, so that the entries ascend. Padding counts as the last bin, and so stays last.
    DEVICE void find_order(u32* order) {
        const Share share(0);
        StableRank(0, MOST_BINS).clear();
        unrolled<ITEMS>([&](u32 i) { staged[share.position(i)] = keys[i]; });
        __syncthreads();
        const StableRank rank(0, split.map.bins);
        count_keys(rank.first_counter(), split.map.bins - 1);
        values.request(args.items, route, reader, job.count);
        rank.add_up([&](u32 bin, u32 slot) { note_start(bin, slot); });
        Halves<ITEMS> slots;
        if (is_busy()) place_keys([&](u32 i, u32 slot) { slots.set(i, slot); });
        __syncthreads();
        const Share again(0);
        const u32 first = again.first - (rank.first_counter() << 16);
        slots.refresh(), counters_at.refresh();
        if (is_busy())
            unrolled<ITEMS>(
                [&](u32 i) { order[slots[i]] = (counters_at[i] << 16) + first + i * WARP; });
        else
            unrolled<ITEMS>([&](u32 i) { order[again.position(i)] = ~0u << 16; });
        __syncthreads();
    }

    DEVICE void group_stably() {
        u32* const order = shared_at<u32>(0);
        find_order(order);
        for (;;) {
            bool descends = false;
            write_keys([&](u32 slot) {
                descends |= slot > 0 && order[slot - 1] > order[slot];
                return staged[order[slot] & 0xffff];
            });
            if (!__syncthreads_or(descends)) return;
            sweep(ITEMS * THREADS, [&](u32 i) { put_in_order(order[i], order[i + 1]); });
        }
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
