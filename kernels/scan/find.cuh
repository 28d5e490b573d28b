// Finds the first item for which a user's function holds.
#pragma once
#include "scan/look_back.cuh"

struct FindParams {
    Pass pass;
    ReduceArgs args;
};

constexpr u32 NO_MATCH = ~0u;

struct Least : Operator {
    DEVICE u32 operator()(u32 a, u32 b) const { return min(a, b); }
};

// The position of the first match among this thread's share of `count` items.
template <class T, class Predicate> DEVICE u32 first_match(const T* items, u32 count) {
    constexpr u32 ITEMS = Pack<T>::ITEMS;
    u32 match = NO_MATCH, head = 0, packs = 0;
    const auto test = [&](u32 at, const T& item) {
        match = min(match, Predicate{}(item) ? at : NO_MATCH);
    };
    if constexpr (Pack<T>::IS_VECTOR) {
        // Items that straddle vectors are all read one by one.
        if (u64(items) % sizeof(T) == 0) {
            head = min(count, (0 - u32(u64(items))) % VECTOR_BYTES / u32(sizeof(T)));
            packs = (count - head) / ITEMS;
        }
        const Vector* vectors = reinterpret_cast<const Vector*>(items + head);
        in_batches<8>(
            threadIdx.x, packs, blockDim.x, [&](u32 i) { return vectors[i]; },
            [&](u32 i, const Vector& vector) {
                const Pack<T> pack = Pack<T>::of(vector, false);
#pragma unroll
                for (u32 k = 0; k < ITEMS; k++) test(head + i * ITEMS + k, pack.items[k]);
            });
    }
    const auto loose = [&](u32 i) { return i < head ? i : i + packs * ITEMS; };
    in_batches<sizeof(T) <= 8    ? 8
               : sizeof(T) <= 32 ? 2
                                 : 1>(
        threadIdx.x, count - packs * ITEMS, blockDim.x, [&](u32 i) { return items[loose(i)]; },
        [&](u32 i, const T& item) { test(loose(i), item); });
    return match;
}

// The grid sweeps the input from the front, and each block stops once it is past a match.
template <class T, class Predicate> DEVICE void find(const Pass& pass, const ReduceArgs& args) {
    const T* items = reinterpret_cast<const T*>(pass.input);
    const u64 len = resolve(pass.len), size = pass.layout.per_thread * blockDim.x;
    u64* found = &pass.scratch.counters->found;

    for (u64 origin = blockIdx.x * size; origin < len; origin += gridDim.x * size) {
        // One thread looks, since so many reads of one word would hold up that part of L2.
        const u64 least = ~(threadIdx.x == 0 ? load_relaxed(found) : 0);
        const u32 match = first_match<T, Predicate>(items + origin, u32(min(size, len - origin)));
        if (!__syncthreads_or(match != NO_MATCH || least < origin)) continue;
        const u32 first = block_fold(Least(), NO_MATCH, match);
        if (threadIdx.x == 0 && first != NO_MATCH) atomicMax(found, ~(origin + first));
        break;
    }

    if (finishes_last(pass.scratch) && threadIdx.x == 0) {
        const u64 index = ~atomicExch(found, 0ull);
        *args.indices = index;
        for (u32 i = 0; i < sizeof(T); i++) {
            args.output[i] = index < len ? pass.input[index * sizeof(T) + i] : 0;
        }
    }
}

#define FIND_KERNEL(name, T, Predicate)                                                            \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS, 4)                                  \
        name(const __grid_constant__ FindParams params) {                                          \
        find<T, Predicate>(params.pass, params.args);                                              \
    }
