// What the benchmarks do on the device around a run: make inputs, compare outputs, and time.
// Each exported function returns a `cudaError_t`.
#include <cstdint>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

using u32 = uint32_t;
using u64 = unsigned long long;

#define EXPORT extern "C" [[gnu::visibility("default")]] int

namespace {

// In the order of `Distribution` in ../distribution.rs. The formulas repeat ../cpu/draw.rs.
enum class Distribution : u32 {
    Uniform,
    And3,
    Zipf,
    Few,
    Narrow,
    Normal,
    Sorted,
    Reversed,
    NearlySorted,
    Equal,
    Timestamps,
    Morton,
    Clusters,
    Nested,
    OneBucket,
    Crowded,
    Duplicates,
    Runs,
    Steps,
};

// Mirrors `Recipe` in ../distribution.rs.
struct Recipe {
    u64 n, seed, run_length;
    Distribution distribution;
    u32 bits;
    bool is_float;
};

__device__ u64 mix(u64 x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

__device__ double fraction(u64 word) { return (double(word >> 12) + 0.5) * 0x1p-52; }

__device__ double normal(u64 word) {
    return sqrt(-2 * log(fraction(word))) * cospi(2 * fraction(mix(word)));
}

__device__ u64 bell(u64 word) { return u64((normal(word) + 16) * 0x1p59); }

// Moves bit `i` to bit `2 * i`.
__device__ u64 spread(u64 half) {
    for (u64 shift = 16, mask = 0xffffffff; shift; shift /= 2) {
        mask ^= mask << shift;
        half = (half | half << shift) & mask;
    }
    return half;
}

// The key is the top `bits` of the result.
__device__ u64 draw(const Recipe& recipe, u64 i, u64 a) {
    using enum Distribution;
    const u64 b = mix(a), step = ~0ull / recipe.n, centre = mix(recipe.seed);
    const u32 bits = recipe.bits;
    switch (recipe.distribution) {
    case And3: return a & b & mix(b);
    case Zipf: return mix(u64(exp2(fraction(a) * log2(double(recipe.n)))));
    case Few: return mix(a % 256);
    case Narrow: return a >> bits / 2;
    case Normal: return bell(a);
    case Sorted: return i * step;
    case Reversed: return ~(i * step);
    case NearlySorted: return a % 100 ? i * step : b;
    case Equal: return centre;
    case Timestamps: return (centre >> 1) + ((i + a % 4096) * (step >> 1) >> bits / 4);
    case Morton: return spread(bell(a) >> 32) << 1 | spread(bell(mix(b)) >> 32);
    case Clusters: return mix(a % 1024) ^ b >> (bits - bits * 3 / 8);
    case Nested: return centre ^ b >> a % bits;
    case OneBucket: return a % 100 ? centre ^ b >> bits / 2 : b;
    case Crowded: return (a & ~0ull << 48) ^ b >> (bits - 4);
    case Duplicates: return mix(a % (recipe.n / 1000 + 1));
    case Runs: return mix(i / recipe.run_length);
    default: return a;
    }
}

__device__ double draw_float(const Recipe& recipe, u64 i, u64 a) {
    if (recipe.distribution == Distribution::Normal) return normal(a);
    if (recipe.distribution == Distribution::Steps) return double(a % 3) - 1;
    return fraction(draw(recipe, i, a));
}

template <class Body> __global__ void bench_tool(u64 n, Body body) {
    const u64 threads = u64(gridDim.x) * blockDim.x;
    for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += threads) body(i);
}

template <class Body> cudaError_t for_each(u64 n, cudaStream_t stream, Body body) {
    bench_tool<<<2048, 256, 0, stream>>>(n, body);
    return cudaGetLastError();
}

} // namespace

EXPORT generate(cudaStream_t stream, void* items, const Recipe* from) {
    const Recipe recipe = *from;
    return for_each(recipe.n, stream, [=] __device__(u64 i) {
        const u64 random = mix(i ^ recipe.seed << 40);
        if (recipe.is_float) {
            const double item = draw_float(recipe, i, random);
            // Adding zero turns -0 into +0. CUB takes the two as equal keys, and parprim does not.
            if (recipe.bits == 16) static_cast<__half*>(items)[i] = float(__half(item)) + 0.0f;
            if (recipe.bits == 32) static_cast<float*>(items)[i] = item;
            if (recipe.bits == 64) static_cast<double*>(items)[i] = item;
            return;
        }
        const u64 item = draw(recipe, i, random) >> (64 - recipe.bits);
        if (recipe.bits == 8) static_cast<uint8_t*>(items)[i] = item;
        if (recipe.bits == 16) static_cast<uint16_t*>(items)[i] = item;
        if (recipe.bits == 32) static_cast<u32*>(items)[i] = item;
        if (recipe.bits == 64) static_cast<u64*>(items)[i] = item;
    });
}

EXPORT random_flags(cudaStream_t stream, u32* words, u64 count, u32 width, u32 percent) {
    return for_each(count, stream, [=] __device__(u64 i) {
        u32 word = 0;
        for (u32 bit = 0; bit < 32; bit += width)
            word |= u32(mix(~(i * 32 + bit)) % 100 < percent) << bit;
        words[i] = word;
    });
}

EXPORT set_flags(cudaStream_t stream, u32* words, u32 width, const u32* indices, u64 count) {
    return for_each(count, stream, [=] __device__(u64 i) {
        const u64 bit = u64(indices[i]) * width;
        atomicOr(&words[bit / 32], 1u << bit % 32);
    });
}

// Lowers `*first` to the index of the first word that differs.
EXPORT compare(cudaStream_t stream, const u64* left, const u64* right, u64 words, u64* first) {
    return for_each(words, stream, [=] __device__(u64 i) {
        if (left[i] != right[i] && i < *static_cast<volatile u64*>(first)) atomicMin(first, i);
    });
}

EXPORT copy(cudaStream_t stream, void* to, const void* from, size_t bytes) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

EXPORT fill(cudaStream_t stream, void* to, int byte, size_t bytes) {
    return cudaMemsetAsync(to, byte, bytes, stream);
}

static cudaEvent_t started, stopped;

// Reading the zeros of `junk` leaves only clean, useless lines in L2, and keeps the stream busy
// while the caller queues its run.
EXPORT start_timer(cudaStream_t stream, uint4* junk, u64 vectors) {
    if (!started) cudaEventCreate(&started), cudaEventCreate(&stopped);
    const cudaError_t error = for_each(vectors / 4, stream, [=] __device__(u64 i) {
        u32 any = 0;
        for (int quarter = 0; quarter < 4; quarter++) any |= junk[quarter * (vectors / 4) + i].x;
        if (any) junk[i].y = any;
    });
    return error ? error : cudaEventRecord(started, stream);
}

EXPORT stop_timer(cudaStream_t stream, float* milliseconds) {
    if (const cudaError_t error = cudaEventRecord(stopped, stream)) return error;
    if (const cudaError_t error = cudaEventSynchronize(stopped)) return error;
    return cudaEventElapsedTime(milliseconds, started, stopped);
}
