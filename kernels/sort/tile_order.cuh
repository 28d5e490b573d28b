// Counts a tile's items by bin, and finds their order.
#pragma once
#include "sort/lists.cuh"
#include "sort/stable_rank.cuh"

// The counter of each of a thread's `ITEMS` items. It works on `BATCH` of them at a time.
template <u32 ITEMS, u32 BATCH> class TileCounters {
    Halves<ITEMS> at; // bytes of shared memory

public:
    DEVICE static bool is_busy(u32 count) { return own_warp() * WARP * ITEMS < count; }

    // Counts the items of a busy warp at `counter_at(bin)`, where `find_bins(first, bins)` gives
    // the bins of a batch. Padding counts as `spare_bin`.
    template <class FindBins, class CounterAt>
    DEVICE void add(u32 count, u32 spare_bin, FindBins find_bins, CounterAt counter_at) {
        const WarpShare<ITEMS> share(count);
        const bool padded = share.warp_has_padding();
        in_batches<ITEMS, BATCH>([&]<u32 N>(u32 first, u32(&bins)[N]) {
            find_bins(first, bins);
            if (padded)
                unrolled<N>(
                    [&](u32 i) { bins[i] = fresh(share.has(first + i) ? bins[i] : spare_bin); });
            unrolled<N>([&](u32 i) {
                const u32 own = counter_at(bins[i]);
                atomicAdd(shared_at<u32>(own), 1);
                at.set(first + i, own);
            });
        });
    }

    // Calls `place(i, slot)` for each item of a busy warp, with the next slot of its counter.
    template <class Place> DEVICE void place(Place place) {
        at.refresh();
        const bool lopsided = is_lopsided(at[0]);
        in_batches<ITEMS, BATCH>([&]<u32 N>(u32 first, u32(&slots)[N]) {
            take_slots(slots, lopsided, [&](u32 i) { return at[first + i]; });
            unrolled<N>([&](u32 i) { place(first + i, slots[i]); });
        });
    }

    // Once the counters are added up, replaces them with `entry_of(i)` in each item's slot.
    template <class EntryOf>
    DEVICE void write_entries(const u16& count, u32 padding, EntryOf entry_of) {
        Halves<ITEMS> slots;
        if (is_busy(count)) place([&](u32 i, u32 slot) { slots.set(i, slot); });
        __syncthreads();
        u32* const entries = shared_at<u32>(0);
        const WarpShare<ITEMS> share(0);
        slots.refresh(), at.refresh();
        if (is_busy(count))
            unrolled<ITEMS>([&](u32 i) { entries[slots[i]] = entry_of(i, share); });
        else
            unrolled<ITEMS>([&](u32 i) { entries[share.position(i)] = padding; });
        __syncthreads();
    }

    // Each entry has the item's `StableRank::bin_offset` above its position, so that they ascend.
    DEVICE void write_order(const StableRank& rank, const u16& count) {
        write_entries(count, ~0u << 16, [&](u32 i, const WarpShare<ITEMS>& share) {
            return (at[i] << 16) + (share.first - (rank.first_counter() << 16)) + i * WARP;
        });
    }
};

// Calls `write(entry_in)`, which must ask for the entry of every slot that has an item. But for
// their `ignored` top bits, those should ascend. If not (see `sweep`), it is called again once they
// do.
template <u32 ITEMS, class Write> DEVICE void write_in_order(u32 ignored, Write write) {
    u32* const entries = shared_at<u32>(0);
    const auto descends_to = [&](u32 slot) {
        return entries[slot - 1] << ignored > entries[slot] << ignored;
    };
    for (;;) {
        bool descends = false;
        write([&](u32 slot) {
            descends |= slot > 0 && descends_to(slot);
            return entries[slot];
        });
        if (!__syncthreads_or(descends)) return;
        sweep(ITEMS * blockDim.x, [&](u32 i) {
            if (descends_to(i + 1)) swap(entries[i], entries[i + 1]);
        });
    }
}
