// A leaf in shared memory: what the steps of its sort share.
#pragma once
#include "sort/keys.cuh"
#include "sort/stable_rank.cuh"

// Each key is staged as its distance from the least. For a stable sort, its position in the leaf
// goes in `origin_bits` more bits below that if they fit, and in `origins` if not.
template <class B, bool STABLE, u32 ITEMS> struct StagedLeaf {
    using Share = WarpShare<ITEMS>;
    static_assert(ITEMS % 2 == 1,
                  "threads read runs of ITEMS keys, and an even length has bank conflicts");

    // The items for each warp. The slack lets a warp's stretch begin at the start of a small bin.
    static constexpr u32 WARP_ITEMS = WARP * ITEMS - LEAF_SLACK;

    const u32 count;
    const bool busy; // whether this warp has any items

    // `counters[-1]` is zero, and before that are counters for padding to add to.
    u32* const counters;
    B* const staged;
    u16* const origins;

    u32 origin_bits = 0;
    u32 shift;
    u32 scale;

    DEVICE StagedLeaf(u32 count, u32 most_vectors)
        : count(count), busy(warp_id() * WARP_ITEMS < count),
          counters(shared_at<u32>(LEAF_SPARE_BYTES)),
          staged(shared_at<B>(LEAF_SPARE_BYTES + 16 * most_vectors * blockDim.x)),
          origins(reinterpret_cast<u16*>(staged + ITEMS * blockDim.x)) {}

    DEVICE bool origins_apart() const { return STABLE && origin_bits == 0; }
    DEVICE u32* counter(B key) const { return counters + scale_step(u32(key >> shift), scale); }
    DEVICE u32* spare_counter() const { return counters - 2 - lane_id(); }
    DEVICE u32* counter(B key, bool real) const { return real ? counter(key) : spare_counter(); }

    // Moves each of this thread's staged items to its new slot.
    DEVICE void restage(Halves<ITEMS> slots) const {
        const auto move = [&](auto* array) {
            const Share share(count);
            B held[ITEMS];
            unrolled<ITEMS>([&](u32 i) { held[i] = busy ? array[share.position(i)] : 0; });
            __syncthreads();
            slots.refresh();
            if (busy) unrolled<ITEMS>([&](u32 i) { array[slots[i]] = held[i]; });
        };
        move(staged);
        if (origins_apart()) move(origins);
        __syncthreads();
    }
};

// Sorted items that a warp writes out.
struct Stretch {
    u32 slot;
    u32 rank;
    i32 count;
};
