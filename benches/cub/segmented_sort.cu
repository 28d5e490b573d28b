// Sorts of segments, and the greatest k keys in order with their indices.
#include "route.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#if CUB_VERSION >= 300500
#include <cub/device/device_topk.cuh>
#endif

namespace {

template <bool PAIRS> cudaError_t segmented_sort(Call c) {
    if (c.in_place) return cudaErrorNotSupported;
    const auto input = static_cast<u32*>(c.input), output = static_cast<u32*>(c.output);
    if constexpr (PAIRS)
        return cub::DeviceSegmentedSort::StableSortPairs(
            c.scratch, c.scratch_bytes, input, output, static_cast<u32*>(c.values),
            static_cast<u32*>(c.second), c.n, c.segments, c.offsets, c.offsets + 1, c.stream);
    else
        return cub::DeviceSegmentedSort::StableSortKeys(c.scratch, c.scratch_bytes, input, output,
                                                        c.n, c.segments, c.offsets, c.offsets + 1,
                                                        c.stream);
}

// It gives each segment a block.
template <bool PAIRS> cudaError_t segmented_radix_sort(Call c) {
    if (c.in_place || c.n / c.segments < 16) return cudaErrorNotSupported;
    const auto input = static_cast<u32*>(c.input), output = static_cast<u32*>(c.output);
    if constexpr (PAIRS)
        return cub::DeviceSegmentedRadixSort::SortPairs(
            c.scratch, c.scratch_bytes, input, output, static_cast<u32*>(c.values),
            static_cast<u32*>(c.second), c.n, c.segments, c.offsets, c.offsets + 1, 0, 32,
            c.stream);
    else
        return cub::DeviceSegmentedRadixSort::SortKeys(c.scratch, c.scratch_bytes, input, output,
                                                       c.n, c.segments, c.offsets, c.offsets + 1, 0,
                                                       32, c.stream);
}

cudaError_t sort_descending(Call c, float* keys, u32* values, float* sorted, u32* moved, int n) {
    return cub::DeviceRadixSort::SortPairsDescending(c.scratch, c.scratch_bytes, keys, sorted,
                                                     values, moved, n, 0, 32, c.stream);
}

template <bool ROWS> cudaError_t top_by_sorting(Call c) {
    const auto keys = static_cast<float*>(c.input), sorted = c.take<float>(c.n);
    const auto columns = c.take<u32>(c.n), moved = c.take<u32>(c.n);
    const u32 length = ROWS ? c.row_length : c.n;
    TRY(for_each(c.n, c.stream, [=] __device__(u32 i) { columns[i] = i % length; }));
    if (ROWS) {
        TRY(cub::DeviceSegmentedRadixSort::SortPairsDescending(
            c.scratch, c.scratch_bytes, keys, sorted, columns, moved, c.n, c.segments, c.offsets,
            c.offsets + 1, 0, 32, c.stream));
    } else {
        TRY(sort_descending(c, keys, columns, sorted, moved, c.n));
    }
    return for_each(c.n / length * c.k, c.stream, [=] __device__(int i) {
        const int from = i / c.k * length + i % c.k;
        static_cast<float*>(c.output)[i] = sorted[from];
        static_cast<u32*>(c.second)[i] = moved[from];
    });
}

#if CUB_VERSION >= 300500
// CUB selects in no order, so the chosen keys are then sorted. Its batched form takes only rows
// that fit in one block, so each row has a call of its own.
template <bool ROWS> cudaError_t top_by_selecting(Call c) {
    namespace execution = cuda::execution;
    const int length = ROWS ? c.row_length : c.n, rows = c.n / length;
    if (rows > 1024) return cudaErrorNotSupported;
    const auto keys = c.take<float>(rows * c.k), output = static_cast<float*>(c.output);
    const auto indices = c.take<u32>(rows * c.k), second = static_cast<u32*>(c.second);
    const cuda::std::execution::env environment{
        cuda::stream_ref{c.stream}, execution::require(execution::determinism::not_guaranteed,
                                                       execution::output_ordering::unsorted)};
    for (int row = 0; row < rows; row++) {
        TRY(cub::DeviceTopK::MaxPairs(c.scratch, c.scratch_bytes,
                                      static_cast<float*>(c.input) + row * length, keys + row * c.k,
                                      thrust::counting_iterator<u32>(0), indices + row * c.k,
                                      length, c.k, environment));
    }
    if (!ROWS) return sort_descending(c, keys, indices, output, second, c.k);
    int* starts = c.take<int>(rows + 1);
    TRY(for_each(rows + 1, c.stream, [=] __device__(int row) { starts[row] = row * c.k; }));
    return cub::DeviceSegmentedRadixSort::SortPairsDescending(
        c.scratch, c.scratch_bytes, keys, output, indices, second, rows * c.k, rows, starts,
        starts + 1, 0, 32, c.stream);
}
#endif

const Routes routes{
    {"sort u32 offsets", "SegmentedSort", segmented_sort<false>},
    {"sort u32+u32 offsets", "SegmentedSort", segmented_sort<true>},
    {"sort u32 offsets", "SegmentedRadixSort", segmented_radix_sort<false>},
    {"sort u32+u32 offsets", "SegmentedRadixSort", segmented_radix_sort<true>},
    {"topk f32", "RadixSort", top_by_sorting<false>},
    {"topk f32 rows", "SegmentedRadixSort", top_by_sorting<true>},
#if CUB_VERSION >= 300500
    {"topk f32", "TopK, RadixSort", top_by_selecting<false>, Kind::AnyTies},
    {"topk f32 rows", "TopK, SegmentedRadixSort", top_by_selecting<true>, Kind::AnyTies},
#endif
};

} // namespace
