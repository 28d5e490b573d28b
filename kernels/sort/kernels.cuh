// The sort's kernels for one width of key. Each `sort_BITS.cu` is a module of them.
#pragma once
#include "sort/deal.cuh"
#include "sort/leaves.cuh"
#include "sort/partition.cuh"
#include "sort/segments.cuh"

#define SORT_KERNELS_AS(name, B, STABLE)                                                           \
    extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)                          \
        partition_##name(const __grid_constant__ PartitionArgs args) {                             \
        partition<B, STABLE>(args);                                                                \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(1024, 1)                                          \
        leaves_##name(const __grid_constant__ LeafArgs args) {                                     \
        sort_leaves<B, STABLE>(args);                                                              \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(DEAL_THREADS, 1)                                  \
        deal_##name(const __grid_constant__ DealArgs args) {                                       \
        deal<B, STABLE>(args);                                                                     \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(TINY_THREADS, sizeof(B) == 8 ? 4 : 8)             \
        segments_##name(const __grid_constant__ SegmentArgs args) {                                \
        take_segments<B, STABLE>(args);                                                            \
    }

// "keys" is for keys alone, compared whole. "stable" is for all else.
#define SORT_KERNELS(B) SORT_KERNELS_AS(keys, B, false) SORT_KERNELS_AS(stable, B, true)
