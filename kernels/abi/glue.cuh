// The arguments of the glue and map kernels.
#pragma once
#include "abi/common.cuh"

constexpr u32 GLUE_THREADS = 256;
constexpr u32 FILL_TILE_BYTES = 8192;
constexpr u32 REORDER_TILE_WORDS = 4 * GLUE_THREADS;
constexpr u32 SHORT_REORDER_ROWS = 2;
constexpr u32 PATTERN_BYTES = 256;

// Where a kernel writes one item after another.
struct Target {
    Length len;
    u8* start;
    u32 item_bytes;
    // The bytes before the first cache line that starts a vector or more into the output.
    u32 head;
};

// Sets the first `width` bytes of each item. If that is not all of it, `tile_items` is 1.
struct FillParams {
    Target output;
    u32 width;
    u32 tile_items;
    u64 pattern[PATTERN_BYTES / 8];
};

struct FillVectorsParams {
    Target output;
    u64 vector[2];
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

// Each vector of the output is the one before it, with `step` added to each of its words.
struct ShortRampParams {
    u8* output;
    u32 bytes;
    u32 step;
    u32 first[4];
};

struct ShortCopyParams {
    void* output;
    const void* input;
    u32 words;
};

struct ShortReorderParams {
    void* items;
    void* table;
    const u32* indices;
    u32 len;
    u32 table_len;
    u32* fault;
};

struct MapParams {
    Length len;
    const void* left;
    const void* right;
    void* output;
    // 1, or 0 if one right item serves every position.
    u32 right_step;
    // Whether the run goes in packs, for which the buffers are then aligned.
    u32 packed;
};
