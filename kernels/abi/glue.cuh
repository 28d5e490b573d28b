// The arguments of the glue and map kernels.
#pragma once
#include "abi/common.cuh"

constexpr u32 GLUE_THREADS = 256;
constexpr u32 GLUE_TILE_BYTES = 8192;
constexpr u32 REORDER_TILE_WORDS = 4 * GLUE_THREADS;
constexpr u32 PATTERN_BYTES = 256;

// Where a kernel writes one item after another.
struct Target {
    Length len;
    u64 item_bytes;
    u8* start;
};

// Sets the first `width` bytes of each item. If that is not all of it, `tile_items` is 1.
struct FillParams {
    Target output;
    u32 width;
    u32 tile_items;
    u64 pattern[PATTERN_BYTES / 8];
};

struct IotaParams {
    Target output;
    u64 start;
};

struct CopyParams {
    Target output;
    const u8* input;
};

struct RandomParams {
    Target output;
    u64 seed;
    u64 counter_low;
    u64 counter_high;
    u32 floats;
};

// A gather from `table` to `items`, or a scatter the other way.
struct ReorderParams {
    Length len;
    void* items;
    void* table;
    u64 table_len;
    const void* indices;
    u32* fault;
    u32 item_words;
    u32 wide_indices;
};

struct MapParams {
    Length len;
    const void* left;
    const void* right;
    void* output;
    // 1, or 0 if one right item serves every position.
    u32 right_step;
};
