// A block takes jobs from a level's list until none are left.
#pragma once
#include "sort/leaf.cuh"
#include "sort/move.cuh"
#include "sort/tile.cuh"

// For a leaf of one bin. The portable path, which is compiled several times over, does without.
constexpr u32 HALF_LEAF_ITEMS = TUNED ? 9 : LEAF_ITEMS;

// The first thread keeps a job ahead. All of it is in shared memory, since the jobs need every
// register.
struct JobQueue {
    Job job; // of no items once there are no more
    Route route;
    Job next;
    const Job* list;
    u64 root_items; // if not 0, the jobs are the tiles of so many, and only the first is listed
    u32 taken;
    bool holds_ticket;

    DEVICE void start(const PartitionArgs& args, u32 level) {
        if (thread_id() > 0) return;
        list = args.jobs[level % 2], taken = 0, holds_ticket = true;
        root_items = is_root(args, level) && phase().items > 1 ? resolve(args.len) : 0;
        fetch(args);
    }

    DEVICE void fetch(const PartitionArgs& args) {
        if (thread_id() > 0) return;
        if (!holds_ticket) phase().next_ticket();
        const u32 ticket = phase().ticket;
        if (ticket >= phase().items) return void(next.count = 0);
        Job found = list[root_items ? 0 : ticket];
        // A ticket ahead saves a wait, but near the end it would keep a job from an idle block.
        holds_ticket = ticket + 3 * gridDim.x < phase().items;
        if (holds_ticket) phase().next_ticket();
        if (root_items) {
            found.source.start = found.target = u64(ticket) * args.lists.tile_items;
            found.count = items_in_tile(root_items, found.target, args.lists.tile_items);
        }
        next = found, taken++;
    }

    // Returns whether there is another job.
    DEVICE bool advance() {
        __syncthreads();
        if (thread_id() == 0)
            job = next, route = {next.source.place, next.place, next.source.start, next.target};
        __syncthreads();
        return job.count;
    }
};

// Does all of a job but move its columns. Returns whether that is still to do, which after a
// leaf or a tile is in `order`.
template <class B, bool STABLE>
DEVICE bool start_job(const PartitionArgs& args, JobQueue& queue, Permutation& order) {
    const Job& job = queue.job;
    const auto fetch = [&] { queue.fetch(args); };
    if (job.task == SORT) {
        order = sort_leaf<B, STABLE, HALF_LEAF_ITEMS>(args.items, queue.route,
                                                      Gather(args, job.source, true), job.count,
                                                      job.count, fetch, [] {});
        return STABLE;
    }
    if (job.task == GROUP || job.task == COUNT) {
        order = TileSort<B, STABLE>(args, job, queue.route).run(fetch);
        if (STABLE && thread_id() == 0)
            queue.route.first_position = job.target - own_split().bucket.target;
        return STABLE;
    }
    fetch();
    if (!STABLE && job.task == FILL) return fill_keys<B>(args, job), false;
    if (job.task == CHECK && thread_id() == 0)
        queue.route.first_position = job.target - args.splits[job.split].bucket.target;
    return job.task == COPY || keeps_ascending<B, STABLE>(args, job);
}

// Does jobs of the phase that has just opened, and returns how many.
template <class B, bool STABLE> DEVICE u32 run_jobs(const PartitionArgs& args, u32 level) {
    __shared__ JobQueue queue;
    for (queue.start(args, level); queue.advance();) {
        Permutation order;
        if (!start_job<B, STABLE>(args, queue, order)) continue;
        const u8 task = queue.job.task;
        if (!STABLE || (task != SORT && task != GROUP))
            order = Permutation::of_all(queue.job.count, 0, 0);
        // A leaf of wide keys is staged over the map.
        const Gather reader(args, queue.job.source,
                            task == GROUP || (task == SORT && sizeof(B) == 4));
        const bool keys_too = task == SORT ? args.items.order.partial : task != GROUP;
        permute_columns(args.items, queue.route, keys_too, reader, queue.job.count, order);
    }
    return queue.taken;
}
