// The sort's kernels for one width of key. Each `sort_BITS.cu` is a module of them.
#pragma once
#include "sort/deal.cuh"
#include "sort/leaves.cuh"
#include "sort/partition.cuh"
#include "sort/segments.cuh"

#define SORT_KERNELS_AS(name, K, STABLE)                                                           \
    extern "C" __global__ void __launch_bounds__(THREADS, TUNED ? 1 : 2)                           \
        partition_##name(const __grid_constant__ PartitionArgs args) {                             \
        partition<K, STABLE>(args);                                                                \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(1024, 1)                                          \
        leaves_##name(const __grid_constant__ LeafArgs args) {                                     \
        sort_leaves<K, STABLE>(args);                                                              \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(DEAL_THREADS, 1)                                  \
        deal_##name(const __grid_constant__ DealArgs args) {                                       \
        deal<K, STABLE>(args);                                                                     \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(TINY_THREADS, sizeof(K) == 8 ? 4 : 8)             \
        segments_##name(const __grid_constant__ SegmentArgs args) {                                \
        take_segments<K, STABLE>(args);                                                            \
    }

// "keys" is for keys alone, compared whole. "stable" is for all else.
#define SORT_KERNELS(K) SORT_KERNELS_AS(keys, K, false) SORT_KERNELS_AS(stable, K, true)
