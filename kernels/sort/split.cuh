// What the steps that split a bucket share: its bin map, its counts and its tiles.
#pragma once
#include "sort/block.cuh"
#include "sort/columns.cuh"
#include "sort/keys.cuh"
#include "sort/landing.cuh"

// What becomes of a bucket's tiles.
enum Action : u32 {
    COPY_IF_SORTED, // counting settles this into one of the next three
    COPY,           // it is sorted
    FILL,           // each bin is one key, so the counts say everything
    SCATTER,        // move each item to its bin
    GUESS,          // likewise, but the bins are only estimated, and have room to spare
    GIVEN_UP,       // the keys do not lend themselves to an estimate
};

constexpr u32 MOST_BINS = THREADS / 2;
constexpr u32 GROUP_CHUNKS = 32;
// Two splits can give every key of such a range a bin of its own.
constexpr u32 NARROW_RANGE = 70000;

// The table of the split that the block works on.
DEVICE u16* cell_table() {
    __shared__ u16 table[MOST_CELLS];
    return table;
}

// A counter for each bin, then one for each lane to add to when it has no item.
DEVICE u32* bin_counters() {
    __shared__ u32 counters[MOST_BINS + WARP];
    return counters;
}

DEVICE u32* spare_counter() { return bin_counters() + MOST_BINS + lane_id(); }
DEVICE u32 bin_or_spare(u32 bin, bool real) { return real ? bin : MOST_BINS + lane_id(); }

// A table entry holds the cell's first bin, and how far a step within the cell is shifted to add to
// it.
DEVICE u16 table_entry(u32 first_bin, u32 shift) { return first_bin << 5 | shift; }

template <class K, bool STABLE> class Binner {
    using B = Bits<K>;
    const KeyOrder& order;
    const B low, high;
    const u32 shift, scale, cell_shift;
    const bool has_table;

    DEVICE u32 look_up(u32 step) const {
        const u32 entry = cell_table()[step >> cell_shift];
        return (entry >> 5) + __funnelshift_r(step & ((1 << cell_shift) - 1), 0, entry);
    }

public:
    DEVICE Binner(const KeyOrder& order, const BinMap& map)
        : order(order), low(map.low), high(map.high), shift(map.shift), scale(map.scale),
          cell_shift(map.cell_shift), has_table(map.cells) {}

    DEVICE u32 bin_of_step(u32 step) const {
        return has_table ? look_up(step) : scale_step(step, scale);
    }

    // The bins of `N` keys, with one branch for them all.
    template <u32 N> DEVICE void find_bins(const B* keys, u32 (&bins)[N]) const {
        unrolled<N>([&](u32 i) {
            bins[i] = (min(max(to_ordered<K, STABLE>(order, keys[i]), low), high) - low) >> shift;
        });
        if (has_table)
            unrolled<N>([&](u32 i) { bins[i] = look_up(bins[i]); });
        else
            unrolled<N>([&](u32 i) { bins[i] = scale_step(bins[i], scale); });
    }
};

// A split's part of the arena: rows with an entry for every bin, then its table.
//
// For a stable sort, tiles make up chunks, and chunks groups. Each has a row, and three entries add
// up to where a tile's items of one bin go. Other tiles take whatever positions are next, from a
// row of cursors, and a second row holds where each bin's room ends.
template <bool STABLE> struct Counts {
    u64* groups; // the position of the group's first item in the bin
    u32* chunks; // the items of the bin in the group's earlier chunks
    u32* tiles;  // the items of the bin in the chunk's earlier tiles
    u32* group_arrivals;
    u16* table;
    u32 bins;

    DEVICE u64* cursors() const { return groups; }
    DEVICE u64* limits() const { return groups + bins; }

    DEVICE static u32 group_rows(const Split& split) {
        return STABLE ? div_ceil(split.chunks, GROUP_CHUNKS) : 2;
    }
    DEVICE static u64 bytes_per_bin(const Split& split) {
        return 8 * group_rows(split) + STABLE * 4 * (u64(split.chunks) + split.tiles);
    }
    DEVICE static u64 bytes(const Split& split, u32 bins, u32 cells) {
        return (bytes_per_bin(split) * bins + 4 * group_rows(split) + 2 * cells + 7) & ~7ull;
    }

    DEVICE Counts(const PartitionArgs& args, const Split& split) : bins(split.map.bins) {
        groups = reinterpret_cast<u64*>(args.arena + split.arena);
        chunks = reinterpret_cast<u32*>(groups + group_rows(split) * bins);
        tiles = chunks + STABLE * u64(split.chunks) * bins;
        group_arrivals = tiles + STABLE * u64(split.tiles) * bins;
        table = reinterpret_cast<u16*>(group_arrivals + group_rows(split));
    }
};

