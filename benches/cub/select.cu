// Compaction, and runs of equal keys.
#include "route.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>
#if CUB_VERSION >= 300500
#include <cub/device/device_find.cuh>
#endif

namespace {

template <class T, int WIDTH, bool BACKWARD = false> cudaError_t compact(Call c) {
    return cub::DeviceSelect::Flagged(c.scratch, c.scratch_bytes,
                                      directed<BACKWARD>(static_cast<T*>(c.input), c.n),
                                      directed<BACKWARD>(flags_of<WIDTH>(c), c.n),
                                      static_cast<T*>(c.output), c.count(), c.n, c.stream);
}

cudaError_t flag_indices(Call c) {
    return cub::DeviceSelect::Flagged(c.scratch, c.scratch_bytes, thrust::counting_iterator<u32>(0),
                                      flags_of<8>(c), static_cast<u32*>(c.output), c.count(), c.n,
                                      c.stream);
}

struct Below {
    u32 threshold;
    __host__ __device__ bool operator()(u32 item) const { return item < threshold; }
};

cudaError_t filter(Call c) {
    return cub::DeviceSelect::If(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                 static_cast<u32*>(c.output), c.count(), c.n, Below{c.threshold},
                                 c.stream);
}

#if CUB_VERSION >= 300500
cudaError_t find(Call c) {
    return cub::DeviceFind::FindIf(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                   c.count(), Below{c.threshold}, c.n, c.stream);
}
#endif

cudaError_t unique(Call c) {
    return cub::DeviceSelect::Unique(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                     static_cast<u32*>(c.output), c.count(), c.n, c.stream);
}

cudaError_t run_lengths(Call c) {
    return cub::DeviceRunLengthEncode::Encode(
        c.scratch, c.scratch_bytes, static_cast<u32*>(c.input), static_cast<u32*>(c.output),
        static_cast<u32*>(c.second), c.count(), c.n, c.stream);
}

cudaError_t reduce_by_key(Call c) {
    return cub::DeviceReduce::ReduceByKey(c.scratch, c.scratch_bytes, static_cast<u32*>(c.input),
                                          static_cast<u32*>(c.output), static_cast<u32*>(c.values),
                                          static_cast<u32*>(c.second), c.count(),
                                          cuda::std::plus<>{}, c.n, c.stream);
}

const Routes routes{
    {"compact u8 flags8", "Select", compact<u8, 8>},
    {"compact u32 flags1", "Select", compact<u32, 1>},
    {"compact u32 flags8", "Select", compact<u32, 8>},
    {"compact u32 flags32", "Select", compact<u32, 32>},
    {"compact u32 flags32 backward", "Select", compact<u32, 32, true>},
    {"compact u64 flags8", "Select", compact<u64, 8>},
    {"compact u32 predicate", "Select", filter},
    {"compact u32 flags8 indices", "Select", flag_indices},
#if CUB_VERSION >= 300500
    {"compact u32 predicate find", "Find", find},
#endif
    {"unique u32", "Select", unique},
    {"run-lengths u32", "RunLengthEncode", run_lengths},
    {"reduce-by-key u32", "ReduceByKey", reduce_by_key},
};

} // namespace
