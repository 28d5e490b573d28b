// Scans and folds across the lanes of a warp and the threads of a block.
#pragma once
#include "ptx.cuh"
#include "scan/operators.cuh"

constexpr u32 MOST_WARPS = MOST_THREADS / WARP;

// A carry sums up a stretch of items. It is closed if a segment starts within the stretch: its
// value then covers only that segment's items, and nothing earlier can change it.
template <class T, bool SEGMENTED> struct Carry {
    static constexpr bool IS_SEGMENTED = true;
    T value;
    u32 closed;
};

template <class T> struct Carry<T, false> {
    static constexpr bool IS_SEGMENTED = false;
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

// Sums of 32 bits need no test of the lane.
DEVICE Carry<u32, false> warp_scan(const Sum<u32>&, Carry<u32, false> carry, u32 lanes = WARP) {
#pragma unroll
    for (u32 distance = 1; distance < lanes; distance *= 2) add_earlier_lane(carry.value, distance);
    return carry;
}

// Gives every lane the values of all of them combined. `op` must be commutative.
template <class Op, class T> DEVICE T warp_fold(const Op& op, T value) {
#pragma unroll Op::UNROLL
    for (u32 distance = 1; distance < WARP; distance *= 2)
        value = op(value, shuffle(value, lane_id() ^ distance));
    return value;
}

#if PARPRIM_TUNED
DEVICE u32 warp_fold(const Sum<u32>&, u32 value) { return __reduce_add_sync(ALL_LANES, value); }
#endif

// What `warp_scan` gave the lane before this one.
template <class C> DEVICE C exclusive_of(const C& through, const C& neutral) {
    C before = shuffle(through, lane_id() - 1);
    if (lane_id() == 0) before = neutral;
    return before;
}

template <class C> struct BlockScan {
    // The carries of the warps or threads before this one, joined.
    C before;
    C total;
};

// Takes each warp's carry from the lane of its number. Later lanes hold `neutral`.
template <class Op, class C>
DEVICE BlockScan<C> scan_first_lanes(const Op& op, const C& neutral, const C& carry) {
    const C through = warp_scan(op, carry, MOST_WARPS);
    C before = shuffle(through, warp_id() - 1);
    if (warp_id() == 0) before = neutral;
    return {before, shuffle(through, MOST_WARPS - 1)};
}

#if PARPRIM_TUNED
template <class C>
DEVICE BlockScan<C> scan_first_lanes(const Sum<u32>& op, const C&, const C& carry)
    requires(!C::IS_SEGMENTED)
{
    return {warp_fold(op, lane_id() < warp_id() ? carry.value : 0), warp_fold(op, carry.value)};
}
#endif

// Takes each warp's carry from its last lane. Has one barrier, and two calls with the same types
// need another between them.
template <class Op, class C>
DEVICE BlockScan<C> scan_of_warps(const Op& op, const C& neutral, const C& warp_total) {
    __shared__ C warp_totals[MOST_WARPS];
    if (lane_id() == WARP - 1) warp_totals[warp_id()] = warp_total;
    __syncthreads();

    C carry = neutral;
    if (lane_id() < blockDim.x / WARP) carry = warp_totals[lane_id()];
    return scan_first_lanes(op, neutral, carry);
}

// As `scan_of_warps`, with a carry from each thread.
template <class Op, class C>
DEVICE BlockScan<C> block_scan(const Op& op, const C& neutral, const C& mine) {
    const C through = warp_scan(op, mine);
    const BlockScan<C> warps = scan_of_warps(op, neutral, through);
    return {join(op, warps.before, exclusive_of(through, neutral)), warps.total};
}

// Gives every thread the values of all of them combined. `op` must be commutative. Barriers are as
// for `scan_of_warps`.
template <class Op, class T> DEVICE T block_fold(const Op& op, const T& identity, const T& mine) {
    return scan_of_warps(op, Carry<T, false>{identity}, {warp_fold(op, mine)}).total.value;
}
