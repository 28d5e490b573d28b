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
        : first(own_warp() * WARP * ITEMS + own_lane()), left(count - first) {}

    DEVICE u32 position(u32 i) const { return first + i * WARP; }
    DEVICE bool has(u32 i) const { return i32(i * WARP) < left; }

    DEVICE bool warp_has_padding() const { return left + i32(own_lane()) < i32(ITEMS * WARP); }

    // Calls `f` with `has`, or in a warp that has no padding, with a test that costs nothing.
    template <class F> DEVICE void with_test(F f) const {
        if (!warp_has_padding())
            f([](u32) { return true; });
        else
            f([&](u32 i) { return has(i); });
    }
};

// Gives each item its slot in the stable order, where items are in order by warp, then by call,
// then by lane. Count every item, add up, and then take slots from the counters.
class StableRank {
    const u32 at; // the byte of shared memory where the counters begin: for each bin, one a warp
    const u32 bins;

    // Odd where there is room, so that neighbouring bins are in different banks.
    DEVICE static u32 pitch() { return 4 * (block_warps() | (block_warps() > 2)); }

public:
    DEVICE StableRank(u32 at, u32 bins) : at(at), bins(bins) {}

    // A barrier must come between this and the counting.
    DEVICE void clear() const {
#pragma unroll 2
        for (u32 byte = 16 * thread_id(); byte < bins * pitch(); byte += 16 * blockDim.x)
            *shared_at<uint4>(at + byte) = {};
    }

    // A warp's counter of a bin is `bin_offset(bin)` bytes past its `first_counter()`.
    DEVICE u32 first_counter() const { return at + 4 * own_warp(); }
    DEVICE static u32 bin_offset(u32 bin) { return bin * pitch(); }
    DEVICE static u32 bin_at(u32 offset) { return offset * div_ceil(1u << 22, pitch()) >> 22; }

    // Turns each count into the first slot of that warp's items in that bin, and tells `on_bin`
    // where each bin starts and how many it counted. A `TEAM` of threads shares each bin.
    template <u32 TEAM = 1, class OnBin> DEVICE void add_up(OnBin on_bin) const {
        const u32 each = block_warps() / TEAM, teams = blockDim.x / TEAM;
        __syncthreads();
#pragma unroll 1
        for (u32 first = 0, earlier = 0; first < bins; first += teams) {
            const u32 bin = first + thread_id() / TEAM, member = thread_id() % TEAM;
            u32* const counters = shared_at<u32>(at + bin_offset(bin)) + member * each;
            const auto for_each_warp = [&](auto f) {
                if (bin >= bins) return;
#pragma unroll 16
                for (u32 warp = 0; warp < each; warp++) f(counters[warp]);
            };
            u32 count = 0;
            for_each_warp([&](u32 counter) { count += counter; });
            const BlockSum<u32> sum(count);
            count = team_sum<TEAM>(count);
            __syncthreads();
            u32 slot = earlier + sum.before();
            if (first + teams < bins) earlier += sum.total();
            if (bin < bins && member == 0) on_bin(bin, slot, count);
            for_each_warp([&](u32& counter) { swap(counter, slot), slot += counter; });
            __syncthreads();
        }
    }
};

// Whether several of the warp's lanes have the same counter as their neighbour.
DEVICE bool is_lopsided(u32 counter_at) {
    return __popc(__ballot_sync(ALL_LANES,
                                __shfl_xor_sync(ALL_LANES, counter_at, 1) == counter_at)) >= 4;
}

// Takes the next slots of each of `N` counters, given as bytes of shared memory, with the whole
// warp. Atomics on one address go one at a time, so if `lopsided`, the first lane takes those of
// the lanes that share its counter.
template <u32 N, class CounterAt>
DEVICE void take_slots(u32 (&slots)[N], bool lopsided, CounterAt counter_at) {
    if (!lopsided)
        return unrolled<N>([&](u32 i) { slots[i] = atomicAdd(shared_at<u32>(counter_at(i)), 1); });
    const u32 earlier = earlier_lanes();
    unrolled<N>([&](u32 i) {
        const u32 at = counter_at(i);
        const bool joins = __shfl_sync(ALL_LANES, at, 0) == at;
        const u32 together = __ballot_sync(ALL_LANES, joins);
        const u32 slot =
            add_if(!joins || !earlier, shared_at<u32>(at), joins ? __popc(together) : 1);
        const u32 first_slot = __shfl_sync(ALL_LANES, slot, 0);
        slots[i] = joins ? first_slot + __popc(together & earlier) : slot;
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
        for (u32 i = 2 * thread_id() + parity; i + 1 < count; i += 2 * blockDim.x) order(i);
        __syncthreads();
    }
}
