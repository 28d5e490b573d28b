// Sorts that descend, compare only the low bits, or have half-precision keys.
#include "route.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda_fp16.h>

namespace {

// For a sort, `k` is the number of low bits that it compares.
template <class K> cudaError_t ascending_keys(Call c) {
    return cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, static_cast<K*>(c.input),
                                          static_cast<K*>(c.output), c.n, 0, c.k, c.stream);
}

cudaError_t ascending_pairs(Call c) {
    return cub::DeviceRadixSort::SortPairs(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                           static_cast<u32*>(c.output), static_cast<u32*>(c.values),
                                           static_cast<u32*>(c.second), c.n, 0, c.k, c.stream);
}

template <class K> cudaError_t descending_keys(Call c) {
    return cub::DeviceRadixSort::SortKeysDescending(
        c.scratch, c.scratch_bytes, static_cast<K*>(c.input), static_cast<K*>(c.output), c.n, 0,
        c.k, c.stream);
}

cudaError_t descending_merge(Call c) {
    if (c.n > 1 << 22) return cudaErrorNotSupported;
    return cub::DeviceMergeSort::StableSortKeysCopy(
        c.scratch, c.scratch_bytes, static_cast<u32*>(c.input), static_cast<u32*>(c.output), c.n,
        cuda::std::greater<u32>{}, c.stream);
}

const Routes routes{
    {"sort f16", "RadixSort", ascending_keys<__half>},
    {"sort u32 bits", "RadixSort", ascending_keys<u32>},
    {"sort u32+u32 bits", "RadixSort", ascending_pairs},
    {"sort u32 descending", "RadixSort", descending_keys<u32>},
    {"sort f32 descending", "RadixSort", descending_keys<float>},
    {"sort u32 descending", "MergeSort", descending_merge},
};

} // namespace
