// Scans across the lanes of a warp and the threads of a block, with operands kept in order.
#pragma once
#include "scan/pack.cuh"

// A carry sums up a stretch of items. It is closed if a segment starts within the stretch: its
// value then covers only that segment's items, and nothing earlier can change it.
template <class T, bool SEGMENTED> struct Carry {
    T value;
    u32 closed;
};

template <class T> struct Carry<T, false> {
    T value;
    static constexpr u32 closed = 0;
};

// The carry of one stretch followed by another.
template <class Op, class C> DEVICE C join(const Op& op, C earlier, const C& later) {
    if (later.closed) return later;
    earlier.value = op(earlier.value, later.value);
    return earlier;
}

// Joins the carries of the lanes up to this one. Only the first `lanes` get a full result.
template <class Op, class C> DEVICE C warp_scan(const Op& op, C carry, u32 lanes = WARP) {
#pragma unroll Op::UNROLL
    for (u32 distance = 1; distance < lanes; distance *= 2) {
        const C joined = join(op, shuffle(carry, lane_id() - distance), carry);
        if (lane_id() >= distance) carry = joined;
    }
    return carry;
}

template <class C> struct BlockScan {
    // The carries of the threads before this one, joined.
    C before;
    C total;
};

// Has one barrier. Two calls with the same types need another between them.
template <class Op, class C>
DEVICE BlockScan<C> block_scan(const Op& op, const C& neutral, const C& mine) {
    constexpr u32 MOST_WARPS = MOST_THREADS / WARP;
    __shared__ C warp_totals[MOST_WARPS];

    const C through_lane = warp_scan(op, mine);
    if (lane_id() == WARP - 1) warp_totals[warp_id()] = through_lane;
    __syncthreads();

    C warp_total = neutral;
    if (lane_id() < blockDim.x / WARP) warp_total = warp_totals[lane_id()];
    const C through_warp = warp_scan(op, warp_total, MOST_WARPS);
    C warps_before = shuffle(through_warp, warp_id() - 1);
    C lanes_before = shuffle(through_lane, lane_id() - 1);
    if (warp_id() == 0) warps_before = neutral;
    if (lane_id() == 0) lanes_before = neutral;
    return {join(op, warps_before, lanes_before), shuffle(through_warp, MOST_WARPS - 1)};
}
