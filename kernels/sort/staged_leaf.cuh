// A leaf in shared memory: what the steps of its sort share.
#pragma once
#include "sort/permute.cuh"

// Each key is staged as its distance from the least. For a stable sort, its position in the leaf
// goes in `origin_bits` more bits below that if they fit, and in `origins` if not.
template <class B, bool STABLE, u32 ITEMS> struct StagedLeaf {
    using Share = WarpShare<ITEMS>;
    static_assert(ITEMS % 2 == 1,
                  "threads read runs of ITEMS keys, and an even length has bank conflicts");

    // The items for each warp. The slack lets a warp's stretch begin at the start of a small bin.
    static constexpr u32 WARP_ITEMS = WARP * ITEMS - LEAF_SLACK;

    const u32 count;

    // Shared memory has the origins, then counters for padding to add to, a zero, the counters and
    // the keys. Where there are no origins yet, more counters may take their place.
    static constexpr u32 MOST_VECTORS =
        ITEMS == LEAF_ITEMS && sizeof(B) == 4 ? LEAF_VECTORS : FEWER_LEAF_VECTORS;
    static constexpr u32 ORIGIN_BYTES = STABLE ? 2 * ITEMS : 0;
    static constexpr u32 BYTES_BEFORE_KEYS =
        STABLE ? ORIGIN_BYTES + 16 * FEWER_LEAF_VECTORS : 16 * MOST_VECTORS;
    static_assert(BYTES_BEFORE_KEYS >= 16 * MOST_VECTORS);

    u16* const origins = shared_at<u16>(0);
    B* const staged = shared_at<B>(keys_at());
    u32 vectors; // of counters, for each thread

    u32 origin_bits = 0;
    u32 shift;
    u32 scale;

    DEVICE explicit StagedLeaf(u32 count)
        : count(count), vectors(ITEMS < LEAF_ITEMS && count <= 3 * blockDim.x ? 1 : MOST_VECTORS) {}

    DEVICE static u32 keys_at() { return LEAF_SPARE_BYTES + BYTES_BEFORE_KEYS * blockDim.x; }
    DEVICE u32 most_vectors() const { return origins_apart() ? FEWER_LEAF_VECTORS : MOST_VECTORS; }
    DEVICE u32 counters_at(u32 vectors) const { return keys_at() - 16 * vectors * blockDim.x; }
    DEVICE u32* counters() const { return shared_at<u32>(counters_at(vectors)); }

    // Whether this warp has any items.
    DEVICE bool is_busy() const { return own_warp() * WARP_ITEMS < count; }
    DEVICE bool origins_apart() const { return STABLE && origin_bits == 0; }
    DEVICE u32 bin(B key) const { return scale_step(u32(key >> shift), scale); }
    DEVICE u32* counter(B key) const { return counters() + bin(key); }
    DEVICE u32* counter(B key, bool real) const {
        return counters() + (real ? i32(bin(key)) : -2 - i32(lane_id()));
    }

    // Moves each of this thread's staged items to its new slot.
    DEVICE void restage(Halves<ITEMS> slots) const {
        const auto move = [&](auto* array) {
            const Share share(count);
            B held[ITEMS];
            unrolled<ITEMS>([&](u32 i) { held[i] = is_busy() ? array[share.position(i)] : 0; });
            __syncthreads();
            slots.refresh();
            if (is_busy()) unrolled<ITEMS>([&](u32 i) { array[slots[i]] = held[i]; });
        };
        move(staged);
        if (origins_apart()) move(origins);
        __syncthreads();
    }
};
