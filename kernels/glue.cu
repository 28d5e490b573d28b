// Fill, iota, copy, random numbers, gather and scatter.
#include "glue/philox.cuh"
#include "glue/reorder.cuh"
#include "glue/short.cuh"
#include "glue/tile.cuh"
#include "glue/vectors.cuh"

#define GLUE_KERNEL(name, Params)                                                                  \
    extern "C" __global__ __launch_bounds__(GLUE_THREADS) void name(                               \
        const __grid_constant__ Params p)

// For items that fill a vector exactly.
GLUE_KERNEL(fill_vectors, FillVectorsParams) {
    generate(p.output, [&](u64) { return bit_cast<Vector>(p.vector); });
}

GLUE_KERNEL(fill, FillParams) {
    __shared__ Stage<u8, FILL_TILE_BYTES> stage;
    const u64 len = resolve(p.output.len);
    const u8* pattern = reinterpret_cast<const u8*>(p.pattern);
    const u32 staged = u32(min(len, u64(p.tile_items))) * p.width;
    for (u32 i = threadIdx.x; i < staged; i += GLUE_THREADS) stage.bytes[i] = pattern[i % p.width];
    __syncthreads();
    for_each_tile(len, p.tile_items, [&](u64 first, u32 count) {
        store_staged(p.output.start + first * p.output.item_bytes, stage.bytes, count * p.width);
    });
}

GLUE_KERNEL(iota_4, IotaParams) {
    generate(p.output, [&](u64 i) {
        const u32 first = u32(p.start + 4 * i);
        return Vector{first, first + 1, first + 2, first + 3};
    });
}

GLUE_KERNEL(iota_8, IotaParams) {
    generate(p.output, [&](u64 i) {
        return bit_cast<Vector>(ulonglong2{p.start + 2 * i, p.start + 2 * i + 1});
    });
}

GLUE_KERNEL(short_ramp, ShortRampParams) { write_ramp(p); }

GLUE_KERNEL(copy, CopyParams) {
    const u32 lead = u64(p.input) % VECTOR_BYTES;
    const Vector* vectors = reinterpret_cast<const Vector*>(p.input - lead);
    write_vectors(
        p.output, lead, [&](u64 i) { return vectors[i]; }, [&](u64 at) { return p.input[at]; });
}

GLUE_KERNEL(random_numbers, RandomParams) {
    generate(p.output, [&](u64 i) {
        const u64 low = p.counter_low + i;
        const uint4 bits = philox(p.seed, low, p.counter_high + (low < i));
        if (!p.floats) return bits;
        return p.output.item_bytes == sizeof(f64) ? as_f64_fractions(bits) : as_f32_fractions(bits);
    });
}

#define WORD_KERNELS(bytes, Word)                                                                  \
    GLUE_KERNEL(gather_##bytes, ReorderParams) { reorder<Word, false>(p); }                        \
    GLUE_KERNEL(scatter_##bytes, ReorderParams) { reorder<Word, true>(p); }                        \
    GLUE_KERNEL(short_gather_##bytes, ShortReorderParams) {                                        \
        short_reorder<Word, false, SHORT_REORDER_ROWS>(p);                                         \
    }                                                                                              \
    GLUE_KERNEL(short_scatter_##bytes, ShortReorderParams) {                                       \
        short_reorder<Word, true, SHORT_REORDER_ROWS>(p);                                          \
    }                                                                                              \
    GLUE_KERNEL(shortest_gather_##bytes, ShortReorderParams) { short_reorder<Word, false, 1>(p); } \
    GLUE_KERNEL(shortest_scatter_##bytes, ShortReorderParams) { short_reorder<Word, true, 1>(p); } \
    GLUE_KERNEL(short_copy_##bytes, ShortCopyParams) { short_copy<Word>(p); }

WORD_KERNELS(1, u8)
WORD_KERNELS(2, u16)
WORD_KERNELS(4, u32)
WORD_KERNELS(8, u64)
WORD_KERNELS(16, Vector)
