// Sorts of a whole array.
#include "route.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/thread/thread_search.cuh>

namespace {

template <class V> constexpr bool HAS_VALUES = !cuda::std::is_same_v<V, NoValue>;

template <class K, class V> cudaError_t radix_sort_bits(Call c, int bits) {
    const auto input = static_cast<K*>(c.input), output = static_cast<K*>(c.output);
    if constexpr (HAS_VALUES<V>)
        return cub::DeviceRadixSort::SortPairs(c.scratch, c.scratch_bytes, input, output,
                                               static_cast<V*>(c.values), static_cast<V*>(c.second),
                                               c.n, 0, bits, c.stream);
    else
        return cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, input, output, c.n, 0,
                                              bits, c.stream);
}

template <class T> cudaError_t bring_back(cub::DoubleBuffer<T>& items, const Call& c) {
    if (items.selector == 0) return cudaSuccess;
    return cudaMemcpyAsync(items.Alternate(), items.Current(), c.n * sizeof(T),
                           cudaMemcpyDeviceToDevice, c.stream);
}

template <class K, class V = NoValue> cudaError_t radix_sort(Call c) {
    constexpr int BITS = 8 * sizeof(K);
    if (!c.in_place) return radix_sort_bits<K, V>(c, BITS);
    cub::DoubleBuffer<K> keys(static_cast<K*>(c.output), c.take<K>(c.n));
    if constexpr (HAS_VALUES<V>) {
        cub::DoubleBuffer<V> values(static_cast<V*>(c.second), c.take<V>(c.n));
        TRY(cub::DeviceRadixSort::SortPairs(c.scratch, c.scratch_bytes, keys, values, c.n, 0, BITS,
                                            c.stream));
        TRY(bring_back(values, c));
    } else {
        TRY(cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, keys, c.n, 0, BITS,
                                           c.stream));
    }
    return bring_back(keys, c);
}

// It needs fewer launches than the radix sort, and so can win on small inputs. In place, `input`
// is `output`, which is also how CUB's own in-place calls run it.
template <class K, class V = NoValue> cudaError_t merge_sort(Call c) {
    if (c.n > 1 << 22) return cudaErrorNotSupported;
    const auto input = static_cast<K*>(c.input), output = static_cast<K*>(c.output);
    if constexpr (HAS_VALUES<V>)
        return cub::DeviceMergeSort::SortPairsCopy(
            c.scratch, c.scratch_bytes, input, static_cast<V*>(c.values), output,
            static_cast<V*>(c.second), c.n, cuda::std::less<K>{}, c.stream);
    else
        return cub::DeviceMergeSort::StableSortKeysCopy(c.scratch, c.scratch_bytes, input, output,
                                                        c.n, cuda::std::less<K>{}, c.stream);
}

// CUB's radix sort takes values only from memory.
template <class K> cudaError_t argsort(Call c) {
    u32* indices = c.in_place ? static_cast<u32*>(c.second) : c.take<u32>(c.n);
    TRY(for_each(c.n, c.stream, [=] __device__(int i) { indices[i] = i; }));
    c.values = indices;
    return radix_sort<K, u32>(c);
}

// Sorts segments as one array, with each key's segment number above its own bits.
template <class V> cudaError_t sort_with_segment_numbers(Call c) {
    const auto input = static_cast<u32*>(c.input), output = static_cast<u32*>(c.output);
    if (c.in_place) return cudaErrorNotSupported;
    u64 *joined = c.take<u64>(c.n), *sorted = c.take<u64>(c.n);
    TRY(for_each(c.n, c.stream, [=] __device__(int i) {
        const int segment = cub::UpperBound(c.offsets, c.segments, i) - 1;
        joined[i] = u64(segment) << 32 | input[i];
    }));
    int bits = 32;
    while (u64(c.segments - 1) >> (bits - 32)) bits++;
    c.input = joined, c.output = sorted;
    TRY((radix_sort_bits<u64, V>(c, bits)));
    return for_each(c.n, c.stream, [=] __device__(int i) { output[i] = u32(sorted[i]); });
}

const Routes routes{
    {"sort u8", "RadixSort", radix_sort<u8>},
    {"sort u16", "RadixSort", radix_sort<u16>},
    {"sort u32", "RadixSort", radix_sort<u32>},
    {"sort u64", "RadixSort", radix_sort<u64>},
    {"sort f32", "RadixSort", radix_sort<float>},
    {"sort f64", "RadixSort", radix_sort<double>},
    {"sort u16+u32", "RadixSort", radix_sort<u16, u32>},
    {"sort u32+u32", "RadixSort", radix_sort<u32, u32>},
    {"sort u64+u32", "RadixSort", radix_sort<u64, u32>},
    {"sort u64+u64", "RadixSort", radix_sort<u64, u64>},
    {"sort f32+u32", "RadixSort", radix_sort<float, u32>},
    {"argsort u32", "RadixSort", argsort<u32>},
    {"argsort f32", "RadixSort", argsort<float>},
    {"sort u32", "MergeSort", merge_sort<u32>},
    {"sort u64", "MergeSort", merge_sort<u64>},
    {"sort u32+u32", "MergeSort", merge_sort<u32, u32>},
    {"sort u32 offsets", "wide keys, RadixSort", sort_with_segment_numbers<NoValue>,
     Kind::Composed},
    {"sort u32+u32 offsets", "wide keys, RadixSort", sort_with_segment_numbers<u32>,
     Kind::Composed},
};

} // namespace
