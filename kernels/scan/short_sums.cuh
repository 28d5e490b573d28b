// Sums of short inputs, whole or in segments that offsets give.
#pragma once
#include "scan/operators.cuh"
#include "scan/short.cuh"
#include "scan/short_cuts.cuh"

// Scans this block's tile, and calls `write(at, pack)` for each of this thread's packs. Returns the
// value after the last of them.
template <class T, class Op, u32 ROWS, class Args, class Cuts, class Write>
DEVICE T scan_short_tile(const WithOperands<Args, T>& params, const Turn& turn, u32 len, Cuts& cuts,
                         bool exclusive, Write write) {
    using C = Carry<T, Cuts::SEGMENTED>;
    const Pass& pass = params.pass;
    const Op op(pass);
    const C neutral{params.identity.get()};
    const T initial = params.initial.get();
    const auto at = [&](u32 row) {
        return unit_index<ROWS>(pass, turn.order, row) * Pack<T>::ITEMS;
    };

    Pack<T> packs[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        packs[row] = PackPlace<T>{at(row), 0, len}.load(reinterpret_cast<const T*>(pass.input),
                                                        neutral.value);
    }
    cuts.mark(turn);

    C before_pack[ROWS], warp_total = neutral;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        Pack<T> pack = packs[row] = packs[row].reversed_if(pass.backward);
        C mine = neutral;
        scan_pack(op, mine.value, pack, false, cuts.of_pack(at(row)), initial);
        if constexpr (Cuts::SEGMENTED) mine.closed = cuts.of_pack(at(row));
        const C through = warp_scan(op, mine);
        before_pack[row] = join(op, warp_total, exclusive_of(through, neutral));
        warp_total = join(op, warp_total, shuffle(through, WARP - 1));
    }
    const C before_warp = carry_before_warp(op, pass.scratch, turn, neutral, warp_total);

    T run;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        run = join(op, C{initial}, join(op, before_warp, before_pack[row])).value;
        scan_pack(op, run, packs[row], exclusive, cuts.of_pack(at(row)), initial);
        write(at(row), packs[row].reversed_if(pass.backward));
    }
    return run;
}

template <class T, u32 ROWS, bool SEGMENTED>
DEVICE Turn start_short_tile(const Pass& pass, u32 len) {
    if (gridDim.x > 1) fetch_share<ROWS * MOST_THREADS * VECTOR_BYTES>(pass.input, len * sizeof(T));
    return take_short_turn<Carry<T, SEGMENTED>>(pass.scratch);
}

template <class T, class Op, u32 ROWS, class Cuts>
DEVICE void short_scan(const WithOperands<ScanArgs, T>& params) {
    const ScanArgs& args = params.args;
    const u32 len = u32(resolve(params.pass.len));
    Cuts cuts(params.pass, len);
    const Turn turn = start_short_tile<T, ROWS, Cuts::SEGMENTED>(params.pass, len);
    const T run = scan_short_tile<T, Op, ROWS>(
        params, turn, len, cuts, args.exclusive, [&](u32 at, const Pack<T>& pack) {
            PackPlace<T>{at, cuts.begin, cuts.end}.store(reinterpret_cast<T*>(args.output), pack);
        });
    if (args.total && turn.is_last() && threadIdx.x == MOST_THREADS - 1)
        *reinterpret_cast<T*>(args.total) = run;
}

// A segment's sum is the scan at its last item.
template <class T, class Op, u32 ROWS, class Cuts>
DEVICE void short_reduce(const WithOperands<ReduceArgs, T>& params) {
    __shared__ alignas(Vector) T sums[Cuts::TILE];
    const u32 len = u32(resolve(params.pass.len));
    Cuts cuts(params.pass, len);
    const Turn turn = start_short_tile<T, ROWS, true>(params.pass, len);
    scan_short_tile<T, Op, ROWS>(params, turn, len, cuts, false, [&](u32 at, const Pack<T>& pack) {
        pack.store(sums + at % Cuts::TILE);
    });
    __syncthreads();

    T* output = reinterpret_cast<T*>(params.args.output);
    cuts.for_each([&](u32 i, u32 offset, bool repeats) {
        const u32 last = offset - 1 - turn.order * Cuts::TILE;
        if (i == 0) return;
        if (repeats && turn.order == 0) output[i - 1] = params.identity.get();
        if (!repeats && last < Cuts::TILE) output[i - 1] = sums[last];
    });
    if (turn.order == 0 && threadIdx.x == 0)
        *params.args.count = params.pass.marks.offset_count - 1;
}

#define SHORT_SUM_KERNEL(name, T, Op, ROWS, body, Args, Cuts)                                      \
    OPERATOR_KERNEL(T) name(const __grid_constant__ WithOperands<Args, T> params) {                \
        body<T, Op<T>, ROWS, Cuts<T, ROWS>>(params);                                               \
    }

#define SHORT_SUM_SIZES(name, T, Op, ...)                                                          \
    SHORT_SUM_KERNEL(name##_shortest, T, Op, SHORTEST_ROWS, __VA_ARGS__)                           \
    SHORT_SUM_KERNEL(name##_short, T, Op, SHORT_ROWS, __VA_ARGS__)

#define SHORT_SUM_KERNELS(body, Args, Cuts)                                                        \
    SHORT_SUM_SIZES(sum_32, u32, Sum, body, Args, Cuts)                                            \
    SHORT_SUM_SIZES(sum_64, u64, Sum, body, Args, Cuts)                                            \
    SHORT_SUM_SIZES(float_sum_32, u32, FloatSum, body, Args, Cuts)                                 \
    SHORT_SUM_SIZES(float_sum_64, u64, FloatSum, body, Args, Cuts)
