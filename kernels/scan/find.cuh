// Finds the first item for which a user's function holds.
#pragma once
#include "scan/look_back.cuh"

struct FindParams {
    Pass pass;
    ReduceArgs args;
};

// The grid sweeps the input from the front, and each warp stops once it is past a match.
template <class T, class Predicate> DEVICE void find(const Pass& pass, const ReduceArgs& args) {
    constexpr u32 IN_FLIGHT = sizeof(T) <= 8 ? 8 : sizeof(T) <= 32 ? 2 : 1;
    const T* items = reinterpret_cast<const T*>(pass.input);
    const u64 len = resolve(pass.len), size = pass.layout.per_thread * blockDim.x;
    u64* found = &pass.scratch.counters->found;

    for (u64 origin = blockIdx.x * size; origin < len; origin += gridDim.x * size) {
        const u64 least = ~load_relaxed(found);
        u32 match = ~0u;
        in_batches<IN_FLIGHT>(
            threadIdx.x, u32(min(size, len - origin)), blockDim.x,
            [&](u32 i) { return items[origin + i]; },
            [&](u32 i, const T& item) { match = min(match, Predicate{}(item) ? i : ~0u); });
        if (match != ~0u && origin + match < least) atomicMax(found, ~(origin + match));
        if (__any_sync(ALL_LANES, match != ~0u || least < origin)) break;
    }

    __syncthreads();
    if (finishes_last(pass.scratch) && threadIdx.x == 0) {
        const u64 index = ~atomicExch(found, 0ull);
        *args.indices = index;
        for (u32 i = 0; i < sizeof(T); i++) {
            args.output[i] = index < len ? pass.input[index * sizeof(T) + i] : 0;
        }
    }
}

#define FIND_KERNEL(name, T, Predicate)                                                            \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS)                                     \
        name(const __grid_constant__ FindParams params) {                                          \
        find<T, Predicate>(params.pass, params.args);                                              \
    }
