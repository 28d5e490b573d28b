// Scans and reductions, whole and by segments.
#include "route.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#if CUB_VERSION >= 300500
#include <cub/device/device_segmented_scan.cuh>
#endif

namespace {

using Plus = cuda::std::plus<>;

template <class T, class Op = Plus, bool BACKWARD = false> cudaError_t scan(Call c) {
    const auto input = directed<BACKWARD>(static_cast<T*>(c.input), c.n);
    const auto output = directed<BACKWARD>(static_cast<T*>(c.output), c.n);
    if constexpr (cuda::std::is_same_v<Op, Plus>)
        return cub::DeviceScan::InclusiveSum(c.scratch, c.scratch_bytes, input, output, c.n,
                                             c.stream);
    else
        return cub::DeviceScan::InclusiveScan(c.scratch, c.scratch_bytes, input, output, Op{}, c.n,
                                              c.stream);
}

cudaError_t exclusive_scan(Call c) {
    return cub::DeviceScan::ExclusiveSum(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                         static_cast<u32*>(c.output), c.n, c.stream);
}

// The type of the initial value is what widens the sum.
cudaError_t widening_scan(Call c) {
    return cub::DeviceScan::InclusiveScanInit(c.scratch, c.scratch_bytes, static_cast<u8*>(c.input),
                                              static_cast<u32*>(c.output), Plus{}, u32{0}, c.n,
                                              c.stream);
}

// Lets head flags serve as keys, so that no pass has to turn them into segment numbers.
template <bool BACKWARD> struct NoHeadBetween {
    template <class Flag> __host__ __device__ bool operator()(Flag earlier, Flag later) const {
        return !(BACKWARD ? earlier : later);
    }
};

template <class T, int WIDTH, bool BACKWARD = false> cudaError_t scan_by_flags(Call c) {
    return cub::DeviceScan::InclusiveSumByKey(c.scratch, c.scratch_bytes,
                                              directed<BACKWARD>(flags_of<WIDTH>(c), c.n),
                                              directed<BACKWARD>(static_cast<T*>(c.input), c.n),
                                              directed<BACKWARD>(static_cast<T*>(c.output), c.n),
                                              c.n, NoHeadBetween<BACKWARD>{}, c.stream);
}

struct RowOf {
    u32 length;
    __host__ __device__ u32 operator()(u32 i) const { return i / length; }
};

cudaError_t scan_by_row_numbers(Call c) {
    return cub::DeviceScan::InclusiveSumByKey(
        c.scratch, c.scratch_bytes, tabulate(RowOf{u32(c.row_length)}), static_cast<u32*>(c.input),
        static_cast<u32*>(c.output), c.n, cuda::std::equal_to<>{}, c.stream);
}

cudaError_t scan_by_marked_heads(Call c) {
    u8* heads = c.take<u8>(c.n);
    TRY(cudaMemsetAsync(heads, 0, c.n, c.stream));
    TRY(for_each(c.segments, c.stream, [=] __device__(int i) { heads[c.offsets[i]] = 1; }));
    c.flags = heads;
    return scan_by_flags<u32, 8>(c);
}

cudaError_t reduce_by_scan(Call c) {
    u32 *reduced = static_cast<u32*>(c.output), *sums = c.take<u32>(c.n);
    c.output = sums;
    TRY(scan_by_marked_heads(c));
    return for_each(c.segments, c.stream,
                    [=] __device__(int i) { reduced[i] = sums[c.offsets[i + 1] - 1]; });
}

#if CUB_VERSION >= 300500
template <class Offsets> cudaError_t segmented_scan(Call c, Offsets offsets) {
    return cub::DeviceSegmentedScan::InclusiveSegmentedSum(
        c.scratch, c.scratch_bytes, static_cast<u32*>(c.input), static_cast<u32*>(c.output),
        offsets, offsets + 1, c.segments, c.stream);
}

cudaError_t scan_by_offsets(Call c) { return segmented_scan(c, c.offsets); }

struct RowStart {
    int length;
    __host__ __device__ int operator()(int row) const { return row * length; }
};

// It gives each row a block.
cudaError_t scan_by_row_starts(Call c) {
    if (c.row_length < 64) return cudaErrorNotSupported;
    return segmented_scan(c, tabulate(RowStart{c.row_length}));
}
#endif

template <class T> cudaError_t reduce(Call c) {
    return cub::DeviceReduce::Sum(c.scratch, c.scratch_bytes, static_cast<T*>(c.input),
                                  reinterpret_cast<T*>(c.scalars + 1), c.n, c.stream);
}

cudaError_t arg_max(Call c) {
    return cub::DeviceReduce::ArgMax(c.scratch, c.scratch_bytes, static_cast<float*>(c.input),
                                     reinterpret_cast<float*>(c.scalars + 1),
                                     reinterpret_cast<int64_t*>(c.scalars), int64_t{c.n}, c.stream);
}

cudaError_t reduce_by_offsets(Call c) {
    return cub::DeviceSegmentedReduce::Sum(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                           static_cast<u32*>(c.output), c.segments, c.offsets,
                                           c.offsets + 1, c.stream);
}

const Routes routes{
    {"scan u8", "Scan", scan<u8>},
    {"scan u16", "Scan", scan<u16>},
    {"scan u32", "Scan", scan<u32>},
    {"scan u64", "Scan", scan<u64>},
    {"scan f32", "Scan", scan<float>},
    {"scan f64", "Scan", scan<double>},
    {"scan f32 max", "Scan", scan<float, cuda::maximum<>>},
    {"scan u32 backward", "Scan", scan<u32, Plus, true>},
    {"scan u32 exclusive", "Scan", exclusive_scan},
    {"scan u8+u32", "Scan", widening_scan},
    {"scan u32 flags32", "ScanByKey", scan_by_flags<u32, 32>},
    {"scan u32 flags8", "ScanByKey", scan_by_flags<u32, 8>},
    {"scan u32 flags1", "ScanByKey", scan_by_flags<u32, 1>},
    {"scan f32 flags8 backward", "ScanByKey", scan_by_flags<float, 8, true>},
    {"scan u32 rows", "ScanByKey", scan_by_row_numbers},
#if CUB_VERSION >= 300500
    {"scan u32 rows", "SegmentedScan", scan_by_row_starts},
    {"scan u32 offsets", "SegmentedScan", scan_by_offsets},
#endif
    {"scan u32 offsets", "heads, ScanByKey", scan_by_marked_heads, Kind::Composed},
    {"reduce u32", "Reduce", reduce<u32>},
    {"reduce f32", "Reduce", reduce<float>},
    {"reduce f32 argmax", "Reduce", arg_max},
    {"reduce u32 offsets", "SegmentedReduce", reduce_by_offsets},
    {"reduce u32 offsets", "heads, ScanByKey, ends", reduce_by_scan, Kind::Composed},
};

} // namespace
