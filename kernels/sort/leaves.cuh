// The kernel that sorts leaves, from a list or straight from the caller's segments.
// It takes any block size, and the host launches it once for each size of leaf.
#pragma once
#include "sort/leaf.cuh"
#include "sort/lists.cuh"

// A warp does the work of all its items, padding too, so short leaves have fewer for each thread.
constexpr u32 SHORT_LEAF_ITEMS = 5;

// The leaves of one block.
template <class K> class LeafQueue {
    const LeafArgs& args;
    u64 next_index = blockIdx.x; // of a listed leaf, or of a batch of segments
    u64 end = 0;
    u32 waiting = 0; // the lanes that hold a segment of the current batch still to be sorted

    DEVICE bool next_listed(Route& route, u32& count) {
        if (next_index >= end) return false;
        const u64* const list = args.lists.leaves[args.list];
        const auto route_of = [](Leaf leaf) { return Route{leaf.place, OUTPUT, leaf.start, leaf.start, 0}; };
        const Leaf leaf = Leaf::unpack(list[next_index]);
        route = route_of(leaf), count = leaf.count;
        next_index += gridDim.x;
        if (threadIdx.x == 0 && next_index < end && !(args.tune & 1)) {
            const Leaf later = Leaf::unpack(list[next_index]);
            prefetch_to_l2(source_keys<K>(args.items, route_of(later)), later.count * sizeof(K));
        }
        return true;
    }

    // Every warp looks at the same batch, a segment to a lane.
    DEVICE bool next_segment(Route& route, u32& count) {
        const u64 len = resolve(args.spans.len);
        for (; !waiting; next_index += gridDim.x) {
            if (next_index >= end) return false;
            const Span span(args.spans, next_index * args.span_batch + lane_id(), len);
            const u64 items = span.end - span.start, fewest = args.spans.offsets ? TINY_ITEMS + 1 : 1;
            const bool ours = span.fits(len) && items >= fewest && items <= LEAF_WARP_ITEMS * block_warps();
            waiting = __ballot_sync(ALL_LANES, lane_id() < args.span_batch && ours);
        }
        const u64 segment = (next_index - gridDim.x) * args.span_batch + __ffs(waiting) - 1;
        waiting &= waiting - 1;
        const Span span(args.spans, segment, len);
        route = {INPUT, OUTPUT, span.start, args.spans.keep ? segment * args.spans.keep : span.start, 0};
        count = span.end - span.start;
        return true;
    }

public:
    DEVICE explicit LeafQueue(const LeafArgs& args) : args(args) {
        const Progress* const progress = args.lists.progress;
        if (progress) end = progress->bad_offsets ? 0 : progress->leaves[args.list];
        if (args.span_batch && (end || !progress)) end = div_ceil<u64>(args.spans.segments, args.span_batch);
    }

    DEVICE bool next(Route& route, u32& count) {
        return args.span_batch ? next_segment(route, count) : next_listed(route, count);
    }
};

template <class K, bool STABLE> DEVICE void sort_leaves(const LeafArgs& args) {
    wait_for_earlier_kernels();
    let_next_kernel_start();
    LeafQueue<K> queue(args);
    Route route;
    for (u32 count; queue.next(route, count); __syncthreads()) {
        if (STABLE && threadIdx.x == 0 && count > WARP) prefetch_values(args.items, route, count);
        const u32 vectors = args.counter_vectors, keep = args.spans.keep ? args.spans.keep : count;
        using Short = LeafSort<K, STABLE, SHORT_LEAF_ITEMS>;
        if (count <= Short::WARP_ITEMS * block_warps()) Short(args.items, route, count, vectors).run(vectors, keep);
        else LeafSort<K, STABLE, LEAF_ITEMS>(args.items, route, count, vectors).run(vectors, keep);
    }

    Progress* const progress = args.lists.progress;
    if (!args.clears_progress) return;
    __syncthreads();
    if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(&progress->exits, 1) == gridDim.x - 1))
        for (u32 i = threadIdx.x; i < sizeof(Progress) / 4; i += blockDim.x) reinterpret_cast<u32*>(progress)[i] = 0;
}
