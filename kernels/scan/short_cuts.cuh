// Which items of a short input's tile start a segment, in the order of the scan.
#pragma once
#include "scan/look_back.cuh"
#include "scan/offsets.cuh"

// The offsets are few, so every block reads them all and need not search.
template <class T, u32 ROWS> class OffsetCuts {
public:
    static constexpr bool SEGMENTED = true;
    static constexpr u32 TILE = ROWS * MOST_THREADS * Pack<T>::ITEMS;

    // The items of the whole input that are in segments, once `mark` has run.
    u32 begin, end;

    // Comes before the ticket, which it does not need.
    DEVICE OffsetCuts(const Pass& pass, u32 len)
        : pass(pass), all{0, 0, len, 0, u32(pass.marks.offset_count)} {
        if (threadIdx.x < TILE / 32) words()[threadIdx.x] = 0;
        const u32 at = threadIdx.x * LINE_BYTES;
        if (at < all.offsets * (pass.marks.bits / 8)) prefetch_line(pass.marks.data + at);
    }

    // As `for_each_offset`, on all of them.
    template <class Visit> DEVICE void for_each(Visit visit) const {
        for_each_offset(pass.marks, all, visit);
    }

    // Has two barriers.
    DEVICE void mark(const Turn& turn) {
        const Tile within = within_offsets(pass.marks, all);
        const u32 first = (pass.backward ? turn.tiles - 1 - turn.order : turn.order) * TILE;
        __syncthreads();
        for_each([&](u32, u32 offset, bool) {
            // Going backward, a segment starts at the item before an offset.
            const u32 at = offset - pass.backward - first;
            if (at < TILE) atomicOr(&words()[at / 32], 1u << at % 32);
        });
        __syncthreads();
        begin = within.begin, end = within.end;
    }

    // For the pack at index `at`.
    DEVICE u32 of_pack(u32 at) const {
        const u32 cuts = words()[at % TILE / 32] >> at % 32 & low_bits(Pack<T>::ITEMS);
        return pass.backward ? __brev(cuts) >> (32 - Pack<T>::ITEMS) : cuts;
    }

private:
    const Pass& pass;
    Tile all;

    static DEVICE u32* words() {
        __shared__ u32 shared[TILE / 32];
        return shared;
    }
};

// What stands for `OffsetCuts` in a whole scan.
template <class, u32> struct NoCuts {
    static constexpr bool SEGMENTED = false;

    u32 begin = 0, end;

    DEVICE NoCuts(const Pass&, u32 len) : end(len) {}
    DEVICE void mark(const Turn&) {}
    DEVICE u32 of_pack(u32) const { return 0; }
};
