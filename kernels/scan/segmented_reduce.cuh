// Reduces each segment. A segment's result is written by the tile that holds the mark after it.
#pragma once
#include "scan/folds.cuh"
#include "scan/ranks.cuh"
#include "scan/schedule.cuh"

// A count on the device may leave rows with no items. The whole grid writes their results.
template <class Fold> DEVICE void emit_empty_rows(const Marks& marks, u64 len, const Fold& fold) {
    const u64 first = marks.row_length ? div_ceil(len, marks.row_pitch) : 0;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (u64 row = first + thread; row < marks.row_count; row += u64(gridDim.x) * blockDim.x) {
        fold.emit_empty(row);
    }
}

// Parks at each mark the value of the items between it and the mark before, and returns the
// tile's carry. The value at the tile's first mark goes to `leading` instead. A barrier must
// follow.
template <class Fold, class C = Carry<typename Fold::Value, true>>
DEVICE C park_at_marks(const Pass& pass, const Tile& tile, const Fold& fold,
                       typename Fold::Value& leading) {
    using T = typename Fold::Item;
    const Stretch stretch = Stretch::of_thread(pass);
    const u32 first_mark = Bitmap(pass).first_mark(stretch);
    const u64 start = tile.origin + stretch.first;

    C mine{fold.open(start), first_mark != Bitmap::NONE};
    Cuts<T> cuts(pass, false);
    specialise(fold.op, [&](auto op) {
        stretch.for_each_pack<T>([&](u32 at, const Pack<T>& pack) {
            mine.value =
                fold.add_and_park(op, mine.value, pack, tile.origin + at, at, cuts.next(at));
        });
    });

    // What is parked at a thread's first mark lacks the items of earlier threads.
    const BlockScan<C> block = block_scan(fold.op, C{fold.open(0)}, mine);
    if (mine.closed) {
        const auto value = fold.op(block.before.value, fold.parked(first_mark, start));
        if (block.before.closed) {
            fold.park(first_mark, value);
        } else {
            leading = value;
        }
    }
    return block.total;
}

// The marks of a tile, of which the one of rank `r` ends segment `earlier + r - 1`.
struct Ends {
    u64 earlier;
    u32 count;
    // Whether the first ends a segment that has no items.
    bool first_is_empty;
};

// Each of these writes the segments that start and end within the tile.

template <class Fold, class Position>
DEVICE Ends emit_inner(const Fold& fold, u64 earlier, u32 count, Position position) {
    for_each_output<2>(
        earlier, max(count, 1u) - 1, [&](u32 i) { return fold.parked(position(i + 1), 0); },
        [&](u32 i, const auto& value) { fold.emit(earlier + i, value); });
    return {earlier, count, false};
}

template <class Fold>
DEVICE Ends emit_inner_rows(const Marks& marks, const Tile& tile, const Fold& fold) {
    const u64 pitch = marks.row_pitch, earlier = div_ceil(tile.origin, pitch);
    const u32 count = u32(div_ceil(tile.origin + tile.end, pitch) - earlier);
    const u32 first = u32(earlier * pitch - tile.origin);
    return emit_inner(fold, earlier, count, [&](u32 rank) { return first + rank * u32(pitch); });
}

// Only warp 0 gets the right `first_is_empty`.
template <class Fold>
DEVICE Ends emit_inner_offsets(const Marks& marks, const Tile& tile, const Fold& fold) {
    bool first_is_empty = false;
    for_each_offset(marks, tile, [&](u32 rank, u32 position, bool repeats) {
        const u64 segment = tile.first_offset + rank - 1;
        if (rank == 0) {
            first_is_empty = repeats;
        } else if (repeats) {
            fold.emit_empty(segment);
        } else {
            fold.emit(segment, fold.parked(position, 0));
        }
    });
    return {tile.first_offset, tile.offsets, bool(__any_sync(ALL_LANES, first_is_empty))};
}

template <class Fold>
DEVICE void segmented_reduce(const Pass& pass, const ReduceArgs& args, const Fold& fold) {
    using C = Carry<typename Fold::Value, true>;
    const Marks& marks = pass.marks;
    const bool by_offsets = marks.source == MARKS_OFFSETS, by_rows = marks.source == MARKS_ROWS;
    // Rows and offsets know their numbers. Other segments must be counted.
    const bool counts = !by_offsets && !by_rows;

    const Schedule<Reads::SEGMENTS> schedule(pass);
    if (!counts && blockIdx.x == 0 && threadIdx.x == 0) {
        *args.count = by_rows ? marks.row_count : marks.offset_count - 1;
    }
    if (by_rows && (pass.len.count || !marks.row_length))
        emit_empty_rows(marks, schedule.len, fold);
    if (schedule.is_spare() || (by_rows && !marks.row_length)) return;

    // Load a tile.
    Loader loader;
    const u32 tally_words = counts ? Chain<Tally>::WORDS : 0;
    const Turn turn = schedule.take_turn(tally_words + Chain<C>::WORDS);
    const Chain<Tally> tally(pass.scratch, turn);
    const Chain<C> chain(pass.scratch, turn, tally_words);
    const Tile tile = schedule.tile(turn);
    if (counts) tally.wait_for_earlier(pass.layout.window);
    request_items(loader, pass, tile, shared_at<u8>(0));
    request_marks(loader, pass, tile, tile.end);
    schedule.fetch_ahead(turn);
    pad_frame(pass, tile, fold.padding());
    mark_segments(loader, pass, tile, tile.end, fold.padding());

    // Every later tile waits for the count of marks, so that comes first.
    Ranks ranks(pass);
    if (counts) {
        ranks.count();
        tally.post({ranks.total});
        ranks.list_marked();
    }
    __shared__ typename Fold::Value leading;
    const C total = park_at_marks(pass, tile, fold, leading);
    chain.post(total);

    // Only the segment that ends at the first mark needs the carry from earlier tiles.
    Ends ends;
    if (!counts) {
        __syncthreads();
        ends = by_rows ? emit_inner_rows(marks, tile, fold) : emit_inner_offsets(marks, tile, fold);
    }
    C before{fold.open(0)};
    if (warp_id() == 0 && (total.closed || turn.ends_group() || turn.is_last())) {
        before = chain.look_back_to_mark(fold.op, before, before, total);
    }
    if (counts) {
        const u64 earlier = ranks.look_back(tally);
        ends =
            emit_inner(fold, earlier, ranks.total, [&](u32 rank) { return ranks.position(rank); });
        if (args.unique) write_marked_keys(pass, ranks, args.unique, earlier);
    }

    if (threadIdx.x != 0) return;
    if (ends.count > 0 && ends.earlier > 0) {
        const u64 segment = ends.earlier - 1;
        ends.first_is_empty ? fold.emit_empty(segment)
                            : fold.emit(segment, fold.op(before.value, leading));
    }
    if (turn.is_last() && !by_offsets) {
        // No mark follows the last segment.
        const u64 count = ends.earlier + ends.count;
        if (counts) *args.count = count;
        if (count > 0) fold.emit(count - 1, join(fold.op, before, total).value);
    }
}

#define SEGMENTED_REDUCE_KERNEL(name, ...)                                                         \
    OPERATOR_KERNEL(__VA_ARGS__::Value)                                                            \
    name(const __grid_constant__ WithOperands<ReduceArgs, __VA_ARGS__::Item> params) {             \
        segmented_reduce(params.pass, params.args, __VA_ARGS__(params));                           \
    }
