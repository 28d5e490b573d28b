// What a block of any number of whole warps does together: sums, ranges and hand-overs.
#pragma once
#include "ptx.cuh"
#include "shared.cuh"

// The sort's kernels are long loops, and nothing that comes of these should be held across one.
DEVICE u32 thread_id() { return fresh(threadIdx.x); }
DEVICE u32 own_lane() { return thread_id() % WARP; }
DEVICE u32 own_warp() { return thread_id() / WARP; }

// Makes the block's size a constant from here on, which `__builtin_assume` does only in part.
DEVICE void require_threads(u32 threads) {
    if (blockDim.x != threads) __trap(), __builtin_unreachable();
}

DEVICE u32 block_warps() { return blockDim.x / WARP; }
DEVICE u32 earlier_lanes() { return (1u << own_lane()) - 1; }

// Calls `f(0)` to `f(N - 1)` in straight-line code, so that `f` can index registers.
template <u32 N, class F> DEVICE void unrolled(F f) {
#pragma unroll
    for (u32 i = 0; i < N; i++) f(i);
}

// Calls `f(first, words)` for each batch of up to `BATCH` of `N` indices, with a word for each.
template <u32 N, u32 BATCH, class F> DEVICE void in_batches(F f) {
#pragma unroll
    for (u32 first = 0; first + BATCH <= N; first += BATCH) {
        u32 words[BATCH];
        f(first, words);
    }
    if constexpr (N % BATCH > 0) {
        u32 words[N % BATCH];
        f(N - N % BATCH, words);
    }
}

template <class T, class Combine> DEVICE T warp_fold(T value, Combine combine) {
#pragma unroll
    for (u32 distance = WARP / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

// The sum over each `TEAM` lanes, which is a power of two.
template <u32 TEAM> DEVICE u32 team_sum(u32 value) {
#pragma unroll
    for (u32 distance = 1; distance < TEAM; distance *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

template <class T> DEVICE T warp_sum(T value) {
#if PARPRIM_TUNED
    if constexpr (sizeof(T) == 4)
        return __reduce_add_sync(ALL_LANES, value);
    else
#endif
        return warp_fold(value, [](T a, T b) { return a + b; });
}

DEVICE u32 warp_max(u32 value) {
#if PARPRIM_TUNED
    return __reduce_max_sync(ALL_LANES, value);
#else
    return warp_fold(value, [](u32 a, u32 b) { return max(a, b); });
#endif
}

DEVICE u64 warp_max(u64 value) {
    const u32 high = warp_max(u32(value >> 32));
    return u64(high) << 32 | warp_max(value >> 32 == high ? u32(value) : 0u);
}

template <class T> DEVICE T warp_inclusive_sum(T value) {
    const u32 lane = own_lane();
#pragma unroll
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        if constexpr (sizeof(T) == 4) {
            add_earlier_lane(value, distance);
        } else {
            const T earlier = __shfl_up_sync(ALL_LANES, value, distance);
            if (lane >= distance) value += earlier;
        }
    }
    return value;
}

// Every thread posts, the block meets at a barrier, and then any may read the results. Another
// barrier must come before the next post. Sums that share a barrier need a `SLOT` each.
template <class T, int SLOT = 0> class BlockSum {
    T within_warp;

    DEVICE static T* warp_totals() {
        __shared__ T totals[WARP];
        return totals;
    }

    DEVICE static T first_warps(u32 warps) {
        return warp_sum(own_lane() < warps ? warp_totals()[own_lane()] : T(0));
    }

public:
    DEVICE explicit BlockSum(T value) {
        const T through = warp_inclusive_sum(value);
        if (own_lane() == WARP - 1) warp_totals()[own_warp()] = through;
        within_warp = through - value;
    }

    DEVICE T before() const { return first_warps(own_warp()) + within_warp; }
    DEVICE T total() const { return first_warps(block_warps()); }
};

// As `BlockSum`, for the least and greatest value.
template <class T> class BlockRange {
    // The complement of each warp's least, so that both are maxima.
    DEVICE static T* warp_extremes(bool greatest) {
        __shared__ T extremes[2][WARP];
        return extremes[greatest];
    }

    DEVICE static T extreme(bool greatest) {
        return warp_max(own_lane() < block_warps() ? warp_extremes(greatest)[own_lane()] : T(0));
    }

public:
    DEVICE BlockRange(T least, T greatest) {
        const T low = warp_max(T(~least)), high = warp_max(greatest);
        if (own_lane() == 0)
            warp_extremes(false)[own_warp()] = low, warp_extremes(true)[own_warp()] = high;
    }

    DEVICE T least() const { return ~extreme(false); }
    DEVICE T greatest() const { return extreme(true); }
};

// Whether this block is the last of `blocks` to arrive. If so, it sees what the others wrote
// before.
DEVICE bool arrives_last(u32* arrivals, u32 blocks) {
    __syncthreads();
    if (blocks == 1) return true;
    bool last = false;
    if (thread_id() == 0) {
        __threadfence();
        last = atomicAdd(arrivals, 1) == blocks - 1;
        if (last) __threadfence();
    }
    return __syncthreads_or(last);
}

template <class T> DEVICE void swap(T& a, T& b) {
    const T old = a;
    a = b, b = old;
}
