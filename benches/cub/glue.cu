// Fill, iota, copy, gather, scatter, map and zip.
#include "route.cuh"

#include <cub/device/device_transform.cuh>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/system/cuda/execution_policy.h>

namespace {

// Mirrors `FILLED` in shared/elementwise.rs.
constexpr int FILLED = 7;

auto on_stream(const Call& c) { return thrust::cuda::par_nosync.on(c.stream); }

template <class T> cudaError_t thrust_fill(Call c) {
    thrust::fill_n(on_stream(c), static_cast<T*>(c.output), c.n, T(FILLED));
    return cudaGetLastError();
}

cudaError_t fill_bytes(Call c) { return cudaMemsetAsync(c.output, FILLED, c.n, c.stream); }

cudaError_t sequence(Call c) {
    thrust::sequence(on_stream(c), static_cast<u32*>(c.output), static_cast<u32*>(c.output) + c.n);
    return cudaGetLastError();
}

template <class T> cudaError_t copy(Call c) {
    return cudaMemcpyAsync(c.output, c.input, c.n * sizeof(T), cudaMemcpyDeviceToDevice, c.stream);
}

template <class T> cudaError_t gather(Call c) {
    const auto indices = static_cast<u32*>(c.values);
    thrust::gather(on_stream(c), indices, indices + c.n, static_cast<T*>(c.input),
                   static_cast<T*>(c.output));
    return cudaGetLastError();
}

template <class T> cudaError_t scatter(Call c) {
    const auto input = static_cast<T*>(c.input);
    thrust::scatter(on_stream(c), input, input + c.n, static_cast<u32*>(c.values),
                    static_cast<T*>(c.output));
    return cudaGetLastError();
}

struct TwiceAndOne {
    __host__ __device__ float operator()(float item) const { return item * 2 + 1; }
};

// The promise lets CUB use bulk copies.
template <class Inputs, class Function>
cudaError_t transform(Call c, Inputs inputs, Function function) {
    return cub::DeviceTransform::Transform(inputs, static_cast<float*>(c.output), c.n,
                                           cuda::proclaim_copyable_arguments(function), c.stream);
}

cudaError_t map(Call c) { return transform(c, static_cast<float*>(c.input), TwiceAndOne{}); }

struct SumOfTwo {
    __host__ __device__ float operator()(float left, float right) const { return left + right; }
};

cudaError_t zip(Call c) {
    const auto left = static_cast<float*>(c.input), right = static_cast<float*>(c.values);
    return transform(c, cuda::std::make_tuple(left, right), SumOfTwo{});
}

const Routes routes{
    {"fill u8", "memset", fill_bytes},
    {"fill u8", "thrust::fill", thrust_fill<u8>},
    {"fill u32", "thrust::fill", thrust_fill<u32>},
    {"fill u64", "thrust::fill", thrust_fill<u64>},
    {"iota u32", "thrust::sequence", sequence},
    {"copy u8", "memcpy", copy<u8>},
    {"copy u32", "memcpy", copy<u32>},
    {"copy u64", "memcpy", copy<u64>},
    {"gather u8", "thrust::gather", gather<u8>},
    {"gather u32", "thrust::gather", gather<u32>},
    {"gather u64", "thrust::gather", gather<u64>},
    {"scatter u8", "thrust::scatter", scatter<u8>},
    {"scatter u32", "thrust::scatter", scatter<u32>},
    {"scatter u64", "thrust::scatter", scatter<u64>},
    {"map f32", "Transform", map},
    {"zip f32", "Transform", zip},
};

} // namespace
