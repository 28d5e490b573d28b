// What the kernels that give each segment a block share.
//
// Such a block needs no ticket, no search and no carry. But the host does not see the offsets, and
// one segment may hold nearly all the items. So the items are also cut into even strips, each with
// a block that works on the long segments within it, and their own blocks leave those alone.
#pragma once
#include "scan/offsets.cuh"
#include "scan/short.cuh"

// Some consecutive items of a segment.
struct Piece {
    u64 begin;
    u32 size;
};

DEVICE u32 segment_count(const Pass& pass) { return gridDim.x - pass.strips.count; }

// No earlier segment reaches past this.
DEVICE u64 segment_start(const Marks& marks, u32 index) {
    return marks.source == MARKS_OFFSETS ? offset_at(marks, index) : index * marks.row_pitch;
}

// The items of a segment. Bad offsets are reported, and give none.
struct Segment {
    u64 begin, end;

    DEVICE Segment(const Pass& pass, u32 index) {
        const Marks& marks = pass.marks;
        const u64 len = resolve(pass.len);
        if (marks.source != MARKS_OFFSETS) {
            begin = min(segment_start(marks, index), len);
            end = begin + min(marks.row_length, len - begin);
            return;
        }
        begin = offset_at(marks, index), end = offset_at(marks, index + 1);
        if (begin <= end && end <= len) return;
        if (threadIdx.x == 0) report_fault(marks.fault, FAULT_BAD_OFFSETS);
        begin = end = 0;
    }

    DEVICE bool is_long(const Strips& strips) const { return end - begin > strips.size; }

    // For one that is not long.
    DEVICE Piece whole() const { return {begin, u32(end - begin)}; }
};

// Combines the items of a piece, in an order that suits only commutative operators. The whole block
// calls this, and a barrier must come between two calls.
template <class T, class Op>
DEVICE T fold_piece(const Pass& pass, const Op& op, T identity, const Piece& piece) {
    constexpr u32 ITEMS = Pack<T>::ITEMS, BATCH = 4;
    // Packs go by index and not by address, so floats are grouped alike wherever the input starts.
    const T* items = reinterpret_cast<const T*>(pass.input) + piece.begin;
    const u32 head = min(piece.size, (0 - u32(piece.begin)) % ITEMS);
    const u32 packs = (piece.size - head) / ITEMS;
    const u32 loose = threadIdx.x + (threadIdx.x < head ? 0 : packs * ITEMS);
    T value = loose < piece.size ? items[loose] : identity;

    const auto fold_packs = [&](auto load) {
        const T* next = items + head + threadIdx.x * ITEMS;
#pragma unroll 1
        for (u32 first = threadIdx.x; first < packs; first += BATCH * blockDim.x) {
            Pack<T> batch[BATCH];
#pragma unroll
            for (u32 i = 0; i < BATCH; i++, next += blockDim.x * ITEMS)
                batch[i] = first + i * blockDim.x < packs ? load(next) : Pack<T>::all(identity);
            specialise(op, [&](auto op) {
                T part = identity;
#pragma unroll
                for (const Pack<T>& pack : batch) part = op(part, fold_pack(op, identity, pack));
                value = op(value, part);
            });
        }
    };
    if (u64(pass.input) % VECTOR_BYTES == 0) {
        fold_packs(Pack<T>::load);
    } else {
        fold_packs([](const T* from) { return *reinterpret_cast<const Pack<T>*>(from); });
    }
    return block_fold(op, identity, value);
}

// One block's strip. A long segment is longer than that, so it crosses one of its edges or both.
template <class T> class Strip {
public:
    // The part of a long segment that is in the strip. It may be empty.
    struct Crossing {
        Piece piece;
        u32 segment;
    };

    // Of the segments that come from the strip before, in the order of the pass, and that go on to
    // the next.
    Crossing entering{}, leaving{};

    // Posts the strip's carry. Has barriers, and another must follow.
    template <class Op>
    DEVICE Strip(const Pass& pass, const Op& op, T identity) : pass(pass), neutral{identity} {
        // Each thread measures a run of segments. Most often none is as long as a strip.
        const u32 segments = segment_count(pass), run = segments / blockDim.x + 1;
        const u64 run_begin = segment_start(pass.marks, min(threadIdx.x * run, segments));
        const u64 run_end = segment_start(pass.marks, min(threadIdx.x * run + run, segments));
        if (pass.strips.fetch) fetch();
        turn = take_turn(pass.scratch, pass.strips.count, pass.strips.count, Slots<C>::WORDS);
        if (__syncthreads_or(run_end - run_begin > pass.strips.size)) find_crossings();

        C carry{identity, !is_inside_segment()};
        if (leaving.piece.size) carry.value = fold_piece(pass, op, identity, leaving.piece);
        if (threadIdx.x == 0) Slots<C>{pass.scratch.words}.write(turn.order, turn.tag, carry);
    }

    // Whether one segment both enters and leaves.
    DEVICE bool is_inside_segment() const {
        return entering.piece.size && leaving.piece.size && entering.segment == leaving.segment;
    }

    // The items of the entering segment that are in earlier strips, combined. Has barriers.
    template <class Op> DEVICE T before(const Op& op) const {
        C carry = neutral;
#pragma unroll 1
        for (u32 first = 0; first < turn.order; first += blockDim.x)
            carry = join(op, carry, join_earlier_tiles(op, pass.scratch, turn, neutral, first));
        return carry.value;
    }

private:
    using C = Carry<T, true>;

    const Pass& pass;
    C neutral;
    Turn turn;

    // Between them the strips bring all the items into L2, while other blocks wait for offsets.
    DEVICE void fetch() const {
        const u32 first = blockIdx.x * pass.strips.size;
        const u32 size = min(pass.strips.size, u32(pass.len.most) - first);
        fetch_by_threads({pass.input + first * sizeof(T), size * u32(sizeof(T))}, SECTOR_BYTES);
    }

    DEVICE void find_crossings() {
        const u32 strip = pass.backward ? pass.strips.count - 1 - turn.order : turn.order;
        const u64 first = u64(strip) * pass.strips.size, end = first + pass.strips.size;
        __shared__ Crossing found[2];
        if (warp_id() < 2) {
            const u64 edge = warp_id() ? end : first;
            const auto before = [&](u32 i) { return segment_start(pass.marks, i) <= edge; };
            const u32 index = u32(partition_point(1, segment_count(pass), before)) - 1;
            const Segment segment(pass, index);
            const u64 begin = max(segment.begin, first);
            Crossing crossing{{begin, u32(min(segment.end, end) - begin)}, index};
            if (!segment.is_long(pass.strips) || segment.begin >= edge || segment.end <= edge)
                crossing = {};
            if (lane_id() == 0) found[warp_id() ^ pass.backward] = crossing;
        }
        __syncthreads();
        entering = found[0], leaving = found[1];
    }
};

// The bound leaves registers for more blocks than tiles have, since these wait more than they work.
#define PER_SEGMENT_KERNEL(name, T, Op, body, Args)                                                \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS, 5)                                  \
        name(const __grid_constant__ WithOperands<Args, T> params) {                               \
        body<T, Op>(params);                                                                       \
    }
