// The kernel that takes in the caller's segments. It checks the offsets, lists each segment by its
// size, and sorts the tiny ones itself: a warp takes 32 segments, and each lane sorts one in
// registers.
#pragma once
#include "sort/block.cuh"
#include "sort/columns.cuh"
#include "sort/keys.cuh"
#include "sort/spans.cuh"

// Returns whether the segment is for a warp to sort, which finds it without a list.
DEVICE bool list_segment(const SegmentArgs& args, Span span, u64 len) {
    const Lists& lists = args.lists;
    const u64 start = span.start, count = span.count();
    if (count > LEAF_CAPACITY)
        list_long_segment(args.items, lists, args.fault, span, len);
    else if (count > LEAF_WARP_ITEMS * SMALL_LEAF_THREADS / WARP)
        list_leaf(lists, LARGE_LEAVES, {start, u32(count), INPUT});
    else if (count > LEAF_WARP_ITEMS)
        list_leaf(lists, SMALL_LEAVES, {start, u32(count), INPUT});
    else
        return count > TINY_ITEMS;
    return false;
}

// A warp's tiny segments, end to end in shared memory.
struct TinyLayout {
    u64 start; // of this lane's segment, in global memory
    u32 count;
    u32 slot;          // its start in shared memory
    u32 stretch_heads; // the lanes whose segment does not follow on from the one before, in global
                       // memory
    u32 total;

    DEVICE TinyLayout(u64 start, u32 count) : start(start), count(count) {
        const u32 through = warp_inclusive_sum(count);
        slot = through - count, total = __shfl_sync(ALL_LANES, through, WARP - 1);
        const u64 previous_end = __shfl_up_sync(ALL_LANES, start + count, 1);
        stretch_heads = __ballot_sync(ALL_LANES, lane_id() == 0 || previous_end != start);
    }

    // Calls `f(global start, first slot, items)` for each unbroken stretch, with the whole warp.
    template <class F> DEVICE void for_each_stretch(F f) const {
        for (u32 heads = stretch_heads; heads;) {
            const u32 head = __ffs(heads) - 1, first = __shfl_sync(ALL_LANES, slot, head);
            heads &= heads - 1;
            const u32 end = heads ? __shfl_sync(ALL_LANES, slot, __ffs(heads) - 1) : total;
            f(__shfl_sync(ALL_LANES, start, head), first, end - first);
        }
    }
};

