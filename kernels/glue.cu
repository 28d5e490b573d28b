// Fill, iota, copy, random numbers, gather and scatter.
#include "glue/philox.cuh"
#include "glue/tile.cuh"

#define GLUE_KERNEL(name, Params)                                                                  \
    extern "C" __global__ __launch_bounds__(GLUE_THREADS) void name(                               \
        const __grid_constant__ Params p)

using ByteStage = Stage<u8, GLUE_TILE_BYTES>;

// Writes each tile of `output`'s bytes from where `stage(first, bytes)` puts it in shared memory.
template <class StageTile> DEVICE void write_tiles(const Target& output, StageTile stage) {
    const u64 total = resolve(output.len) * output.item_bytes;
    for_each_tile(total, GLUE_TILE_BYTES, [&](u64 first, u32 bytes) {
        const void* staged = stage(first, bytes);
        __syncthreads();
        store_staged(output.start + first, staged, bytes);
        __syncthreads();
    });
}

// Makes vector `i` of `output`, counted from its first byte, `vector(i)`.
template <class Vector> DEVICE void generate(const Target& output, Vector vector) {
    __shared__ Stage<uint4, GLUE_TILE_BYTES / VECTOR_BYTES> stage;
    write_tiles(output, [&](u64 first, u32 bytes) {
        for (u32 i = threadIdx.x; i * VECTOR_BYTES < bytes; i += GLUE_THREADS)
            stage.items()[i] = vector(first / VECTOR_BYTES + i);
        return stage.bytes;
    });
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
    write_tiles(p.output, [&](u64 first, u32 bytes) {
        return Fetched<u8, GLUE_TILE_BYTES>(p.input, first, bytes).stage(stage);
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

// A thread moves words and not items, so that the lanes of a warp share a large item.
template <class Word, bool SCATTER> DEVICE void reorder(const ReorderParams& p) {
    constexpr u32 ROUNDS = REORDER_TILE_WORDS / GLUE_THREADS;
    // Items of no bytes have nothing to move, but their indices are still checked.
    const u32 item_words = max(p.item_words, 1);
    const auto item_of = [&](auto word) { return item_words == 1 ? word : word / item_words; };
    bool bad = false;
    for_each_tile(resolve(p.len) * item_words, REORDER_TILE_WORDS, [&](u64 first, u32 count) {
        const u64 first_item = item_of(first);
        const u32 skipped = u32(first - first_item * item_words);
        Word* items = static_cast<Word*>(p.items) + first;
        u64 indices[ROUNDS];
        u32 parts[ROUNDS];
        Word words[ROUNDS] = {};
        const u32 moved = p.item_words ? count : 0;
#pragma unroll
        for (u32 round = 0; round < ROUNDS; round++) {
            // Threads past the end repeat the last word's loads, which thus need no branches.
            const u32 i = min(round * GLUE_THREADS + threadIdx.x, count - 1);
            const u32 item = item_of(skipped + i);
            parts[round] = skipped + i - item * item_words;
            indices[round] = p.wide_indices ? static_cast<const u64*>(p.indices)[first_item + item]
                                            : static_cast<const u32*>(p.indices)[first_item + item];
            if (SCATTER && moved) words[round] = items[i];
        }
        const auto for_each_entry = [&](auto visit) {
#pragma unroll
            for (u32 round = 0, i = threadIdx.x; round < ROUNDS; round++, i += GLUE_THREADS) {
                bad |= indices[round] >= p.table_len;
                if (i >= moved || indices[round] >= p.table_len) continue;
                const u64 place = indices[round] * item_words + parts[round];
                visit(static_cast<Word*>(p.table)[place], words[round], items[i]);
            }
        };
        if (SCATTER) return for_each_entry([](Word& entry, Word& word, Word&) { entry = word; });
        // All the loads come before the stores, so that they overlap.
        for_each_entry([](Word& entry, Word& word, Word&) { word = entry; });
        for_each_entry([](Word&, Word& word, Word& item) { item = word; });
    });
    if (__syncthreads_or(bad) && threadIdx.x == 0) report_fault(p.fault, FAULT_BAD_INDEX);
}

#define REORDER_KERNELS(bytes, Word)                                                               \
    GLUE_KERNEL(gather_##bytes, ReorderParams) { reorder<Word, false>(p); }                        \
    GLUE_KERNEL(scatter_##bytes, ReorderParams) { reorder<Word, true>(p); }

REORDER_KERNELS(1, u8)
REORDER_KERNELS(2, u16)
REORDER_KERNELS(4, u32)
REORDER_KERNELS(8, u64)
REORDER_KERNELS(16, uint4)
