// The first step in splitting a bucket: one block chooses its bins and lists its tiles.
#pragma once
#include "sort/choice.cuh"

template <class B, bool STABLE> class Survey {
    const PartitionArgs& args;
    const u32 level;
    const Listing& listing;
    const Bucket& bucket = listing.bucket;
    const u32 tiles = count_tiles(args.lists, bucket.count);
    const Locator locator{args, listing.source};

    // Levels take turns at writing OUTPUT and SCRATCH, and the last should write SCRATCH.
    DEVICE u16 next_place(const BinChoice<B, STABLE>& choice) const {
        const u32 place = listing.source.place;
        if (choice.task == CHECK) return OUTPUT;
        return (place == INPUT ? choice.levels % 2 == 0 : place == SCRATCH) ? OUTPUT : SCRATCH;
    }

    // Makes `own_split`, takes room for it in the arena and prepares its tables. Returns its place
    // in the list of splits.
    DEVICE u32 publish(const BinChoice<B, STABLE>& choice) const {
        __shared__ u32 index;
        const BinMap& map = choice.map;
        Split& split = own_split();
        if (thread_id() == 0) {
            Level* const work = args.lists.progress->levels + level;
            split = {bucket, map, tiles, choice.task, next_place(choice)};
            const u32 words = Tables(args, split).column(map.bins + 1);
            // The root is alone, so it need not wait to hear what was taken before.
            if (is_root(args, level)) {
                add_items(work[1].divide, 1), index = 0;
            } else {
                index = add_items(work[1].divide, 1);
                split.map.arena =
                    level % 2 * args.arena_words + atomicAdd(&work->survey.arena_used, words);
            }
            args.splits[index] = split;
        }
        __syncthreads();
        const Tables tables(args, split);
        if (const u32 bin = thread_id(); bin < map.bins) {
            tables.starts[bin] = bucket.target;
            if (!map.scale) tables.splitters[bin] = choice.splitter;
        }
        // A column's last word may have entries for no tile.
        for (u32 bin = thread_id(); split.task == GROUP && bin <= map.bins; bin += THREADS)
            args.arena[tables.column(bin + 1) - 1] = 0;
        return index;
    }

    // Gives back the places of the bucket's jobs, which leaves this launch with nothing to do.
    DEVICE void yield() const {
        if (thread_id() == 0) reserve_jobs(args.lists, level, -tiles), *args.yielded = true;
    }

public:
    DEVICE Survey(const PartitionArgs& args, u32 level, const Listing& listing)
        : args(args), level(level), listing(listing) {}

    DEVICE void run() const {
        const bool equal = bucket.low == bucket.high && listing.source.place != INPUT;
        u32 index = 0;
        if (!equal) {
            const BinChoice<B, STABLE> choice(args, level, listing, locator);
            if (choice.task == YIELD) return yield();
            index = publish(choice);
        }
        const Split& split = own_split();
        const u32 listed = is_root(args, level) ? 1 : tiles; // see `JobQueue`
#pragma unroll 1
        for (u32 tile = thread_id(); tile < listed; tile += THREADS) {
            const u64 first = u64(tile) * args.lists.tile_items, target = bucket.target + first;
            const u16 count = items_in_tile(bucket.count, first, args.lists.tile_items);
            const Source source = locator.from(first);
            const u32 slot = listing.first_job + tile;
            if (equal)
                list_last_job(args, level, slot,
                              job_for_equals<STABLE>(source, bucket.low, target, count));
            else
                args.jobs[level % 2][slot] = {source, target,         index,
                                              count,  u8(split.task), u8(split.place)};
        }
    }
};

// Lists the jobs of the whole input, and returns it as a bucket. One thread calls this. Only the
// device may know the length, and if that proves short, one job sorts it and the bucket is empty.
DEVICE Listing list_root(const PartitionArgs& args) {
    const u64 len = resolve(args.len);
    const Source input = adjacent_from(0, INPUT);
    const bool is_leaf = len <= LEAF_CAPACITY;
    reserve_jobs(args.lists, 0, is_leaf ? len > 0 : count_tiles(args.lists, len));
    if (is_leaf) args.jobs[0][0] = {input, 0, 0, u16(len), SORT, OUTPUT};
    return {{0, is_leaf ? 0 : len, 0, args.items.order.mask}, input};
}

template <class B, bool STABLE>
DEVICE void survey(const PartitionArgs& args, u32 level, u32 index) {
    __shared__ Listing listing;
    if (thread_id() == 0)
        listing = is_root(args, level) ? list_root(args) : args.lists.buckets[index];
    __syncthreads();
    if (listing.bucket.count) Survey<B, STABLE>(args, level, listing).run();
}
