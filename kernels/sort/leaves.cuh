// The kernel that sorts leaves, from a list or straight from the caller's segments.
// It takes any block size, and the host launches it once for each size of leaf.
#pragma once
#include "sort/leaf.cuh"
#include "sort/spans.cuh"
#include "sort/warp_leaf.cuh"

DEVICE bool is_first_launch(const LeafArgs& args) { return args.fault; }

// The leaves of one block. The first warp keeps one ahead. All of it is in shared memory, since the
// sort needs every register.
struct LeafQueue {
    struct Job {
        Route route;
        u32 count; // 0 once there are no more
    };

    Job jobs[2];
    u64 next_index; // of a listed leaf, or of a batch of segments
    u64 end;
    u32 waiting; // the lanes that hold a segment of the last batch still to be sorted

    // The first warp calls these two.

    DEVICE void start(const LeafArgs& args) {
        const Progress* const progress = args.lists.progress;
        const u32 listed = is_first_launch(args)   ? 1
                           : progress->bad_offsets ? 0
                                                   : progress->leaves[args.list];
        if (own_lane() == 0)
            next_index = blockIdx.x, waiting = 0,
            end = args.span_batch && listed ? div_ceil<u64>(args.spans.segments, args.span_batch)
                                            : min(listed, args.lists.most_leaves[args.list]);
        __syncwarp();
        fetch(args, jobs[0]);
    }

    DEVICE void fetch(const LeafArgs& args, Job& job) {
        u64 index = next_index;
        u32 lanes = waiting;
        Job next = {};
        if (args.span_batch) {
            next = next_segment(args, index, lanes);
        } else if (index < end) {
            const Leaf leaf = Leaf::unpack(args.lists.leaves[args.list][index]);
            next = {{leaf.place, OUTPUT, leaf.start, leaf.start, 0}, leaf.count};
            index += gridDim.x;
            if (index < end) prefetch_line(args.lists.leaves[args.list] + index);
        }
        __syncwarp();
        if (own_lane() == 0) job = next, next_index = index, waiting = lanes;
        __syncwarp();
    }

private:
    // Each lane looks at one segment of a batch.
    DEVICE Job next_segment(const LeafArgs& args, u64& index, u32& lanes) const {
        const u64 len = resolve(args.spans.len);
        for (; !lanes; index += gridDim.x) {
            if (index >= end) return {};
            const Span span(args.spans, index * args.span_batch + own_lane(), len);
            const bool ours =
                span.fits(len) && span.count() > args.too_few && span.count() <= args.most;
            lanes = __ballot_sync(ALL_LANES, own_lane() < args.span_batch && ours);
        }
        const u64 segment = (index - gridDim.x) * args.span_batch + __ffs(lanes) - 1;
        lanes &= lanes - 1;
        const Span span(args.spans, segment, len);
        const u64 target = args.spans.keep ? segment * args.spans.keep : span.start;
        return {{INPUT, OUTPUT, span.start, target, 0}, u32(span.count())};
    }
};

// Reports bad offsets, and lists what does not fit a block. The host gives each segment a thread.
DEVICE void check_segments(const LeafArgs& args) {
    const u64 len = resolve(args.spans.len);
    const Span span(args.spans, (blockDim.x - 1 - thread_id()) * gridDim.x + blockIdx.x, len);
    if (!span.fits(len))
        report_bad_offsets(args.lists, args.fault);
    else if (span.count() > args.most)
        list_long_segment(args.items, args.lists, args.fault, span, len);
}

template <class B, bool STABLE> DEVICE void sort_leaves(const LeafArgs& args) {
    __shared__ LeafQueue queue;
    wait_for_earlier_kernels();
    let_next_kernel_start();
    if (is_first_launch(args) && (args.spans.offsets || args.lists.progress)) check_segments(args);
    if (own_warp() == 0) queue.start(args);
    __syncthreads();
    for (u32 turn = 0; const u32 count = queue.jobs[turn].count; turn ^= 1) {
        const Items& items = args.items;
        const Route& route = queue.jobs[turn].route;
        const auto fetch = [&] {
            if (own_warp() == 0) queue.fetch(args, queue.jobs[turn ^ 1]);
        };
        const auto prefetch = [&] {
            const LeafQueue::Job& next = queue.jobs[turn ^ 1];
            if (STABLE && !values_are_positions(items, route.from))
                prefetch_items(items.values[route.from], route.start, count,
                               u64(items.words) * items.word_bytes);
            prefetch_items(items.keys[next.route.from], next.route.start, next.count,
                           items.key_bytes);
        };
        const u32 keep = args.spans.keep ? args.spans.keep : count;
        if (count > 4 * WARP)
            move_leaf_columns<STABLE>(items, route, count,
                                      sort_leaf<B, STABLE, SHORT_LEAF_ITEMS>(
                                          items, route, Adjacent(), count, keep, fetch, prefetch));
        else if (own_warp() == 0 && count > 2 * WARP)
            sort_in_warp<B, STABLE, 4>(items, route, count, keep, fetch);
        else if (own_warp() == 0 && count > WARP)
            sort_in_warp<B, STABLE, 2>(items, route, count, keep, fetch);
        else if (own_warp() == 0)
            sort_in_warp<B, STABLE, 1>(items, route, count, keep, fetch);
        __syncthreads();
    }
    if (args.ends_run) end_run(args.lists.progress);
}
