// What the sort's kernels and its host side share. docs/sort.md explains the method.
#pragma once
#include "abi/common.cuh"

// The three places where items can be. In place, the first two are one.
constexpr u32 INPUT = 0;
constexpr u32 OUTPUT = 1;
constexpr u32 SCRATCH = 2;

// Partitioning. The portable path has half the threads, and so half the bins.
constexpr u32 PARTITION_THREADS = 512;
constexpr u32 FEWEST_BINS = 8;
// A bucket has at most one bin for this many items, or one warp's worth.
constexpr u32 FEWEST_BIN_ITEMS = 256;
// A tile has this many items for each thread if they are keys alone of up to 32 bits, and otherwise
// as many as a leaf. Its length is a multiple of TILE_STEP.
constexpr u32 KEY_TILE_ITEMS = 24;
constexpr u32 TILE_STEP = 32;
// The shared memory for each thread of the map of a job's runs, in quarters of a byte.
constexpr u32 MAP_QUARTER_BYTES = 29;
// A word of the arena holds this many entries of a table's column.
constexpr u32 WORD_TILES = 4;
// The arena words that a bucket of that many tiles needs at the fewest bins.
constexpr u32 LEAST_ARENA = 2 * FEWEST_BINS + 1;
constexpr u32 MOST_LEVELS = 36;

// Leaves, which one block sorts in shared memory.
constexpr u32 LEAF_ITEMS = 17;
constexpr u32 SHORT_LEAF_ITEMS = 5;
constexpr u32 LEAF_SLACK = 16;
constexpr u32 LEAF_WARP_ITEMS = WARP * LEAF_ITEMS - LEAF_SLACK;
// Shared memory that comes before the bin counters.
constexpr u32 LEAF_SPARE_BYTES = 4 * (WARP + 4);
// The 16-byte vectors of bin counters for each thread, which are odd numbers. Five are about a bin
// for each key. There are fewer where that much shared memory would leave too little for L1.
constexpr u32 LEAF_VECTORS = 5;
constexpr u32 FEWER_LEAF_VECTORS = 3;
// Segments up to this long are sorted by one thread.
constexpr u32 TINY_ITEMS = 16;
constexpr u32 TINY_THREADS = 128;

// Dealing. The portable path has a quarter of the threads.
constexpr u32 DEAL_THREADS = 1024;
constexpr u32 DEAL_SAMPLES = 256;
constexpr u32 DEAL_ITEMS = 9;

// Ranking. A block has fewer than 2^depth items of its own.
constexpr u32 RANK_THREADS = 1024;
constexpr u32 LEAST_RANK_DEPTH = 5;
constexpr u32 MOST_RANK_DEPTH = 8;

// Passes by digit. The portable path has a quarter of the threads.
constexpr u32 DIGIT_THREADS = 1024;
constexpr u32 PASS_BITS = 8;
constexpr u32 DIGITS = 1 << PASS_BITS;
constexpr u32 MOST_PASSES = 4;
// The items of a tile for each thread. On the tuned path, a whole block has the most if the keys
// have up to 32 bits, and shorter tiles have half a block and may have fewer.
constexpr u32 MOST_DIGIT_ITEMS = 21;
constexpr u32 DIGIT_ITEMS = 17;
constexpr u32 FEWER_DIGIT_ITEMS = 9;
constexpr u32 FEWEST_DIGIT_ITEMS = 5;
constexpr u32 GROUP_CHUNKS = 12;
constexpr u32 MOST_GROUPS = 43;
constexpr u32 MOST_CHUNKS = MOST_GROUPS * GROUP_CHUNKS;

// Turns a key into bits whose unsigned order is the order asked for.
struct KeyOrder {
    u64 flip;
    u64 negative_flip; // also flipped if the key's top bit is set
    u64 mask;          // the compared bits, once shifted down
    u32 low_bit;
    u32 unused_bits; // of 32, above a narrow key
    u32 partial;     // whether some bits are not compared
};

