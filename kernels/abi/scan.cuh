// The arguments of the scan family's kernels. docs/scan.md explains the terms.
#pragma once
#include "abi/common.cuh"
#include "abi/units.cuh"

constexpr u32 MOST_THREADS = 256;

// Tiles in a group of the look-back: one for each lane.
constexpr u32 GROUP_TILES = WARP;

// A tile that is cut by offsets starts its frame at a multiple of this many items.
constexpr u32 FRAME_ALIGNMENT = 32;

// A filter keeps items up to this size in shared memory, and reads larger ones where they are.
constexpr u32 MOST_STAGED_BYTES = 64;

// The rows of a warp in the two sizes of each kernel for short inputs.
constexpr u32 SHORTEST_ROWS = 1;
constexpr u32 SHORT_ROWS = 4;

// The largest item that a user's operator may take.
constexpr u32 MOST_OPERAND_BYTES = 512;

// Where marks come from.
constexpr u32 MARKS_NONE = 0;
constexpr u32 MARKS_FLAGS = 1;
constexpr u32 MARKS_KEYS = 2;
constexpr u32 MARKS_ROWS = 3;
constexpr u32 MARKS_OFFSETS = 4;

// The items that start a segment, or that a compaction keeps.
struct Marks {
    u32 source;
    // The width of a flag, key or offset.
    u32 bits;
    const u8* data;
    // Where flags of one bit start in their first byte.
    u32 first_bit;
    // A set bit at each multiple of the rows' pitch.
    u32 comb;
    // With no marks, all the items are one row.
    u64 row_length;
    u64 row_pitch;
    // The rows of the whole buffer, whatever the count on the device.
    u64 row_count;
    u64 offset_count;
    // How many offsets come before each tile. If null, each tile searches for itself.
    u64* splits;
    u32* fault;
};

// The built-in operators, with those that differ only by a mask taken as one.
constexpr u32 OP_SUM = 0;
constexpr u32 OP_PRODUCT = 1;
constexpr u32 OP_EXTREME = 2;
constexpr u32 OP_BITWISE = 3;
constexpr u32 OP_FLOAT_SUM = 4;
constexpr u32 OP_FLOAT_PRODUCT = 5;
constexpr u32 OP_FLOAT_EXTREME = 6;

// scan/operators.cuh and scan/folds.cuh say what the masks mean to each.
struct Operation {
    u32 kind;
    u64 mask;
    u64 other_mask;
};

// Which items a compaction by flags fetches into L2 before it needs them: none, those of tiles that
// keep many, or all.
constexpr u32 FETCH_NONE = 0;
constexpr u32 FETCH_DENSE = 1;
constexpr u32 FETCH_ALL = 2;

// A tile's size, and where its parts are in shared memory. The items are at the start.
struct Layout {
    u32 per_thread;
    // How many tiles ahead of its own a block fetches into L2.
    u32 ahead;
    // A tile starts to load only once the tile this far before it has posted. Zero lets all start.
    u32 window;
    u32 fetches_items;
    // Whether the output is too large to be of use in L2.
    u32 streams;
    u32 staged_at;
    u32 bitmap_at;
    u32 list_at;
    u32 parked_at;
};

// Where each segment has a block: the even parts of the items that share out the long segments.
struct Strips {
    // The first this many blocks have one each.
    u32 count;
    // A segment is long if it has more items than this.
    u32 size;
    // Whether the items are few enough to be fetched into L2 all at once.
    u32 fetch;
};

// What a plan keeps between runs. It starts as zeros.
struct Counters {
    // The epoch in the high half, and the next ticket in the low.
    u64 ticket;
    // The complement of the least index that a search has found. Zero between runs.
    u64 found;
};

struct Scratch {
    Counters* counters;
    u64* words;
    u32 word_count;
};

// What every kernel of the family takes.
struct Pass {
    Length len;
    const u8* input;
    u64 item_bytes;
    u32 backward;
    Layout layout;
    Strips strips;
    Scratch scratch;
    Marks marks;
    Operation operation;
};

struct ScanArgs {
    u8* output;
    u8* total;
    u32 exclusive;
    // The sign bit of a signed input that is widened, or zero.
    u32 sign_bit;
};

struct ReduceArgs {
    u8* output;
    u64* indices;
    // Takes the key of each run.
    u8* unique;
    u64* count;
};

// Each output but the count may be null.
struct CompactArgs {
    u8* kept;
    u8* rejected;
    u8* indices;
    u8* lengths;
    u64* count;
    u32 index_bytes;
    // Items are moved in pieces of this size, which divides their size and addresses.
    u32 piece_bytes;
};

struct CompactParams {
    Pass pass;
    CompactArgs args;
};

struct SplitArgs {
    Length len;
    Marks marks;
    u32 frame;
};