template <class B, bool STABLE> class TinySort {
    const Items& items;
    const TinyLayout source, target;
    const u32 longest;
    // Four bits for each item.
    u64 ranks = 0xfedcba9876543210;

    template <class W> DEVICE W* stage() const {
        return shared_at<W>(warp_id() * WARP * TINY_ITEMS * (STABLE ? 8 : sizeof(B)));
    }

    template <class W, class Word>
    DEVICE void load(const W* from, u32 stride, Word (&own)[TINY_ITEMS]) const {
        W* const words = stage<W>();
        source.for_each_stretch([&](u64 start, u32 first, u32 count) {
            constexpr u32 N = sizeof(W) == 8 ? 6 : 12;
            const W* const stretch = from + start * stride;
#pragma unroll 1
            for (u32 item = lane_id(); item < count; item += N * WARP) {
                W batch[N];
#pragma unroll
                for (u32 i = 0; i < N; i++)
                    batch[i] = item + i * WARP < count ? stretch[u64(item + i * WARP) * stride] : 0;
#pragma unroll
                for (u32 i = 0; i < N; i++)
                    if (item + i * WARP < count) words[first + item + i * WARP] = batch[i];
            }
        });
        __syncwarp();
#pragma unroll
        for (u32 i = 0; i < TINY_ITEMS; i++) own[i] = i < source.count ? words[source.slot + i] : 0;
        __syncwarp();
    }

    template <class W, class Word>
    DEVICE void store(W* to, u32 stride, const Word (&own)[TINY_ITEMS]) const {
        W* const words = stage<W>();
        const u32 halves[] = {STABLE ? fresh(u32(ranks)) : u32(ranks),
                              STABLE ? fresh(u32(ranks >> 32)) : u32(ranks >> 32)};
        unrolled<TINY_ITEMS>([&](u32 i) {
            const u32 rank = halves[i / 8] >> i % 8 * 4 & 15;
            if (rank < target.count) words[target.slot + rank] = own[i];
        });
        __syncwarp();
        target.for_each_stretch([&](u64 start, u32 first, u32 count) {
#pragma unroll 2
            for (u32 item = lane_id(); item < count; item += WARP)
                to[(start + item) * stride] = words[first + item];
        });
        __syncwarp();
    }

    // Each pair that is out of order moves one item up and the other down. A rank may carry into
    // its neighbour on the way, but all end up in range.
    DEVICE void rank(const B (&bits)[TINY_ITEMS]) {
        u32 halves[] = {u32(ranks), u32(ranks >> 32)};
#pragma unroll
        for (u32 later = 1; later < TINY_ITEMS; later++) {
            if (later % 4 == 0 && later >= longest) break;
#pragma unroll
            for (u32 earlier = 0; earlier < later; earlier++)
                if (bits[earlier] > bits[later])
                    halves[earlier / 8] += 1 << earlier % 8 * 4,
                        halves[later / 8] -= 1 << later % 8 * 4;
        }
        ranks = u64(halves[1]) << 32 | halves[0];
    }

    // Batcher's odd-even merge sort: a third of the work of ranking, but not stable.
    DEVICE static void sort(B (&bits)[TINY_ITEMS]) {
        constexpr u32 LEVELS = 4;
        static_assert(1 << LEVELS == TINY_ITEMS);
        unrolled<LEVELS * LEVELS>([&](u32 step) {
            const u32 run = 1 << step / LEVELS, distance = run >> step % LEVELS;
            unrolled<TINY_ITEMS>([&](u32 low) {
                const u32 high = low + distance;
                const bool one_merge = distance && low / (2 * run) == high / (2 * run);
                if (one_merge && bool(low & distance) == (distance < run))
                    put_in_order(bits[low], bits[high]);
            });
        });
    }

public:
    DEVICE TinySort(const Items& items, const TinyLayout& source, const TinyLayout& target)
        : items(items), source(source), target(target), longest(warp_max(source.count)) {}

    DEVICE void run() {
        B bits[TINY_ITEMS];
        with_keys<B>(items, INPUT, [&](const auto* keys) { load(keys, 1, bits); });
        // Absent items are the greatest, and stay last.
        to_ordered<STABLE>(items.order, bits, bits);
        unrolled<TINY_ITEMS>([&](u32 i) { bits[i] = i < source.count ? bits[i] : ~B(0); });
        if constexpr (STABLE)
            rank(bits);
        else
            sort(bits);
        if (!STABLE || !items.order.partial) {
            restore_keys(items.order, bits);
            with_keys<B>(items, OUTPUT, [&](auto* keys) { store(keys, 1, bits); });
        }
        if constexpr (STABLE)
            for_each_column(items, {INPUT, OUTPUT}, items.order.partial,
                            [&]<class W>(const Column<W>& column) {
                                Bits<W> words[TINY_ITEMS];
#pragma unroll
                                for (u32 i = 0; i < TINY_ITEMS; i++) words[i] = i;
                                if (column.from) load(column.from, column.stride, words);
                                store(column.to, column.stride, words);
                            });
    }
};

constexpr u32 TINY_PREFETCH_ITEMS = 1 << 19;

template <class B, bool STABLE> DEVICE void take_segments(const SegmentArgs& args) {
    let_next_kernel_start();
    const Spans& spans = args.spans;
    const u64 len = resolve(spans.len), segment = u64(blockIdx.x) * TINY_THREADS + threadIdx.x;
    Span span(spans, segment, len);
    // A lone offset bounds no segment, but must be in range like any other.
    if (spans.segments == 0 && segment == 0 && spans.offsets)
        span.start = span.end = read_offset(spans, 0);
    const bool bad = !span.fits(len);
    if (__any_sync(ALL_LANES, bad)) {
        if (lane_id() == 0) report_bad_offsets(args.lists, args.fault);
        return;
    }

    const u64 count = span.count();
    if (__any_sync(ALL_LANES, count > TINY_ITEMS && list_segment(args, span, len)) &&
        lane_id() == 0)
        store_relaxed(&args.lists.progress->leaves[WARP_LEAVES], 1);

    const TinyLayout source(span.start, count <= TINY_ITEMS ? count : 0);
    if (source.total == 0) return;
    // A warp has little in flight, so it also starts on the items that a later one is likely to
    // have.
    const u64 ahead = span.start + TINY_PREFETCH_ITEMS;
    if (lane_id() == 0 && ahead + source.total + WARP <= len) {
        const u32 value_bytes = args.items.indices ? 0 : args.items.words * args.items.word_bytes;
        prefetch_to_l2(static_cast<const u8*>(args.items.keys[INPUT]) +
                           ahead * args.items.key_bytes,
                       (source.total + WARP) * args.items.key_bytes);
        if (STABLE && value_bytes <= 16)
            prefetch_to_l2(static_cast<const u8*>(args.items.values[INPUT]) + ahead * value_bytes,
                           (source.total + WARP) * value_bytes);
    }
    const TinyLayout target =
        spans.keep ? TinyLayout(segment * spans.keep, min(source.count, spans.keep)) : source;
    TinySort<B, STABLE>(args.items, source, target).run();
}
