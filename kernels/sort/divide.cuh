// The last step in splitting a bucket: one block lists its bins as leaves, or as the buckets of the
// next level. Each thread has one bin.
#pragma once
#include "sort/bins.cuh"

// Neighbouring bins that are finished together.
struct Group {
    u64 count; // 0 for the bins that joined an earlier one
    u32 bins;
};

// Joins a warp's bins, but for those that stay `alone`, into groups of up to `most` items.
DEVICE Group join_bins(u64 start, u64 end, bool alone, u32 most) {
    Group group = {end - start, 1};
    const u32 loners = __ballot_sync(ALL_LANES, alone);
    u32 heads = __ballot_sync(ALL_LANES, __shfl_down_sync(ALL_LANES, end, 1) - start <= most) &
                ALL_LANES >> 1 & ~loners & ~(loners >> 1);
    while (heads) {
        const u32 head = __ffs(heads) - 1, later_loners = loners >> head << head;
        const u64 head_start = __shfl_sync(ALL_LANES, start, head);
        const u32 joined =
            __ballot_sync(ALL_LANES, own_lane() >= head && end - head_start <= most) &
            ((later_loners & -later_loners) - 1);
        const u64 joined_end = __shfl_sync(ALL_LANES, end, 31 - __clz(joined));
        if (joined >> own_lane() & 1)
            group = {own_lane() == head ? joined_end - head_start : 0, u32(__popc(joined))};
        heads &= ~joined;
    }
    return group;
}

// The first of this thread's `jobs` places in the level's list. Neighbours' runs share sectors, so
// their jobs are listed side by side, and run at about the same time.
DEVICE u32 reserve_in_order(const PartitionArgs& args, u32 level, u32 jobs) {
    __shared__ u32 first;
    const BlockSum<u32> sum(jobs);
    __syncthreads();
    const u32 before = sum.before();
    if (thread_id() == THREADS - 1) first = reserve_jobs(args.lists, level, before + jobs);
    __syncthreads();
    return first + before;
}

template <bool STABLE>
DEVICE void list_bins(const PartitionArgs& args, u32 level, const Split& split, u64 start,
                      u64 end) {
    const u32 bin = thread_id(), bins = split.map.bins;
    const Bucket& parent = split.bucket;
    Bucket own = {start, end - start, parent.low, parent.high};
    // The bounds matter only if the bin is a bucket, or may be a single key.
    if (own.count > (split.map.scale && split.map.scale < 1u << 31 ? LEAF_CAPACITY : 0)) {
        if (bin > 0) own.low = bin_low(args, split, bin);
        if (bin + 1 < bins) own.high = bin_low(args, split, bin + 1) - 1;
    }
    const u32 mixed = __ballot_sync(ALL_LANES, own.count && own.low != own.high);
    const bool equal = own.low == own.high && own.count >= args.lone_items,
               large = own.count > LEAF_CAPACITY;
    const Group group = join_bins(start, end, equal, args.merge_items);

    const bool waits = !STABLE && equal && split.place == OUTPUT; // see `list_last_job`
    const u32 jobs = waits ? 0 : large ? count_tiles(args.lists, own.count) : group.count > 0;
    const u32 slot = reserve_in_order(args, level, jobs);
    if (group.count == 0) return;
    const Tables tables(args, split);
    const Source source = {.start = parent.target,
                           .column = tables.column(bin),
                           .width = min(group.bins, bins - bin) * tables.width,
                           .tiles = split.tiles,
                           .place = split.place};
    if (large) return list_bucket(args.lists, level, {own, source, slot});
    Job job = {source, start, 0, u16(group.count), SORT};
    const u64 runs = u64(source.width) * WORD_TILES; // if it is read bin by bin
    if (equal) {
        job = job_for_equals<STABLE>(source, own.low, start, own.count);
    } else if (STABLE && !(mixed >> own_lane() << (WARP - group.bins)) && runs < group.count / 8) {
        // Bins of one key each are sorted by reading one after the other.
        job.task = COPY, job.source.width = tables.width, job.source.tiles = runs;
    }
    list_last_job(args, level, slot, job);
}

// The counts say what the keys are, unless an end bin may have caught keys from outside the map.
DEVICE bool counts_tell_keys(const Split& split, u64 count) {
    const bool open_below = thread_id() == 0 && split.bucket.low < split.map.low;
    const bool open_above = thread_id() == split.map.bins - 1 && split.bucket.high > split.map.high;
    return !__syncthreads_or((open_below || open_above) && count);
}

DEVICE void list_fills(const PartitionArgs& args, u32 level, const Split& split) {
    __shared__ u32 first_slot;
    if (thread_id() == 0) first_slot = reserve_jobs(args.lists, level, split.tiles);
    __syncthreads();
    const Source counts = {split.map.low, split.map.arena, 0, split.map.bins};
#pragma unroll 1
    for (u32 tile = thread_id(); tile < split.tiles; tile += THREADS) {
        const u64 first = u64(tile) * args.lists.tile_items;
        const u16 count = items_in_tile(split.bucket.count, first, args.lists.tile_items);
        args.jobs[level % 2][first_slot + tile] = {
            counts, split.bucket.target + first, 0, count, FILL, OUTPUT};
    }
}

// Divides a split of the level before.
template <bool STABLE> DEVICE void divide(const PartitionArgs& args, u32 level, u32 index) {
    fetch_split(args, index);
    __syncthreads();
    const Split& split = own_split();
    const Bucket& bucket = split.bucket;
    const auto start_of = [&](u32 bin) {
        return bin < split.map.bins ? Tables(args, split).starts[bin]
                                    : bucket.target + bucket.count;
    };
    const u64 start = start_of(thread_id()), end = start_of(thread_id() + 1);
    if (split.task == GROUP)
        list_bins<STABLE>(args, level, split, start, end);
    else if (!STABLE && split.task == COUNT && counts_tell_keys(split, end - start))
        list_fills(args, level, split);
    else if (split.task != CHECK && thread_id() == 0)
        list_bucket(args.lists, level,
                    input_bucket(args.items, args.lists, level, bucket.target, bucket.count));
}
