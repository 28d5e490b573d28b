// Compaction of short inputs whose items are aligned words.
#include "scan/short.cuh"

// Sets `flags[row]` from the flag of item `index(row)`, for those below `len`.
template <u32 ROWS, class Index>
DEVICE void load_flags(const Marks& marks, u32 len, Index index, u32 (&flags)[ROWS]) {
    const auto load = [&](auto flag_at) {
#pragma unroll
        for (u32 row = 0; row < ROWS; row++)
            flags[row] = index(row) < len ? flag_at(index(row)) : 0;
    };
    if (marks.bits == 8) return load([&](u32 at) { return marks.data[at]; });
    if (marks.bits == 32)
        return load([&](u32 at) { return reinterpret_cast<const u32*>(marks.data)[at]; });
    load([&](u32 at) { return marks.data[(marks.first_bit + at) / 8]; });
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) flags[row] &= 1 << (marks.first_bit + index(row)) % 8;
}

template <class T, u32 ROWS> DEVICE void short_compact(const Pass& pass, const CompactArgs& args) {
    constexpr u32 TILE = ROWS * MOST_THREADS;
    using C = Carry<u32, false>;
    const Marks& marks = pass.marks;
    const u32 len = u32(resolve(pass.len));

    fetch_share<TILE * sizeof(T)>(pass.input, len * sizeof(T));
    fetch_share<TILE * sizeof(u32)>(marks.data, len * marks.bits / 8, TILE / 8 * marks.bits);
    const Turn turn = take_short_turn<C>(pass.scratch);
    const auto index = [&](u32 row) { return unit_index<ROWS>(pass, turn.order, row); };
    u32 flags[ROWS];
    load_flags(marks, len, index, flags);

    T items[ROWS] = {};
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        if (flags[row]) items[row] = reinterpret_cast<const T*>(pass.input)[index(row)];
    }
    C in_warp{0};
    u32 kept[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        kept[row] = __ballot_sync(ALL_LANES, flags[row]);
        in_warp.value += __popc(kept[row]);
    }

    u32 before_row = carry_before_warp(Sum<u32>(), pass.scratch, turn, C{0}, in_warp).value;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        const u32 rank = before_row + __popc(kept[row] & low_bits(lane_id()));
        before_row += __popc(kept[row]);
        if (flags[row]) reinterpret_cast<T*>(args.kept)[rank] = items[row];
    }
    if (turn.is_last() && threadIdx.x == MOST_THREADS - 1) *args.count = before_row;
}

#define SHORT_KERNEL(name, T, ROWS)                                                                \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS)                                     \
        name(const __grid_constant__ CompactParams params) {                                       \
        short_compact<T, ROWS>(params.pass, params.args);                                          \
    }

#define SHORT_KERNELS(BITS)                                                                        \
    SHORT_KERNEL(compact_##BITS##_shortest, u##BITS, SHORTEST_ROWS)                                \
    SHORT_KERNEL(compact_##BITS##_short, u##BITS, SHORT_ROWS)

SHORT_KERNELS(8)
SHORT_KERNELS(16)
SHORT_KERNELS(32)
SHORT_KERNELS(64)
