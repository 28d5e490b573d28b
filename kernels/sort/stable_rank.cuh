// The stable order of a block's items by a digit.
#pragma once
#include "ptx.cuh"
#include "sort/block.cuh"

// 16-bit numbers, two to a register. Every index must be known at compile time.
template <u32 N> class Halves {
    u32 pairs[(N + 1) / 2] = {};

public:
    DEVICE u32 operator[](u32 i) const {
        return i % 2 ? pairs[i / 2] >> 16 : pairs[i / 2] & 0xffff;
    }
    DEVICE void set(u32 i, u32 value) {
        pairs[i / 2] = __byte_perm(pairs[i / 2], value, i % 2 ? 0x5410 : 0x3254);
    }

    DEVICE void refresh() {
#pragma unroll
        for (u32& pair : pairs) pair = fresh(pair);
    }
};

// A thread's `ITEMS` of a block's `count` items. Each warp has a stretch of them and reads it 32 at
// a time. Positions past the end are padding, which is carried along so that loops need no
// branches.
template <u32 ITEMS> struct WarpShare {
    u32 first;
    i32 left;

    DEVICE explicit WarpShare(u32 count)
        : first(fresh(warp_id() * WARP * ITEMS + lane_id())), left(count - first) {}

    DEVICE u32 position(u32 i) const { return first + i * WARP; }
    DEVICE bool has(u32 i) const { return i32(i * WARP) < left; }

    // Calls `f` with `has`, or in a warp that has no padding, with a test that costs nothing.
    template <class F> DEVICE void with_test(F f) const {
        if (left + i32(lane_id()) >= i32(ITEMS * WARP))
            f([](u32) { return true; });
        else
            f([&](u32 i) { return has(i); });
    }
};

// Gives each item its slot in the stable order, where items are in order by warp, then by call,
// then by lane. Count every item, add up, and then take slots from the counters.
class StableRank {
    // A thread adds up this many warps' counts of one bin.
    static constexpr u32 ROWS = 8;

    u32* const counters; // a row for each of `warps`
    const u32 bins, warps;

    // Odd, so that the threads of a bin read different banks.
    DEVICE u32 pitch() const { return bins | 1; }

public:
    DEVICE StableRank(u32* counters, u32 bins, u32 warps)
        : counters(counters), bins(bins), warps(warps) {
#pragma unroll 4
        for (u32 bin = lane_id(); bin < (warp_id() < warps ? bins : 0); bin += WARP)
            *counter(bin) = 0;
        __syncwarp();
    }

    DEVICE u32* counter(u32 digit) const { return counters + warp_id() * pitch() + digit; }

    // Turns each count into the first slot of that warp's items in that bin, and tells `on_bin`
    // where each bin starts. Returns whether a bin seems to have more than `large` items.
    template <class OnBin> DEVICE bool add_up(u32 large, OnBin on_bin) const {
        const u32 team_shift = 32 - __clz((warps - 1) / ROWS),
                  first_row = (threadIdx.x & ((1 << team_shift) - 1)) * ROWS;
        bool any_large = false;
        __syncthreads();
#pragma unroll 1
        for (u32 first = 0, earlier = 0; first < bins; first += blockDim.x >> team_shift) {
            const u32 bin = first + (threadIdx.x >> team_shift);
            const i32 rows = bin < bins ? warps - first_row : 0;
            u32* const column = counters + first_row * pitch() + bin;
            u32 counts[ROWS], count = 0;
            unrolled<ROWS>(
                [&](u32 i) { count += counts[i] = i32(i) < rows ? column[i * pitch()] : 0; });
            const BlockSum<u32> sum(count);
            any_large |= __syncthreads_or(count << team_shift > large);
            u32 slot = earlier + sum.before();
            earlier += sum.total();
            if (bin < bins && first_row == 0) on_bin(bin, slot);
            unrolled<ROWS>([&](u32 i) {
                if (i32(i) < rows) column[i * pitch()] = slot;
                slot += counts[i];
            });
            __syncthreads();
        }
        return any_large;
    }
};

// Takes the next slots of each of `N` counters, with the whole warp. Atomics on one address go one
// at a time, so if `lopsided`, the lanes that share the first lane's counter take theirs together.
template <u32 N, class Counter>
DEVICE void take_slots(u32 (&slots)[N], bool lopsided, u32* spare, Counter counter) {
    if (!lopsided) return unrolled<N>([&](u32 i) { slots[i] = atomicAdd(counter(i), 1); });
    unrolled<N>([&](u32 i) {
        const u32 address = __cvta_generic_to_shared(counter(i));
        const bool joins = __shfl_sync(ALL_LANES, address, 0) == address;
        const u32 together = __ballot_sync(ALL_LANES, joins);
        const u32 slot =
            atomicAdd(joins && lane_id() > 0 ? spare : counter(i), joins ? __popc(together) : 1);
        const u32 first_slot = __shfl_sync(ALL_LANES, slot, 0);
        slots[i] = joins ? first_slot + __popc(together & earlier_lanes()) : slot;
    });
}

// Calls `order(i)` for every pair of neighbours `i` and `i + 1` among `count` items.
//
// Slots from `take_slots` are stable if the lanes of one atomic are served in order. The GPUs that
// we know do so, but nothing promises it. So callers check their result, and sweep until it is in
// order.
template <class Order> DEVICE void sweep(u32 count, Order order) {
#pragma unroll 1
    for (u32 parity = 0; parity < 2; parity++) {
#pragma unroll 1
        for (u32 i = 2 * threadIdx.x + parity; i + 1 < count; i += 2 * blockDim.x) order(i);
        __syncthreads();
    }
}
