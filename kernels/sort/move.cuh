// The last step in splitting a bucket: do with each tile what the counts call for.
#pragma once
#include "sort/scatter.cuh"

template <class K> DEVICE void copy_tile(const Items& items, const Tile& tile) {
    constexpr u32 N = 12;
    for_each_column<K>(items, tile.route, true, [&]<class W>(const Column<W>& column) {
        if (column.from == column.to) return;
#pragma unroll 1
        for (u32 first = is_fetcher() ? tile.count : threadIdx.x; first < tile.count;
             first += N * WORKERS) {
            const u32 left = tile.count - first;
            Bits<W> words[N];
            column.template read<WORKERS>(words, first, left);
            unrolled<N>(
                [&](u32 i) { column.write_if(i * WORKERS < left, first + i * WORKERS, words[i]); });
        }
    });
}

// Writes the keys that the counts put at the tile's positions, without reading any.
template <class K>
DEVICE void fill_tile(const PartitionArgs& args, const Split& split, const Tile& tile) {
    u32* const ends = shared_at<u32>(0);
    u64 end = ~0ull;
    if (threadIdx.x + 1 < split.map.bins)
        end = Counts<false>(args, split).cursors()[threadIdx.x + 1];
    if (threadIdx.x < MOST_BINS)
        ends[threadIdx.x] = min(end - min(end, tile.route.target), u64(tile.count));
    __syncthreads();
    K* const target = target_keys<K>(args.items, tile.route);
    for (u32 slot = is_fetcher() ? tile.count : threadIdx.x; slot < tile.count;) {
        u32 bin = 0;
        for (u32 step = MOST_BINS / 2; step > 0; step /= 2)
            if (ends[bin + step - 1] <= slot) bin += step;
        const K key = from_ordered<K>(args.items.order, split.map.low + bin);
        for (const u32 last = ends[bin]; slot < last; slot += WORKERS) target[slot] = key;
    }
}

// Moves tiles until there are none left to take, and returns how many.
template <class K, bool STABLE>
DEVICE u32 move_tiles(const PartitionArgs& args, TileFeed<K, STABLE> feed) {
    u32 table = ~0u;
    if (threadIdx.x < MOST_BINS) bin_counters()[threadIdx.x] = 0;
    for (feed.catch_up(); feed.advance();) {
        const TileWork& work = feed.work();
        if (work.split.action == COPY || work.split.action == FILL) {
            __syncthreads();
            if (STABLE || work.split.action == COPY)
                copy_tile<K>(args.items, work.tile);
            else
                fill_tile<K>(args, work.split, work.tile);
            feed.catch_up();
        } else {
            load_table<STABLE>(args, work.split, work.split_index, table);
            if constexpr (STABLE)
                scatter_stable(args, feed);
            else
                scatter_keys(args, feed);
        }
    }
    return feed.tiles_taken();
}
