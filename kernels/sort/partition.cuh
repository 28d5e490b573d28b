// The kernel that splits buckets, level by level, until only leaves are left.
//
// Each level has three phases, and a phase starts when the one before is done. Blocks take work by
// ticket and wait only for work that a running block holds, so they need not all be resident.
#pragma once
#include "sort/count.cuh"
#include "sort/move.cuh"
#include "sort/survey.cuh"

class Phases {
    Phase* last = nullptr;
    u32 last_items = 0;

public:
    // Shares out the items of `phase`, and `extra` more, once the previous phase is done.
    template <class Work> DEVICE void run(Phase& phase, u32 extra, Work work) {
        __shared__ u32 ticket, items;
        __syncthreads();
        if (threadIdx.x == 0) {
            const u32 first = atomicAdd(&phase.taken, 1);
            if (last)
                while (load_acquire(&last->done) < last_items) {}
            ticket = first, items = load_relaxed(&phase.items) + extra;
        }
        u32 unreported = 0;
        const auto report = [&] {
            if (threadIdx.x == WARP && unreported) {
                __threadfence();
                atomicAdd(&phase.done, unreported);
            }
            unreported = 0;
        };
        for (__syncthreads(); ticket < items; __syncthreads()) {
            work(ticket);
            __syncthreads();
            unreported++;
            // With an item for each block there is rarely a next ticket, so do not wait to find out.
            if (items <= gridDim.x) report();
            if (threadIdx.x == 0) ticket = atomicAdd(&phase.taken, 1);
        }
        report();
        last = &phase, last_items = items;
    }

    DEVICE u32 items() const { return last_items; }
};

DEVICE u64 now() { u64 t; asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t)); return t; } // TUNE
template <class K, bool STABLE> DEVICE void partition(const PartitionArgs& args) {
    wait_for_earlier_kernels();
    let_next_kernel_start();
    Progress& progress = *args.lists.progress;
    if (args.segmented && progress.bad_offsets) return;

    Phases phases;
    for (u32 level = 0;; level++) {
        Level& work = progress.levels[level];
        // Every bucket of a level is listed by the end of the previous level's count.
        const bool root = level == 0 && !args.segmented;
        if (!root && load_relaxed(&work.survey.items) == 0) return;

        phases.run(work.survey, root, [&](u32 index) {
            if (args.tune & 256 && index == 0 && threadIdx.x == 0) ((u64*)args.arena)[-128 + i32(level) * 4] = now(); // TUNE
            const Bucket bucket = root ? input_bucket(args.items, 0, resolve(args.len)) : args.lists.buckets[index];
            if (bucket.count > args.lists.leaf_capacity) Survey<K, STABLE>(args).run(bucket, level, index);
            else if (threadIdx.x == 0 && bucket.count) list_leaf(args.lists, LARGE_LEAVES, {0, u32(bucket.count), INPUT});
        });
        const bool alone = phases.items() == 1;

        u32 current = ~0u;
        phases.run(work.count, 0, [&](u32 chunk) {
            if (args.tune & 256 && chunk == 0 && threadIdx.x == 0) ((u64*)args.arena)[-128 + i32(level) * 4 + 1] = now(); // TUNE
            const u32 index = alone ? 0 : args.split_of_chunk[chunk];
            const Split& split = load_split(args, index, current);
            count_chunk<K, STABLE>(args, split, args.splits[index], level, chunk - split.first_chunk);
        });

        current = ~0u;
        phases.run(work.moving, 0, [&](u32 tile) {
            if (args.tune & 256 && tile == 0 && threadIdx.x == 0) ((u64*)args.arena)[-128 + i32(level) * 4 + 2] = now(); // TUNE
            const Split& split = load_split(args, alone ? 0 : args.split_of_tile[tile], current);
            move_tile<K, STABLE>(args, split, tile - split.first_tile);
            if (args.tune & 256 && threadIdx.x == 0) atomicMax((u64*)args.arena - 128 + level * 4 + 3, now()); // TUNE
        });
    }
}
