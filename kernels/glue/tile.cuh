// Tiles that pass through shared memory, so that global memory sees whole aligned vectors whatever
// the size and alignment of the items. No byte outside a tile is touched.
#pragma once
#include "abi/glue.cuh"
#include "common.cuh"
#include "vector.cuh"

// Calls `body(first, count)` for this block's share of the tiles of `len` things.
template <class Body> DEVICE void for_each_tile(u64 len, u32 tile, Body body) {
#pragma unroll 1
    for (u64 first = u64(blockIdx.x) * tile; first < len; first += u64(gridDim.x) * tile)
        body(first, u32(min(len - first, u64(tile))));
}

// Bytes of global memory, as a head that reaches a cache line, then vectors, then a tail.
struct Cut {
    u32 head, vectors;

    DEVICE Cut(const void* start, u32 bytes)
        : head(min(bytes, u32(0 - u64(start)) % LINE_BYTES)),
          vectors((bytes - head) / VECTOR_BYTES) {}

    // The byte of the head or tail that this thread moves, if that is within the range.
    DEVICE u32 loose_byte() const {
        static_assert(GLUE_THREADS >= LINE_BYTES + VECTOR_BYTES);
        return threadIdx.x + (threadIdx.x < head ? 0 : vectors * VECTOR_BYTES);
    }
};

// Shared memory for `ITEMS` items at any offset within a vector, and a word to read past them.
template <class T, u32 ITEMS> struct Stage {
    alignas(T) alignas(uint4) u8 bytes[ITEMS * sizeof(T) + 2 * VECTOR_BYTES];

    DEVICE T* items() { return reinterpret_cast<T*>(bytes); }
};

// A tile on its way in. Fetching is apart from staging so that the loads of several tiles overlap.
template <class T, u32 ITEMS> class Fetched {
    static constexpr u32 ROUNDS = div_ceil<u32>(ITEMS * sizeof(T), GLUE_THREADS* VECTOR_BYTES);

    const u8* from;
    u32 bytes;
    Cut cut;
    uint4 vectors[ROUNDS];
    u8 loose;

public:
    DEVICE Fetched(const void* items, u64 first, u32 count)
        : from(static_cast<const u8*>(items) + first * sizeof(T)), bytes(count * sizeof(T)),
          cut(from, bytes) {
        const uint4* body = reinterpret_cast<const uint4*>(from + cut.head);
#pragma unroll
        for (u32 round = 0, i = threadIdx.x; round < ROUNDS; round++, i += GLUE_THREADS)
            vectors[round] = i < cut.vectors ? body[i] : uint4{};
        loose = cut.loose_byte() < bytes ? from[cut.loose_byte()] : 0;
    }

    // Returns where the items will be after a barrier.
    DEVICE const T* stage(Stage<T, ITEMS>& stage) const {
        u8* to = stage.bytes + u64(from) % VECTOR_BYTES;
        uint4* body = reinterpret_cast<uint4*>(to + cut.head);
#pragma unroll
        for (u32 round = 0, i = threadIdx.x; round < ROUNDS; round++, i += GLUE_THREADS)
            if (i < cut.vectors) body[i] = vectors[round];
        if (cut.loose_byte() < bytes) to[cut.loose_byte()] = loose;
        return reinterpret_cast<const T*>(to);
    }
};

// The vector at any address within a `Stage`.
DEVICE uint4 staged_vector(const u8* from) {
    if (u64(from) % VECTOR_BYTES == 0) return *reinterpret_cast<const uint4*>(from);
    const u32 skew = u64(from) % sizeof(u32);
    const u32* words = reinterpret_cast<const u32*>(from - skew);
    const auto word = [&](u32 i) { return __funnelshift_r(words[i], words[i + 1], 8 * skew); };
    return {word(0), word(1), word(2), word(3)};
}

// Copies `bytes` from a `Stage` to global memory.
DEVICE void store_staged(u8* to, const void* staged, u32 bytes) {
    const u8* from = static_cast<const u8*>(staged);
    const Cut cut(to, bytes);
#pragma unroll 1
    for (u32 i = threadIdx.x; i < cut.vectors; i += GLUE_THREADS) {
        const u32 offset = cut.head + i * VECTOR_BYTES;
        *reinterpret_cast<uint4*>(to + offset) = staged_vector(from + offset);
    }
    if (cut.loose_byte() < bytes) to[cut.loose_byte()] = from[cut.loose_byte()];
}
