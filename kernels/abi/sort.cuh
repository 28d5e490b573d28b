// What the sort's kernels and its host side share. docs/sort.md explains the method.
#pragma once
#include "abi/common.cuh"

// The three places where items can be. In place, the first two are one.
constexpr u32 INPUT = 0;
constexpr u32 OUTPUT = 1;
constexpr u32 SCRATCH = 2;

// Partitioning. The portable path has half the threads, and so half the bins. All but one
// warp of them have items.
constexpr u32 PARTITION_THREADS = 1024;
constexpr u32 FEWEST_BINS = 16;
constexpr u32 MOST_CELLS = 4096;
// The most items for each thread in a tile. Keys alone have half as many if they are 64 bits wide,
// and half again on the portable path.
constexpr u32 KEY_ITEMS = 24;
constexpr u32 STABLE_ITEMS = 16;
// A bucket has at most one bin for this many items, or one warp's worth.
constexpr u32 FEWEST_BIN_ITEMS = 256;
// The arena bytes that one tile needs at the fewest bins.
constexpr u32 LEAST_TILE_ARENA = FEWEST_BINS * 16 + 16;
constexpr u32 MOST_LEVELS = 30;

// Leaves, which one block sorts in shared memory.
constexpr u32 LEAF_ITEMS = 17;
constexpr u32 LEAF_SLACK = 16;
constexpr u32 LEAF_WARP_ITEMS = WARP * LEAF_ITEMS - LEAF_SLACK;
// Shared memory that comes before the bin counters.
constexpr u32 LEAF_SPARE_BYTES = 4 * (WARP + 4);
// Segments up to this long are sorted by one thread.
constexpr u32 TINY_ITEMS = 16;
constexpr u32 TINY_THREADS = 128;

// Dealing. The portable path has a quarter of the threads.
constexpr u32 DEAL_THREADS = 1024;
constexpr u32 DEAL_SAMPLES = 256;
constexpr u32 DEAL_ITEMS = 9;
constexpr u32 DEAL_VECTORS = 3;

// Turns a key into bits whose unsigned order is the order asked for.
struct KeyOrder {
    u64 flip;
    u64 negative_flip; // also flipped if the key's top bit is set
    u64 mask;          // the compared bits, once shifted down
    u32 low_bit;
    u32 partial; // whether some bits are not compared
};

struct Items {
    void* keys[3]; // by INPUT, OUTPUT and SCRATCH
    void* values[3];
    KeyOrder order;
    u32 word_bytes; // a value is moved as `words` words of this size
    u32 words;
    u32 indices; // whether the values of INPUT are positions, and so not in memory
};

// Rows, or offsets if there are any.
struct Spans {
    Length len;
    const void* offsets;
    u64 segments;
    u64 row_length;
    u64 row_pitch;
    u32 offset_bytes;
    u32 keep; // if not 0, only the first `keep` of each sorted row are written, with no gaps
};

// Items that are to be sorted among themselves, and whose ordered bits lie in `low..=high`.
struct Bucket {
    u64 start;  // where they are in `place`
    u64 target; // where they belong
    u64 count;
    u64 low;
    u64 high;
    u32 place;
    u16 only_moves; // they are all equal, or a leaf will sort them in OUTPUT
    u16 even;       // its neighbours differ in size no more than those of uniform random keys would
};

// A monotone map from ordered bits to bins. The bits are clamped to `low..=high` and scaled down
// to a step. The bin is then in proportion to the step, or comes from a table of cells of steps.
struct BinMap {
    u64 low;
    u64 high;
    u32 shift;
    u32 scale;
    u32 bins;
    u32 cells; // 0 if there is no table
    u32 cell_shift;
};

// A bucket while it is being split.
struct Split {
    Bucket bucket;
    BinMap map;
    u64 arena; // where its counts and table start, in bytes
    u32 tiles;
    u32 chunks;
    u32 first_tile;
    u32 first_chunk;
    u32 chunk_tiles;
    u32 arrivals;
    u32 action;
};

// Work that any block may take, item by item.
struct Phase {
    u32 items;
    u32 taken;
    u32 done;
    u32 padding[5];
};

struct Level {
    Phase survey;
    Phase count;
    Phase moving;
    u64 arena_used;
    u64 alike; // of a guess's sample, the keys that share a bin with their neighbour
    u64 padding[2];
};

// The segments that one warp sorts, those for a small block, and all other leaves.
constexpr u32 WARP_LEAVES = 0;
constexpr u32 SMALL_LEAVES = 1;
constexpr u32 LARGE_LEAVES = 2;
constexpr u32 SMALL_LEAF_THREADS = 128;

// All zero between runs.
struct Progress {
    Level levels[MOST_LEVELS];
    u32 leaves[3];
    u32 bad_offsets;
    u32 guessed; // whether the first split was a guess
    u32 exits;
};

struct Lists {
    Progress* progress;
    Bucket* buckets;
    u64* leaves[3]; // warp leaves are counted but not listed
    u32 most_buckets;
    u32 most_leaves[3];
    u32 leaf_capacity;
};

struct PartitionArgs {
    Items items;
    Lists lists;
    Length len;
    Split* splits;
    u32* split_of_tile;
    u32* split_of_chunk;
    u8* arena;
    u64 guess_room;     // the keys that a guess may spread over in SCRATCH
    u64 fewest_guessed; // the shortest sequence to guess for
    f32 arena_per_item; // a bucket may take this much for each item, and LEAST_TILE_ARENA more
    u32 segmented;      // whether the first buckets are already listed
    u32 tile_items;
    u32 chunk_tiles;
    u32 landed_value_bytes; // 0 if the values do not pass through shared memory
    u32 seed;
    u32 bin_items;       // the size of bin to aim for
    u32 tight_bin_items; // the same, for keys that are known to be even
    u32 merge_items;     // neighbouring bins join into leaves of up to this size
};

struct LeafArgs {
    Items items;
    Lists lists;
    Spans spans;
    u32 list;            // which of the three kinds of leaves to sort
    u32 span_batch;      // if not 0, take leaves from `spans`, this many segments at a time
    u32 counter_vectors; // the most 16-byte vectors of bin counters for each thread: an odd number
    u32 clears_progress;
};

struct DealArgs {
    Items items;
    Lists lists;
    Length len;
    u32 seed;
    u32 in_place;
};

struct SegmentArgs {
    Items items;
    Lists lists;
    Spans spans;
    u32* fault;
};
