// How the table finds and calls the ways that CUB can do a job.
#pragma once

#include <cstdint>
#include <cub/version.cuh>
#include <cuda_runtime.h>
#include <initializer_list>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;

// The buffers and sizes of a case. Mirrors `Call` in shared/gpu/cub.rs.
struct Call {
    void *input, *values, *flags;
    int* offsets;
    void *output, *second;
    // A count or an index, then a value.
    u64* scalars;
    char* scratch;
    size_t scratch_bytes;
    cudaStream_t stream;
    int n, segments, row_length, k;
    u32 threshold;
    bool in_place;

    int* count() const { return reinterpret_cast<int*>(scalars); }

    // Sets aside the front of the scratch.
    template <class T> T* take(size_t items) {
        const size_t bytes = (items * sizeof(T) + 255) / 256 * 256;
        scratch += bytes, scratch_bytes -= bytes;
        return reinterpret_cast<T*>(scratch - bytes);
    }
};

// Mirrors `Kind` in shared/gpu/cub.rs.
enum class Kind : int {
    // CUB's own calls, with the very result that is asked for.
    Exact,
    // As `Exact`, but equal keys may come with other values.
    AnyTies,
    // An algorithm that a user could write over CUB, with kernels of their own.
    Composed,
};

// `run` returns `cudaErrorNotSupported` for a size at which the route is hopeless.
struct Route {
    const char *job, *name;
    cudaError_t (*run)(Call);
    Kind kind = Kind::Exact;
};

// Adds routes to the library's list as it loads.
struct Routes {
    Routes(std::initializer_list<Route> routes);
};

#define TRY(call)                                                                                  \
    if (const cudaError_t error = (call)) return error

struct NoValue {};

// An iterator whose item `i` is `function(i)`.
template <class Function> auto tabulate(Function function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

struct BitAt {
    const u8* bytes;
    __host__ __device__ u8 operator()(int i) const { return bytes[i >> 3] >> (i & 7) & 1; }
};

template <int WIDTH> auto flags_of(const Call& call) {
    if constexpr (WIDTH == 1)
        return tabulate(BitAt{static_cast<const u8*>(call.flags)});
    else if constexpr (WIDTH == 8)
        return static_cast<const u8*>(call.flags);
    else
        return static_cast<const u32*>(call.flags);
}

template <bool BACKWARD, class Iterator> auto directed(Iterator first, int n) {
    if constexpr (BACKWARD)
        return thrust::make_reverse_iterator(first + n);
    else
        return first;
}

template <class Body> __global__ void for_each_kernel(int n, Body body) {
    for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) body(i);
}

template <class Body> cudaError_t for_each(int n, cudaStream_t stream, Body body) {
    for_each_kernel<<<n / 1024 + 1, 256, 0, stream>>>(n, body);
    return cudaGetLastError();
}
