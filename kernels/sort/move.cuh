// The jobs that only look at keys, or only write them.
#pragma once
#include "sort/split.cuh"

// Whether the bucket still looks sorted after this tile of the input. If not, its split says so.
template <class B, bool STABLE>
DEVICE bool keeps_ascending(const PartitionArgs& args, const Job& job) {
    Split& split = args.splits[job.split];
    volatile u16& task = split.task;
    if (__syncthreads_or(thread_id() == 0 && task == RETRY)) return false;
    bool descends = false;
    with_keys<B>(args.items, INPUT, [&](const auto* all) {
        const auto* const keys = all + job.target;
        const auto ordered = [&](i32 i) {
            return to_ordered<STABLE>(args.items.order, B(keys[i]));
        };
#pragma unroll(sizeof(B) == 8 ? 4 : 8)
        for (i32 i = thread_id() + (job.target == split.bucket.target); i < job.count; i += THREADS)
            descends |= ordered(i - 1) > ordered(i);
    });
    if (!__syncthreads_or(descends)) return true;
    if (thread_id() == 0) task = RETRY;
    return false;
}

// Writes the keys that the counts put at the job's positions, without reading any.
template <class B> DEVICE void fill_keys(const PartitionArgs& args, const Job& job) {
    u32* const ends = shared_at<u32>(0);
    const u32 next_bin = thread_id() + 1, count = job.count;
    const u64 end = next_bin < job.source.tiles ? args.arena[job.source.column + next_bin] : ~0ull;
    ends[thread_id()] = min(end - min(end, job.target), u64(count));
    __syncthreads();
    for (u32 slot = thread_id(); slot < count;) {
        u32 bin = 0;
        for (u32 step = MOST_BINS / 2; step > 0; step /= 2)
            if (ends[bin + step - 1] <= slot) bin += step;
        const B key = from_ordered(args.items.order, B(job.source.start + bin));
        with_keys<B>(args.items, OUTPUT, [&](auto* all) {
            auto* const target = all + job.target;
#pragma unroll 2
            for (const u32 last = ends[bin]; slot < last; slot += THREADS) target[slot] = key;
        });
    }
}
