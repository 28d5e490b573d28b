// Finds any item of a bucket, however many tiles its runs are in.
#pragma once
#include "sort/gather.cuh"

// The table's columns are cut into slices, and shared memory holds how many items come before each.
// A search finds the slice, and a walk along it the word.
class Locator {
    static constexpr u32 MOST_SLICES = 4 * THREADS;

    const PartitionArgs& args;
    const Source& source;
    const u32 words = div_ceil(source.tiles, WORD_TILES), slice = div_ceil(words, MOST_SLICES);
    u32 slices = 0;
    u64* const items_before = shared_at<u64>(0);

    // The runs in one word's tiles, 16 bits each. No entry borrows from or carries into the next.
    struct Runs {
        static_assert(WORD_TILES * THREADS * KEY_TILE_ITEMS < 1 << 16);
        u64 offsets;
        u64 lengths;

        DEVICE u32 items() const {
            const u32 halves = u32(lengths) + u32(lengths >> 32);
            return (halves & 0xffff) + (halves >> 16);
        }
    };

    DEVICE Runs runs_in(u32 word) const {
        const u64* const offsets = args.arena + source.column + word;
        return {*offsets, offsets[source.width] - *offsets};
    }

    // Returns the word that holds the item, and leaves `index` counting from there.
    DEVICE u32 find_word(u64& index) const {
        u32 found = 0;
        for (u32 step = 1 << bit_width(slices) >> 1; step > 0; step /= 2)
            if (found + step < slices && items_before[found + step] <= index) found += step;
        index -= items_before[found];
        u32 word = found * slice;
        for (u32 left = slice - 1, items; left && index >= (items = runs_in(word).items()); left--)
            index -= items, word++;
        return word;
    }

    DEVICE u64 start_of(u32 word) const {
        return source.start + u64(word) * WORD_TILES * args.lists.tile_items;
    }

public:
    static constexpr u32 SHARED_BYTES = 8 * MOST_SLICES;

    // The whole block calls this.
    DEVICE Locator(const PartitionArgs& args, const Source& source) : args(args), source(source) {
        if (!source.width) return;
        slices = div_ceil(words, slice);
        const u32 each = div_ceil(slices, THREADS), thread = thread_id();
        u64 sizes[MOST_SLICES / THREADS] = {};
#pragma unroll 1
        for (u32 step = 0; step < slice; step++)
            unrolled<MOST_SLICES / THREADS>([&](u32 i) {
                const u32 word = (i * THREADS + thread) * slice + step;
                sizes[i] += word < words ? runs_in(word).items() : 0;
            });
        unrolled<MOST_SLICES / THREADS>(
            [&](u32 i) { items_before[i * THREADS + thread] = sizes[i]; });
        __syncthreads();
        u64* const own = items_before + thread * each;
        u64 items = 0;
        for (u32 i = 0; i < each; i++) items += own[i];
        const BlockSum<u64> sum(items);
        __syncthreads();
        items = sum.before();
        for (u32 i = 0; i < each; i++) swap(own[i], items), items += own[i];
        __syncthreads();
    }

    // The bucket's items from `index` on.
    DEVICE Source from(u64 index) const {
        if (!source.width) return adjacent_from(source.start + index, source.place);
        const u32 word = find_word(index);
        return {.start = start_of(word),
                .column = source.column + word,
                .width = source.width,
                .tiles = source.tiles - word * WORD_TILES,
                .skip = u16(index),
                .place = source.place};
    }

    DEVICE u64 position(u64 index) const {
        if (!source.width) return source.start + index;
        const u32 word = find_word(index);
        u64 tile_start = start_of(word);
        Runs runs = runs_in(word);
        for (; index >= u16(runs.lengths); runs.lengths >>= 16, runs.offsets >>= 16)
            index -= u16(runs.lengths), tile_start += args.lists.tile_items;
        return tile_start + u16(runs.offsets) + index;
    }
};
