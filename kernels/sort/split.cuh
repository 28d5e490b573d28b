// What the steps that split a bucket share: its bin map, its counts and its tiles.
#pragma once
#include "sort/block.cuh"
#include "sort/columns.cuh"
#include "sort/keys.cuh"

// What becomes of a bucket's tiles. Counting settles the first into one of the others.
enum Action : u32 {
    COPY_IF_SORTED,
    COPY,    // it is sorted
    FILL,    // each bin is one key, so the counts say everything
    SCATTER, // move each item to its bin
};

constexpr u32 PATH_STAGE_BYTES = TUNED ? STAGE_BYTES : STAGE_BYTES / 2;
constexpr u32 PATH_MOST_BINS = TUNED ? MOST_BINS : MOST_PORTABLE_BINS;
constexpr u32 GROUP_CHUNKS = 32;

// A block keeps the split that it works on, and its table, in shared memory.
struct LoadedSplit {
    Split split;
    u16 table[MOST_CELLS];
};

DEVICE LoadedSplit& loaded() {
    __shared__ __align__(16) LoadedSplit memory;
    return memory;
}

// A table entry holds the cell's first bin, and how far a step within the cell is shifted to add to it.
DEVICE u16 table_entry(u32 first_bin, u32 shift) { return first_bin << 5 | shift; }

template <class K, bool STABLE> class Binner {
    using B = Bits<K>;
    const KeyOrder& order;
    const B low, high;
    const u32 shift, scale, cell_shift;

public:
    const bool has_table;

    DEVICE Binner(const KeyOrder& order, const BinMap& map)
        : order(order), low(map.low), high(map.high), shift(map.shift), scale(map.scale),
          cell_shift(map.cell_shift), has_table(map.cells) {}

    DEVICE u32 step(B key) const { return (min(max(to_ordered<K, STABLE>(order, key), low), high) - low) >> shift; }

    DEVICE u32 look_up(u32 step) const {
        const u32 entry = loaded().table[step >> cell_shift];
        return (entry >> 5) + __funnelshift_r(step & ((1 << cell_shift) - 1), 0, entry);
    }

    DEVICE u32 bin_of_step(u32 step) const { return has_table ? look_up(step) : scale_step(step, scale); }

    // The bins of `N` keys, with one branch for them all.
    template <u32 N> DEVICE void find_bins(const B* keys, u32 (&bins)[N]) const {
        unrolled<N>([&](u32 i) { bins[i] = step(keys[i]); });
        if (has_table) unrolled<N>([&](u32 i) { bins[i] = look_up(bins[i]); });
        else unrolled<N>([&](u32 i) { bins[i] = scale_step(bins[i], scale); });
    }
};

// A split's part of the arena. Tiles make up chunks, and chunks groups, and each has a row with an
// entry for every bin. Three entries add up to where a tile's items of one bin go.
struct Counts {
    u64* groups; // the position of the group's first item in the bin
    u32* chunks; // the items of the bin in the group's earlier chunks
    u32* tiles;  // the items of the bin in the chunk's tiles, up to and including this one
    u32* group_arrivals;
    u16* table;

    DEVICE static u32 group_count(const Split& split) { return div_ceil(split.chunks, GROUP_CHUNKS); }
    DEVICE static u64 bytes_per_bin(const Split& split) { return 8 * group_count(split) + 4 * (u64(split.chunks) + split.tiles); }
    DEVICE static u64 bytes(const Split& split, u32 bins, u32 cells) {
        return (bytes_per_bin(split) * bins + 4 * group_count(split) + 2 * cells + 7) & ~7ull;
    }

    DEVICE Counts(const PartitionArgs& args, const Split& split) {
        const u64 bins = split.map.bins;
        groups = reinterpret_cast<u64*>(args.arena + split.arena);
        chunks = reinterpret_cast<u32*>(groups + group_count(split) * bins);
        tiles = chunks + split.chunks * bins;
        group_arrivals = tiles + split.tiles * bins;
        table = reinterpret_cast<u16*>(group_arrivals + group_count(split));
    }
};

// Brings a split into shared memory. `current` remembers which is there.
DEVICE const Split& load_split(const PartitionArgs& args, u32 index, u32& current) {
    const Split& split = loaded().split;
    if (index == current) return split;
    current = index;
    if (threadIdx.x < sizeof(Split) / 4)
        reinterpret_cast<u32*>(&loaded().split)[threadIdx.x] = load_relaxed(reinterpret_cast<u32*>(args.splits + index) + threadIdx.x);
    __syncthreads();
    if (split.map.cells) {
        const u16* const table = Counts(args, split).table;
#pragma unroll 8
        for (u32 cell = threadIdx.x; cell < split.map.cells; cell += PARTITION_THREADS) loaded().table[cell] = table[cell];
        __syncthreads();
    }
    return split;
}

// Where a bucket's items go when it is split. The input is only ever read, unless it is the output.
DEVICE u32 next_place(const Items& items, u32 place) {
    return items.keys[place] == items.keys[OUTPUT] ? SCRATCH : OUTPUT;
}

struct Tile {
    u32 index;
    u64 offset; // within the bucket
    u32 count;

    DEVICE Tile(const PartitionArgs& args, const Split& split, u32 index)
        : index(index), offset(u64(index) * args.tile_items), count(min(split.bucket.count - offset, u64(args.tile_items))) {}
};

// Goes through `count` items, `N` for each thread at a time. `f` gets the thread's first item and
// a test of whether it has an `i`th, which costs nothing in a whole batch.
template <u32 N, class F> DEVICE void for_each_batch(u32 count, F f) {
    constexpr u32 BATCH = N * PARTITION_THREADS;
    u32 first = 0;
#pragma unroll 1
    for (; first + BATCH <= count; first += BATCH) f(first + threadIdx.x, [](u32) { return true; });
    const i32 left = fresh(count - first - threadIdx.x);
    if (first < count) f(first + threadIdx.x, [left](u32 i) { return i32(i * PARTITION_THREADS) < left; });
}

template <u32 N, class B, class K, class Has> DEVICE void load_batch(B (&keys)[N], const K* first, Has has) {
#pragma unroll
    for (u32 i = 0; i < N; i++) keys[i] = has(i) ? first[i * PARTITION_THREADS] : 0;
}

// How many keys a thread loads at once.
template <class K> constexpr u32 LOAD_BATCH = sizeof(K) == 8 ? 8 : 12;
