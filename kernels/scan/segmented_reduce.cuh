// Reduces each segment. A segment's result is written by the tile that holds the mark after it.
#pragma once
#include "scan/folds.cuh"
#include "scan/ranks.cuh"
#include "scan/schedule.cuh"

// Folds this thread's stretch, and parks at each mark the value of the items before it.
// `first_mark` gets the position of the first.
template <class Fold>
DEVICE Carry<typename Fold::Value, true> fold_stretch(const Pass& pass, const Tile& tile,
                                                      const Fold& fold, u32& first_mark) {
    using T = typename Fold::Item;
    const Stretch stretch = Stretch::of_thread(pass);
    const Bitmap bitmap(pass);
    auto run = fold.open(tile.origin + stretch.first);
    u32 first_cuts = 0, first_pack = 0;
    specialise(fold.op, [&](auto op) {
        stretch.for_each_pack<T>([&](u32 at, const Pack<T>& pack) {
            const u32 cuts = bitmap.words[at / 32] >> at % 32 & low_bits(Pack<T>::ITEMS);
            if (!first_cuts) first_cuts = cuts, first_pack = at;
#pragma unroll
            for (u32 i = 0; i < Pack<T>::ITEMS; i++) {
                const u64 index = tile.origin + at + i;
                if (cuts >> i & 1) {
                    fold.park(at + i, run);
                    run = fold.open(index);
                }
                run = op(run, fold.lift(pack.items[i], index));
            }
        });
    });
    first_mark = first_pack + __ffs(first_cuts) - 1;
    return {run, first_cuts};
}

// A count on the device may leave rows with no items. The whole grid writes their results.
template <class Fold> DEVICE void emit_empty_rows(const Marks& marks, u64 len, const Fold& fold) {
    const u64 first = marks.row_length ? div_ceil(len, marks.row_pitch) : 0;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (u64 row = first + thread; row < marks.row_count; row += u64(gridDim.x) * blockDim.x) {
        fold.emit_empty(row);
    }
}

template <class Fold>
DEVICE void segmented_reduce(const Pass& pass, const ReduceArgs& args, const Fold& fold) {
    using Value = typename Fold::Value;
    using C = Carry<Value, true>;
    const Marks& marks = pass.marks;
    const bool by_offsets = marks.source == MARKS_OFFSETS;
    const C neutral{fold.open(0)};

    // Load a tile.
    const Schedule<Reads::SEGMENTS> schedule(pass);
    if (marks.source == MARKS_ROWS) {
        if (blockIdx.x == 0 && threadIdx.x == 0) *args.count = marks.row_count;
        if (pass.len.count || !marks.row_length) emit_empty_rows(marks, schedule.len, fold);
        if (!marks.row_length) return;
    }
    if (schedule.is_spare()) return;
    Loader loader;
    const Turn turn = schedule.take_turn(Chain<C>::WORDS + (by_offsets ? 0 : Chain<Tally>::WORDS));
    const Tile tile = schedule.tile(turn);
    schedule.fetch_ahead(turn);
    request_items(loader, pass, tile, shared_at<u8>(0));
    request_marks(loader, pass, tile, tile.end);
    pad_frame(pass, tile, fold.padding());
    mark_segments(loader, pass, tile, tile.end, fold.padding());

    // Complete the values that are parked at the marks. The tile's first still lacks the carry.
    __shared__ Value at_first_mark;
    u32 first_mark;
    const C mine = fold_stretch(pass, tile, fold, first_mark);
    const BlockScan<C> block = block_scan(fold.op, neutral, mine);
    const Chain<C> chain(pass.scratch, turn);
    chain.post(block.total);
    if (mine.closed) {
        const u64 start = tile.origin + Stretch::of_thread(pass).first;
        const Value value = fold.op(block.before.value, fold.parked(first_mark, start));
        if (block.before.closed) {
            fold.park(first_mark, value);
        } else {
            at_first_mark = value;
        }
    }

    // Only thread 0 needs the carry: it writes the segments that began in earlier tiles.
    C before_tile = neutral;
    const auto look_back = [&] {
        if (warp_id() == 0 && (block.total.closed || turn.ends_group() || turn.is_last())) {
            before_tile = chain.look_back(fold.op, neutral, neutral, block.total);
        }
    };
    // Writes the segment that ends at the tile's mark of this rank, which is at `position`.
    const auto emit = [&](u64 earlier_marks, u32 rank, u32 position, bool empty) {
        const u64 segment = earlier_marks + rank - 1;
        if (earlier_marks + rank == 0) return;
        if (empty) return fold.emit_empty(segment);
        fold.emit(segment,
                  rank ? fold.parked(position, 0) : fold.op(before_tile.value, at_first_mark));
    };

    if (by_offsets) {
        __syncthreads();
        look_back();
        for_each_offset(marks, tile, [&](u32 rank, u32 position, bool repeats) {
            emit(tile.first_offset, rank, position, repeats);
        });
        if (turn.is_last() && threadIdx.x == 0) *args.count = marks.offset_count - 1;
        return;
    }

    __shared__ u64 earlier_marks;
    const Ranks ranks(pass);
    const Chain<Tally> tally(pass.scratch, turn, Chain<C>::WORDS);
    tally.post({ranks.total});
    ranks.list_marked();
    look_back();
    if (warp_id() == 1) {
        const u64 found = ranks.look_back(tally);
        if (lane_id() == 0) earlier_marks = found;
    }
    __syncthreads();

#pragma unroll 1
    for (u32 rank = threadIdx.x; rank < ranks.total; rank += blockDim.x) {
        emit(earlier_marks, rank, ranks.position(rank), false);
    }
    if (args.unique) write_marked_keys(pass, ranks, args.unique, earlier_marks);
    if (turn.is_last() && threadIdx.x == 0) {
        // No mark follows the last segment.
        const u64 count = earlier_marks + ranks.total;
        if (marks.source != MARKS_ROWS) *args.count = count;
        if (count > 0) fold.emit(count - 1, join(fold.op, before_tile, block.total).value);
    }
}