// A split is fetched by one warp, a word to a lane.
static_assert(sizeof(Split) == 4 * WARP);

DEVICE u32 fetch_split_word(const PartitionArgs& args, u32 index) {
    return load_relaxed(reinterpret_cast<const u32*>(args.splits + index) + lane_id());
}

DEVICE void put_split_word(Split& split, u32 word) {
    reinterpret_cast<u32*>(&split)[lane_id()] = word;
}

// Brings a split's table into shared memory. `current` remembers whose is there.
template <bool STABLE>
DEVICE void load_table(const PartitionArgs& args, const Split& split, u32 index, u32& current) {
    if (!split.map.cells || index == current) return;
    current = index;
    const u16* const table = Counts<STABLE>(args, split).table;
    __syncthreads();
#pragma unroll 4
    for (u32 cell = threadIdx.x; cell < split.map.cells; cell += THREADS)
        cell_table()[cell] = table[cell];
    __syncthreads();
}

template <bool STABLE>
DEVICE const Split& load_split(const PartitionArgs& args, u32 index, u32& current) {
    __shared__ Split split;
    if (warp_id() == 0) put_split_word(split, fetch_split_word(args, index));
    __syncthreads();
    load_table<STABLE>(args, split, index, current);
    return split;
}

// Where a bucket's items go when it is split. The input is only ever read, unless it is the output.
// Narrow keys take just two splits and no leaves, so the first must not go to the output.
DEVICE u32 next_place(const Items& items, const Split& split) {
    const u32 place = split.bucket.place;
    const u64 range = split.map.high - split.map.low;
    const bool two_splits = place == INPUT && range >= split.map.bins && range <= NARROW_RANGE;
    return two_splits || split.action == GUESS || items.keys[place] == items.keys[OUTPUT] ? SCRATCH
                                                                                          : OUTPUT;
}

struct Tile {
    u32 index;
    u32 count;
    Route route; // to the same positions of OUTPUT

    Tile() = default;

    DEVICE Tile(const PartitionArgs& args, const Split& split, u32 index) : index(index) {
        const Bucket& bucket = split.bucket;
        const u64 offset = u64(index) * args.tile_items;
        count = min(bucket.count - offset, u64(args.tile_items));
        route = {bucket.place, OUTPUT, bucket.start + offset, bucket.target + offset, offset};
    }

    template <class K> DEVICE Landings::Range keys(const Items& items) const {
        return {source_keys<K>(items, route), count * u32(sizeof(K))};
    }
};

// Goes through `count` items, `N` for each worker at a time. `f` gets the thread's first item and
// a test of whether it has an `i`th, which costs nothing in a whole batch.
template <u32 N, class F> DEVICE void for_each_batch(u32 count, F f) {
    constexpr u32 BATCH = N * WORKERS;
    if (is_fetcher()) return;
    u32 first = 0;
#pragma unroll 1
    for (; first + BATCH <= count; first += BATCH) f(first + threadIdx.x, [](u32) { return true; });
    const i32 left = fresh(count - first - threadIdx.x);
    if (first < count) f(first + threadIdx.x, [left](u32 i) { return i32(i * WORKERS) < left; });
}

template <u32 N, class B, class K, class Has>
DEVICE void load_batch(B (&keys)[N], const K* first, Has has) {
    unrolled<N>([&](u32 i) { keys[i] = has(i) ? first[i * WORKERS] : 0; });
}
