// Fill, iota, copy, random numbers, gather and scatter.
#include "glue/philox.cuh"
#include "glue/reorder.cuh"
#include "glue/tile.cuh"

#define GLUE_KERNEL(name, Params)                                                                  \
    extern "C" __global__ __launch_bounds__(GLUE_THREADS) void name(                               \
        const __grid_constant__ Params p)

using ByteStage = Stage<u8, GLUE_TILE_BYTES>;

// Calls `body(first, bytes)` for this block's tiles of `output`'s bytes.
template <class Body> DEVICE void for_each_byte_tile(const Target& output, Body body) {
    for_each_tile(resolve(output.len) * output.item_bytes, GLUE_TILE_BYTES, body);
}

// Writes out a tile that the block has just staged, and frees the stage.
DEVICE void write_tile(u8* to, const void* staged, u32 bytes) {
    __syncthreads();
    store_staged(to, staged, bytes);
    __syncthreads();
}

// Makes vector `i` of `output`, counted from its first byte, `vector(i)`.
template <class Vector> DEVICE void generate(const Target& output, Vector vector) {
    __shared__ Stage<uint4, GLUE_TILE_BYTES / VECTOR_BYTES> stage;
    for_each_byte_tile(output, [&](u64 first, u32 bytes) {
        u8* to = output.start + first;
        const bool direct = (u64(to) | bytes) % VECTOR_BYTES == 0;
        uint4* vectors = direct ? reinterpret_cast<uint4*>(to) : stage.items();
        for (u32 i = threadIdx.x; i * VECTOR_BYTES < bytes; i += GLUE_THREADS)
            vectors[i] = vector(first / VECTOR_BYTES + i);
        if (!direct) write_tile(to, stage.bytes, bytes);
    });
}

// For items that fill a vector exactly, which the pattern then holds.
GLUE_KERNEL(fill_vectors, FillParams) {
    generate(p.output,
             [&](u64) { return bit_cast<uint4>(ulonglong2{p.pattern[0], p.pattern[1]}); });
}

GLUE_KERNEL(fill, FillParams) {
    __shared__ ByteStage stage;
    const u64 len = resolve(p.output.len);
    const u8* pattern = reinterpret_cast<const u8*>(p.pattern);
    const u32 staged = u32(min(len, u64(p.tile_items))) * p.width;
    for (u32 i = threadIdx.x; i < staged; i += GLUE_THREADS) stage.bytes[i] = pattern[i % p.width];
    __syncthreads();
    for_each_tile(len, p.tile_items, [&](u64 first, u32 count) {
        store_staged(p.output.start + first * p.output.item_bytes, stage.bytes, count * p.width);
    });
}

GLUE_KERNEL(iota, IotaParams) {
    generate(p.output, [&](u64 i) {
        const u64 wide = p.start + 2 * i;
        const u32 narrow = u32(p.start + 4 * i);
        return p.output.item_bytes == sizeof(u64)
                   ? bit_cast<uint4>(ulonglong2{wide, wide + 1})
                   : uint4{narrow, narrow + 1, narrow + 2, narrow + 3};
    });
}

GLUE_KERNEL(copy, CopyParams) {
    __shared__ ByteStage stage;
    for_each_byte_tile(p.output, [&](u64 first, u32 bytes) {
        const Fetched<u8, GLUE_TILE_BYTES> tile(p.input, first, bytes);
        write_tile(p.output.start + first, tile.stage(stage), bytes);
    });
}

GLUE_KERNEL(random_numbers, RandomParams) {
    generate(p.output, [&](u64 i) {
        const u64 low = p.counter_low + i;
        const uint4 bits = philox(p.seed, low, p.counter_high + (low < i));
        if (!p.floats) return bits;
        return p.output.item_bytes == sizeof(f64) ? as_f64_fractions(bits) : as_f32_fractions(bits);
    });
}

#define REORDER_KERNELS(bytes, Word)                                                               \
    GLUE_KERNEL(gather_##bytes, ReorderParams) { reorder<Word, false>(p); }                        \
    GLUE_KERNEL(scatter_##bytes, ReorderParams) { reorder<Word, true>(p); }

REORDER_KERNELS(1, u8)
REORDER_KERNELS(2, u16)
REORDER_KERNELS(4, u32)
REORDER_KERNELS(8, u64)
REORDER_KERNELS(16, uint4)
