// The kernel that splits buckets, level by level, until only leaves are left.
//
// Each level has three phases, and a phase starts when the one before is done. Blocks take work by
// ticket and wait only for work that a running block holds, so they need not all be resident.
#pragma once
#include "sort/guess.cuh"
#include "sort/move.cuh"
#include "sort/survey.cuh"

class Phases {
    Phase* current = nullptr;

    DEVICE static u32& shared_ticket() {
        __shared__ u32 ticket;
        return ticket;
    }

public:
    u32 items = 0;

    // Waits for the current phase to be done, and returns a ticket of `phase`, which has `extra`
    // items besides those listed.
    DEVICE u32 open(Phase& phase, u32 extra) {
        __shared__ u32 listed;
        __syncthreads();
        if (threadIdx.x == 0) {
            const u32 ticket = atomicAdd(&phase.taken, 1);
            if (current)
                while (load_acquire(&current->done) < items) {
                }
            shared_ticket() = ticket, listed = load_relaxed(&phase.items);
        }
        __syncthreads();
        current = &phase, items = listed + extra;
        return shared_ticket();
    }

    // The whole block has finished `done` more items.
    DEVICE void report(u32 done) {
        __syncthreads();
        if (threadIdx.x != WARP || !done) return;
        __threadfence();
        atomicAdd(&current->done, done);
    }

    template <class Work> DEVICE void run(Phase& phase, u32 extra, Work work) {
        for (u32 ticket = open(phase, extra); ticket < items; ticket = shared_ticket()) {
            work(ticket);
            report(1);
            if (threadIdx.x == 0) shared_ticket() = atomicAdd(&phase.taken, 1);
            __syncthreads();
        }
    }
};

template <class K, bool STABLE> DEVICE void partition(const PartitionArgs& args) {
    wait_for_earlier_kernels();
    let_next_kernel_start();
    Progress& progress = *args.lists.progress;
    if (args.segmented && progress.bad_offsets) return;

    Phases phases;
    Landings landings;
    for (u32 level = 0;; level++) {
        Level& work = progress.levels[level];
        // A level's buckets are all listed before the previous level starts to move.
        const bool root = level == 0 && !args.segmented;
        if (!root && load_relaxed(&work.survey.items) == 0) return;

        phases.run(work.survey, root, [&](u32 index) {
            const bool guessed = !STABLE && level == 1 && progress.guessed;
            if (guessed && settle_guess<K>(args)) return;
            const Bucket bucket = root || guessed ? input_bucket(args.items, 0, resolve(args.len))
                                                  : args.lists.buckets[index];
            if (!root || bucket.count > args.lists.leaf_capacity)
                Survey<K, STABLE>(args).run(bucket, level, index);
            else if (threadIdx.x == 0 && bucket.count)
                list_leaf(args.lists, LARGE_LEAVES, {0, u32(bucket.count), INPUT});
        });
        const bool alone = phases.items == 1;
        Landings::see_global_writes();

        u32 table = ~0u;
        phases.run(work.count, 0, [&](u32 ticket) {
            const u32 index = alone ? 0 : args.split_of_chunk[ticket];
            const Split& split = load_split<STABLE>(args, index, table);
            const u32 chunk = ticket - split.first_chunk;
            if (!STABLE && split.action == GUESS)
                guess_chunk<K>(args, split, args.splits[index], chunk);
            else
                count_chunk<K, STABLE>(args, split, args.splits[index], level, chunk, landings);
        });

        const u32 ticket = phases.open(work.moving, 0);
        phases.report(move_tiles<K, STABLE>(
            args, TileFeed<K, STABLE>(args, work.moving, phases.items, ticket, landings)));
    }
}
