// What the steps that split a bucket share: its jobs, its tables and its bins.
#pragma once
#include "sort/gather.cuh"

// What a job does with its items.
enum Task : u8 {
    // With a tile of a split:
    GROUP, // put them in bin order
    COUNT, // only count them, since each bin is one key and there are no values
    CHECK, // copy them to OUTPUT, on the bet that the bucket is sorted
    // Without one:
    SORT, // as a leaf
    COPY,
    FILL, // write keys from `source.start` up, as `source.tiles` counts at `source.column` say
    // In place of a split's CHECK, once the bet is lost.
    RETRY,
    // In place of any split, if the input is left to passes by digit.
    YIELD,
};

constexpr u32 MOST_BINS = THREADS;

// Whether the level has just one bucket: the whole input.
DEVICE bool is_root(const PartitionArgs& args, u32 level) { return level == 0 && !args.segmented; }

// A split's part of the arena.
struct Tables {
    u64* starts;    // the position where each bin's items belong
    u64* splitters; // if there are any, the least ordered bits of each bin but the first
    u32 columns;    // the first word of a column for each bin and one more
    u32 width;      // the words of a column, which holds where the bin begins in each tile

    DEVICE static u32 column_width(u32 tiles) { return div_ceil(tiles, WORD_TILES); }

    DEVICE Tables(const PartitionArgs& args, const Split& split)
        : starts(args.arena + split.map.arena), splitters(starts + split.map.bins),
          columns(split.map.arena + split.map.bins * (split.map.scale ? 1 : 2)),
          width(split.task == GROUP ? column_width(split.tiles) : 0) {}

    DEVICE u32 column(u32 bin) const { return columns + bin * width; }
};

// The block's copy of a split.
DEVICE Split& own_split() {
    __shared__ Split split;
    return split;
}

// A barrier must come before the copy is read.
DEVICE void fetch_split(const PartitionArgs& args, u32 index) {
    const u32 word = thread_id() - WARP;
    if (word < sizeof(Split) / 4)
        reinterpret_cast<u32*>(&own_split())[word] =
            reinterpret_cast<const u32*>(args.splits + index)[word];
}

// Lists the job that finishes some items, in `slot` unless it is a FILL that must wait.
//
// Runs in OUTPUT lie among their neighbours', so nothing may be written there during the level that
// reads them. They go through SCRATCH, and the next level finishes them.
DEVICE void list_last_job(const PartitionArgs& args, u32 level, u32 slot, Job job) {
    job.place = OUTPUT;
    if (job.source.place == OUTPUT) {
        if (job.task != FILL) {
            args.jobs[level % 2][slot] = {job.source, job.target, 0, job.count, COPY, SCRATCH};
            job.source = adjacent_from(job.target, SCRATCH);
        }
        slot = reserve_jobs(args.lists, ++level, 1);
    }
    args.jobs[level % 2][slot] = job;
}

// The job that finishes items whose ordered bits are all `bits`.
template <bool STABLE> DEVICE Job job_for_equals(Source source, u64 bits, u64 target, u32 count) {
    if (!STABLE) source = {.start = bits, .tiles = 1, .place = source.place};
    return {source, target, 0, u16(count), STABLE ? COPY : FILL};
}
