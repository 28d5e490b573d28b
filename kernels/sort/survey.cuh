// The first step in splitting a bucket: one block samples it and chooses its bins.
//
// The sample affects only speed.
#pragma once
#include "sort/split.cuh"

template <class K, bool STABLE> class Survey {
    using B = Bits<K>;
    static constexpr u32 CELLS_PER_THREAD = MOST_CELLS / THREADS;
    // One block's scattered reads are slow, so only skewed keys get more than the first sample.
    static constexpr u32 FIRST_SAMPLE = 512, LARGEST_SAMPLE = 4096;
    // Deeper buckets are cut evenly over their known range, which bounds the number of levels.
    static constexpr u32 SAMPLED_LEVELS = sizeof(K) + 2;
    static_assert(SAMPLED_LEVELS + 2 * sizeof(K) + 2 < MOST_LEVELS);

    const PartitionArgs& args;
    Split split = {};
    BinMap map; // goes into `split` once it is chosen
    u32* const tally = shared_at<u32>(0);
    B* const sample = shared_at<B>(4 * MOST_CELLS);
    u32 samples = 0;

    // What the bucket's share of the arena has room for.
    u32 most_bins;
    u32 most_cells;

    DEVICE void find_room() {
        const u64 room = u64(__fmul_rz(__ull2float_rz(split.bucket.count), args.arena_per_item)) +
                         LEAST_TILE_ARENA;
        const u64 spare = room - Counts<STABLE>::bytes(split, FEWEST_BINS, 0);
        most_cells = 1u << bit_width(u32(min(spare / 4, u64(MOST_CELLS)))) >> 1;
        const u32 more_bins = min(spare - min(spare, u64(2 * most_cells + 8)), u64(~0u)) /
                              f32(Counts<STABLE>::bytes_per_bin(split) + 1);
        const u32 worthwhile =
            min(max(split.bucket.count / FEWEST_BIN_ITEMS, u64(WARP)), u64(MOST_BINS));
        most_bins = min(FEWEST_BINS + more_bins, worthwhile);
    }

    // The fewest further levels that can bring even keys down to leaves.
    DEVICE u32 levels_needed() const {
        u32 levels = 1;
        for (f32 reach = 0.97f * args.lists.leaf_capacity * MOST_BINS; reach < split.bucket.count;
             reach *= MOST_BINS)
            levels++;
        return levels;
    }

    // Takes one key from each of `count` equal stretches, a power of two, and narrows the map to a
    // little more than their range.
    DEVICE void take_sample(u32 count) {
        constexpr u32 ROUNDS = LARGEST_SAMPLE / THREADS;
        samples = count;
        const Bucket& bucket = split.bucket;
        const K* const keys = static_cast<const K*>(args.items.keys[bucket.place]) + bucket.start;
        const u32 thread = fresh(threadIdx.x);
        B taken[ROUNDS] = {}, low = ~B(0), high = 0;
        unrolled<ROUNDS>([&](u32 i) {
            const u64 index = i * THREADS + thread, log_samples = bit_width(samples - 1);
            const u64 first = index * bucket.count >> log_samples,
                      stretch = bucket.count >> log_samples;
            if (index < samples)
                taken[i] = keys[first + __umulhi(random_word(args.seed + bucket.count, index),
                                                 u32(stretch))];
        });
        unrolled<ROUNDS>([&](u32 i) {
            if (i * THREADS + thread >= samples) return;
            const B key = sample[i * THREADS + thread] =
                to_ordered<K, STABLE>(args.items.order, taken[i]);
            low = min(low, key), high = max(high, key);
        });
        const BlockRange<B> range(low, high);
        __syncthreads();
        low = range.least(), high = range.greatest();
        const u64 margin = ((high - low) >> (bit_width(samples) - 4)) + 1;
        map.low = low - min(margin, low - bucket.low);
        map.high = high + min(margin, bucket.high - high);

        bool descends = false;
        for (u32 i = threadIdx.x + 1; i < samples; i += THREADS)
            descends |= sample[i - 1] > sample[i];
        split.action = __syncthreads_or(descends) ? SCATTER : COPY_IF_SORTED;
        map.shift = step_shift(map.high - map.low);
    }

    DEVICE u32 last_step() const { return (map.high - map.low) >> map.shift; }

    template <class Slot> DEVICE void tally_sample(u32 slots, Slot slot_of_step) {
        for (u32 slot = threadIdx.x; slot < slots; slot += THREADS) tally[slot] = 0;
        __syncthreads();
        for (u32 i = threadIdx.x; i < samples; i += THREADS)
            atomicAdd(tally + slot_of_step(u32((sample[i] - B(map.low)) >> map.shift)), 1);
        __syncthreads();
    }

    // Whether the average key's bin would be well above the average size.
    DEVICE bool is_skewed() {
        tally_sample(THREADS, [&](u32 step) { return scale_step(step, map.scale); });
        const BlockSum<u32> squares(tally[threadIdx.x] * tally[threadIdx.x]);
        __syncthreads();
        return squares.total() > samples * (1.25f * samples / map.bins + 1.25f);
    }

    // Makes a table that gives about `bins` bins equal shares of the sample: a light cell joins its
    // neighbours, and a heavy one has a power of two of bins to itself.
    DEVICE void make_table(u32 bins) {
        map.cell_shift =
            max(bit_width(last_step()), bit_width(most_cells - 1)) - bit_width(most_cells - 1);
        map.cells = (last_step() >> map.cell_shift) + 1;
        tally_sample(MOST_CELLS, [&](u32 step) { return step >> map.cell_shift; });

        const u32 first_cell = fresh(threadIdx.x) * CELLS_PER_THREAD;
        u32 own = 0;
        for (u32 i = 0; i < CELLS_PER_THREAD; i++) own += tally[first_cell + i];
        const BlockSum<u32> mass(own);
        __syncthreads();
        const u32 mass_before = mass.before();

        // Tells `f` each of this thread's cells, how many bins it opens, and the log of those it
        // spans.
        const auto walk = [&](f32 bins_per_sample, auto f) {
            u32 through = mass_before;
            bool after_heavy = first_cell == 0 || tally[first_cell - 1] * bins_per_sample >= 1;
#pragma unroll 1
            for (u32 cell = first_cell; cell < min(first_cell + CELLS_PER_THREAD, map.cells);
                 cell++) {
                const f32 share = tally[cell] * bins_per_sample;
                const bool crosses = u32(through * bins_per_sample) !=
                                     u32((through + tally[cell]) * bins_per_sample);
                const u32 log_bins =
                    share >= 1 ? min(bit_width(u32(share * 1.5f)) - 1, map.cell_shift) : 0;
                f(cell, share >= 1 ? 1u << log_bins : u32(crosses || after_heavy), log_bins);
                through += tally[cell], after_heavy = share >= 1;
            }
        };
        for (f32 bins_per_sample = 0.95f * bins / samples;; bins_per_sample *= 0.85f) {
            u32 opened = 0;
            walk(bins_per_sample, [&](u32, u32 opens, u32) { opened += opens; });
            __syncthreads();
            const BlockSum<u32> sum(opened);
            __syncthreads();
            if (sum.total() > bins) continue;
            opened = sum.before();
            walk(bins_per_sample, [&](u32 cell, u32 opens, u32 log_bins) {
                opened += opens;
                cell_table()[cell] =
                    table_entry(opened - (1 << log_bins), map.cell_shift - log_bins);
            });
            break;
        }
        __syncthreads();
        map.bins = Binner<K, STABLE>(args.items.order, map).bin_of_step(last_step()) + 1;
    }

    DEVICE void choose_bins(u32 level) {
        find_room();
        const u32 levels = levels_needed();
        // Any size of bin will do if another level follows. Leaves need a margin for uneven keys.
        const u32 bin_items =
            levels > 1 || split.bucket.even ? args.tight_bin_items : args.bin_items;
        const u32 even_bins =
            ceilf(__powf(f32(split.bucket.count) / bin_items, 1.0f / levels) - 0.3f);
        map.bins = min(max(even_bins, FEWEST_BINS), most_bins);
        if (level < SAMPLED_LEVELS) take_sample(FIRST_SAMPLE);

        // Bins of one key each need no more sorting, so go for them if this level or the next can.
        const u64 range = map.high - map.low;
        if (levels > 1 && range <= NARROW_RANGE) map.bins = max(map.bins, min(256, most_bins));
        if (range < most_bins) map.bins = range + 1;
        map.scale = step_scale(last_step(), map.bins);
        if (range < most_bins) return;
        if (samples && most_cells >= 4 * FEWEST_BINS && is_skewed()) {
            const u32 bins = min(levels > 1 ? max(map.bins, 256) : 4 * map.bins, most_bins);
            const u32 wanted = min(1u << bit_width((split.bucket.count >> 22 ? 16 : 4) * bins - 1),
                                   LARGEST_SAMPLE);
            if (wanted > samples) take_sample(wanted);
            make_table(bins);
        }
        if (!STABLE && level == 0 && levels > 1 && split.action == SCATTER &&
            split.bucket.count >= args.fewest_guessed)
            split.action = GUESS;
    }

    DEVICE void cut_into_chunks(u32 most_tiles) {
        split.chunk_tiles = div_ceil(split.tiles, div_ceil(split.tiles, most_tiles));
        split.chunks = div_ceil(split.tiles, split.chunk_tiles);
    }

    // Takes room in the arena, and queues the tiles and chunks.
    DEVICE void publish(Level& level, u32 index) {
        __shared__ Split shared;
        if (threadIdx.x == 0) {
            split.map = map;
            split.arena =
                atomicAdd(&level.arena_used,
                          split.chunks ? Counts<STABLE>::bytes(split, map.bins, map.cells) : 0);
            split.first_tile = atomicAdd(&level.moving.items, split.tiles);
            split.first_chunk = atomicAdd(&level.count.items, split.chunks);
            args.splits[index] = shared = split;
            if (split.action == GUESS) args.lists.progress->guessed = true;
        }
        __syncthreads();
        const Counts<STABLE> counts(args, shared);
        const auto for_each = [](u32 count, auto f) {
#pragma unroll 1
            for (u32 i = threadIdx.x; i < count; i += THREADS) f(i);
        };
        for_each(split.tiles, [&](u32 i) { args.split_of_tile[shared.first_tile + i] = index; });
        if (!split.chunks) return;
        for_each(split.chunks, [&](u32 i) { args.split_of_chunk[shared.first_chunk + i] = index; });
        for_each(map.cells, [&](u32 i) { counts.table[i] = cell_table()[i]; });
        if (STABLE)
            for_each(counts.group_rows(split), [&](u32 i) { counts.group_arrivals[i] = 0; });
        else
            for_each(map.bins, [&](u32 i) { counts.cursors()[i] = 0; });
    }

public:
    DEVICE explicit Survey(const PartitionArgs& args) : args(args) {}

    DEVICE void run(const Bucket& bucket, u32 level, u32 index) {
        split.bucket = bucket;
        split.tiles = div_ceil<u64>(bucket.count, args.tile_items);
        map = {.low = bucket.low,
               .high = bucket.high,
               .shift = step_shift(bucket.high - bucket.low),
               .bins = 1};
        if (bucket.only_moves) {
            split.action = !STABLE && bucket.low == bucket.high ? FILL : COPY;
        } else {
            split.action = SCATTER;
            cut_into_chunks(args.chunk_tiles);
            choose_bins(level);
            if (split.action == GUESS) split.chunks = min(split.chunks, gridDim.x);
        }
        publish(args.lists.progress->levels[level], index);
    }
};