struct Items {
    void* keys[3]; // by INPUT, OUTPUT and SCRATCH
    void* values[3];
    KeyOrder order;
    u32 key_bytes;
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

// Where some items are: side by side from `start` on, or as one run in each tile from there on.
struct Source {
    u64 start;
    u32 column; // the arena word from which a table gives where each run begins in its tile
    u32 width;  // how many words later it gives where each ends, or 0 if there are no runs
    u32 tiles;  // more than a column holds, if the next columns' runs follow
    u16 skip;   // the runs' first items that are not among these
    u16 place;
};

// Items that are to be sorted among themselves, and whose ordered bits lie in `low..=high`.
struct Bucket {
    u64 target; // where they belong
    u64 count;
    u64 low;
    u64 high;
};

// A bucket that waits for its survey.
struct Listing {
    Bucket bucket;
    Source source;
    u32 first_job;
    u32 lost_bet; // whether its sample has misled once
};

// A monotone map from ordered bits to bins. The bits are clamped to `low..=high`, shifted down to a
// step, and scaled. If `scale` is 0, the arena has the bins' bounds. Then a float's bin is `slope`
// times its distance from `origin`, or if `slope` is 0 too, is found by a search.
struct BinMap {
    u64 low;
    u64 high;
    u16 shift;
    u16 half; // whether 16-bit floats are read as IEEE halves, or else as the top of an f32
    u32 scale;
    f32 origin;
    f32 slope;
    u32 bins;
    u32 arena; // the first word of the split's tables
};

// A bucket while it is being split.
struct Split {
    Bucket bucket;
    BinMap map;
    u32 tiles;
    u16 task;
    u16 place; // where its tiles go
};

// What one block does at a time: a tile or a leaf.
struct Job {
    Source source;
    u64 target;
    u32 split;
    u16 count;
    u8 task;
    u8 place; // where the items go
};

// Work that any block may take, item by item.
struct Phase {
    // The items listed, above how many of the phase before are done. One load then says both that
    // this phase may start and how long it is.
    u64 listed_and_done;
    u32 taken;
    u32 arena_used; // by a survey
    u32 padding[4];
};

// Each phase follows the one before in memory, from level to level too.
struct Level {
    Phase divide;
    Phase survey;
    Phase jobs;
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
    u64 listed_items; // of the segments that are buckets
    u32 exits;
};

struct Lists {
    Progress* progress;
    Listing* buckets;
    u64* leaves[3]; // warp leaves are counted but not listed
    u32 most_buckets;
    u32 most_leaves[3];
    u32 tile_items;
};

struct PartitionArgs {
    Items items;
    Lists lists;
    Length len;
    Split* splits;
    Job* jobs[2]; // by the parity of the level
    u64* arena;
    u32* yielded;       // if not null, set to leave uneven keys to the next launch
    u32 arena_words;    // for each parity
    f32 arena_per_item; // the words that a bucket may take for each of its items
    u32 map_at;         // the byte of shared memory where the map of runs is
    u32 segmented;      // whether the first buckets are already listed
    u32 seed;
    u32 bin_items;   // the size of bin to aim for
    u32 merge_items; // neighbouring bins join into leaves of up to this size
    u32 lone_items;  // a bin of this many equal keys joins no other
};

struct LeafArgs {
    Items items;
    Lists lists;
    Spans spans;
    u32* fault;     // null if an earlier launch has checked and listed the segments
    u32 list;       // which of the three kinds of leaves to sort
    u32 span_batch; // if not 0, take leaves from `spans`, this many segments at a time
    u32 too_few;    // of those, it sorts the ones with more items than this, up to `most`
    u32 most;
    u32 ends_run;
};

struct DealArgs {
    Items items;
    Lists lists;
    Length len;
    u32 seed;
    u32 in_place;
};

struct RankArgs {
    Items items;
    Length len;
    u32 keep;  // how many of the first are written
    u32 share; // the items of each block
    u32 depth;
    u32 place; // where they go
};

// How many items of some chunks have no more than each digit.
struct DigitGroup {
    u32 none[32]; // for the digit before the first
    u32 up_to[DIGITS];
};

// All zero between runs.
struct DigitProgress {
    Phase phases[2 * MOST_PASSES];
    u32 exits;
    u32 yielded;
    u32 padding[30];
    DigitGroup groups[2 * MOST_GROUPS]; // by the parity of the pass
};

struct DigitArgs {
    Items items;
    Length len;
    DigitProgress* progress;
    Progress* partition; // if not null, of the launch before, which may have done the sort
    u32* chunk_counts;
    u32* tile_counts;
    u32 tile_items;
    u32 thread_items;
    u32 chunks;
    u32 passes;
    u32 digit_bits;
};

struct SegmentArgs {
    Items items;
    Lists lists;
    Spans spans;
    u32* fault;
};
