// Small helpers that every kernel uses.
#pragma once
#include "abi/common.cuh"

constexpr u32 ALL_LANES = ~0u;

DEVICE u32 lane_id() { return threadIdx.x % WARP; }
DEVICE u32 warp_id() { return threadIdx.x / WARP; }

DEVICE u64 resolve(const Length& len) { return len.count ? min(*len.count, len.most) : len.most; }

// `code` is one of the FAULT_ constants. The word is in host memory, so keep such stores rare.
DEVICE void report_fault(u32* word, u32 code) { *static_cast<volatile u32*>(word) = code; }

template <class T> __host__ __device__ constexpr T div_ceil(T a, T b) { return (a + b - 1) / b; }

template <class To, class From> DEVICE To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
}
