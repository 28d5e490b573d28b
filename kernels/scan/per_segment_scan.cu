// Scans by offsets or rows, with a block for each segment.
#include "scan/strips.cuh"
#include "scan/warp_rows.cuh"

// Scans a piece from `start`, a few packs for each thread at a time. Ends with a barrier.
template <class T, class Op>
DEVICE void scan_piece(const WithOperands<ScanArgs, T>& params, const Op& op, const Piece& piece,
                       T start) {
    constexpr u32 ITEMS = Pack<T>::ITEMS, ROWS = 2, SECTOR = SECTOR_BYTES / sizeof(T);
    const Pass& pass = params.pass;
    const T identity = params.identity.get();
    // Positions count from the start of a sector, so that each warp's stores fill whole ones.
    const u32 begin = u32(piece.begin) % SECTOR, end = begin + piece.size;
    const u32 frame = div_ceil(end, SECTOR) * SECTOR, round = ROWS * blockDim.x * ITEMS;
    const T* input = reinterpret_cast<const T*>(pass.input) + (piece.begin - begin);
    T* output = reinterpret_cast<T*>(params.args.output) + (piece.begin - begin);
    if (end > round && threadIdx.x == 0) prefetch_to_l2(input + begin, piece.size * sizeof(T));

#pragma unroll 1
    for (u32 done = 0; done < frame; done += round) {
        const u32 first = done + warp_id() * ROWS * WARP * ITEMS;
        const auto place = [&](u32 row) {
            const u32 at = first + (row * WARP + lane_id()) * ITEMS;
            return PackPlace<T>{pass.backward && at < frame ? frame - ITEMS - at : at, begin, end};
        };
        const auto load = [&](u32 row) { return place(row).load_singly(input, identity); };
        WarpRows<T, ROWS> rows(identity, pass.backward);
        const Carry<T, false> neutral{identity};
        const bool busy = first < frame;
        const auto warps = scan_of_warps(op, neutral, busy ? rows.load(op, load) : neutral);
        if (busy)
            rows.store(op, op(start, warps.before.value), params.args.exclusive, output, place);
        start = op(start, warps.total.value);
        __syncthreads();
    }
}

template <class T, class Op> DEVICE void scan_per_segment(const WithOperands<ScanArgs, T>& params) {
    const Pass& pass = params.pass;
    const Op op(pass);
    const T initial = params.initial.get();

    if (blockIdx.x >= pass.strips.count) {
        const Segment segment(pass, blockIdx.x - pass.strips.count);
        if (!segment.is_long(pass.strips)) scan_piece(params, op, segment.whole(), initial);
        return;
    }

    const Strip<T> strip(pass, op, params.identity.get());
    __syncthreads();
    if (!strip.is_inside_segment()) scan_piece(params, op, strip.leaving.piece, initial);
    if (strip.entering.piece.size)
        scan_piece(params, op, strip.entering.piece, op(initial, strip.before(op)));
}

FOR_EACH_WIDE_BUILT_IN(PER_SEGMENT_KERNEL, scan_per_segment, ScanArgs)
