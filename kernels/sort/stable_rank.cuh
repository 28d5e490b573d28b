// The stable order of a block's items by a digit.
#pragma once
#include "ptx.cuh"
#include "sort/block.cuh"

// 16-bit numbers, two to a register. Every index must be known at compile time.
template <u32 N> class Halves {
    u32 pairs[(N + 1) / 2] = {};

public:
    DEVICE u32 operator[](u32 i) const { return i % 2 ? pairs[i / 2] >> 16 : pairs[i / 2] & 0xffff; }
    DEVICE void set(u32 i, u32 value) { pairs[i / 2] = __byte_perm(pairs[i / 2], value, i % 2 ? 0x5410 : 0x3254); }

    DEVICE void refresh() {
#pragma unroll
        for (u32& pair : pairs) pair = fresh(pair);
    }
};

// A thread's `ITEMS` of a block's `count` items. Each warp has a stretch of them and reads it 32 at
// a time. Positions past the end are padding, which is carried along so that loops need no branches.
template <u32 ITEMS> struct WarpShare {
    u32 first;
    i32 left;

    DEVICE explicit WarpShare(u32 count) : first(fresh(warp_id() * WARP * ITEMS + lane_id())), left(count - first) {}

    DEVICE u32 position(u32 i) const { return first + i * WARP; }
    DEVICE bool has(u32 i) const { return i32(i * WARP) < left; }
};

// Replaces each of `digits` with its item's slot in the stable order. Padding gives the digit
// `bins - 1`, and a warp with nothing else need not be `busy`. `counters` has room for `bins` in
// each warp. One thread for each bin is told where it starts.
template <u32 DIGIT_BITS, u32 ITEMS, class OnBin>
DEVICE void stable_slots(Halves<ITEMS>& digits, bool busy, u32 bins, u32* counters, OnBin on_bin) {
    u32* const own = counters + warp_id() * bins;
    for (u32 bin = lane_id(); bin < bins; bin += WARP) own[bin] = 0;
    __syncwarp();
    if (busy) unrolled<ITEMS>([&](u32 i) { atomicAdd(own + digits[i], 1); });
    __syncthreads();

    // Each count becomes the first slot of that warp's items in that bin.
    for (u32 first = 0, earlier = 0; first < bins; first += blockDim.x) {
        const u32 bin = first + threadIdx.x, warps = bin < bins ? block_warps() : 0;
        u32 count = 0;
#pragma unroll 4
        for (u32 warp = 0; warp < warps; warp++) count += counters[warp * bins + bin];
        const BlockSum<u32> sum(count);
        __syncthreads();
        u32 slot = earlier + sum.before();
        earlier += sum.total();
        if (bin < bins) on_bin(bin, slot);
#pragma unroll 4
        for (u32 warp = 0; warp < warps; warp++) {
            const u32 in_warp = counters[warp * bins + bin];
            counters[warp * bins + bin] = slot;
            slot += in_warp;
        }
        __syncthreads();
    }

    if (!busy) return;
    digits.refresh();
    const u32 earlier_lanes = (1u << lane_id()) - 1;
    unrolled<ITEMS>([&](u32 i) {
        const u32 digit = digits[i];
        u32 peers = ALL_LANES;
        unrolled<DIGIT_BITS>([&](u32 bit) { peers &= lanes_agreeing(digit, 1 << bit); });
        const u32 slot = own[digit] + __popc(peers & earlier_lanes);
        __syncwarp();
        if (peers >> lane_id() == 1) own[digit] = slot + 1;
        __syncwarp();
        digits.set(i, slot);
    });
}
