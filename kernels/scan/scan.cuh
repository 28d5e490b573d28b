// Scans, whole and segmented.
#pragma once
#include "scan/operators.cuh"
#include "scan/schedule.cuh"

// Each warp writes out the stretches of its own threads as soon as they are done.
template <class T, bool SEGMENTED>
DEVICE void store_frame(const Pass& pass, Tile tile, const Stretch& stretch, u8* output) {
    if (SEGMENTED && pass.marks.source == MARKS_OFFSETS) tile = within_offsets(pass.marks, tile);
    const u32 warp_size = WARP * stretch.count;
    const u32 warp_first = __shfl_sync(ALL_LANES, stretch.first, stretch.backward ? WARP - 1 : 0);
    const u32 begin = max(tile.begin, warp_first), end = min(tile.end, warp_first + warp_size);
    if (begin >= end) return;

    const T* from = shared_at<T>(0);
    T* to = reinterpret_cast<T*>(output) + tile.origin;
    if (SEGMENTED && has_padded_rows(pass.marks)) {
        __syncwarp();
        walk_rows(pass.marks, tile.origin, begin + lane_id(), end, WARP, [&](u32 at, bool in_row) {
            if (in_row) to[at] = from[at];
        });
    } else {
        warp_store(to + begin, from + begin, (end - begin) * u32(sizeof(T)), pass.layout.streams);
    }
}

enum class ScanKind { WHOLE, SEGMENTED };

template <class T, class Op, ScanKind KIND>
DEVICE void scan(const WithOperands<ScanArgs, T>& params) {
    constexpr bool SEGMENTED = KIND == ScanKind::SEGMENTED;
    using C = Carry<T, SEGMENTED>;
    const Pass& pass = params.pass;
    const ScanArgs& args = params.args;
    const Op op(pass);
    const T identity = params.identity.get(), initial = params.initial.get();

    // Load a tile.
    const Schedule<SEGMENTED ? Reads::SEGMENTS : Reads::ITEMS> schedule(pass);
    if (schedule.is_spare()) return;
    Loader loader;
    const Turn turn = schedule.take_turn(Chain<C>::WORDS);
    const Tile tile = schedule.tile(turn);
    Chain<C>(pass.scratch, turn).wait_for_earlier(pass.layout.window);
    request_items(loader, pass, tile, shared_at<T>(0));
    pad_frame(pass, tile, identity);
    // Going backward, the mark after the tile matters too.
    const u32 marked = tile.end + (pass.backward && tile.origin + tile.end < schedule.len);
    if constexpr (SEGMENTED) request_marks(loader, pass, tile, marked);
    schedule.fetch_ahead(turn);
    if constexpr (SEGMENTED) {
        mark_segments(loader, pass, tile, marked, identity);
    } else {
        loader.wait();
    }

    // Sum up each thread's stretch.
    const Stretch stretch = Stretch::of_thread(pass, pass.backward);
    C mine{identity};
    Cuts<T> cuts(pass, pass.backward);
    specialise(op, [&](auto op) {
        stretch.for_each_pack<T>([&](u32 at, Pack<T> pack) {
            if constexpr (SEGMENTED) {
                const u32 starts = cuts.next(at);
                scan_pack(op, mine.value, pack, false, starts, initial);
                mine.closed |= starts;
            } else {
                mine.value = fold_pack(op, mine.value, pack);
            }
        });
    });

    // Scan the stretch from what comes before it.
    T run = carry_before_thread(op, pass.scratch, turn, C{identity}, C{initial}, mine).value;
    cuts = Cuts<T>(pass, pass.backward);
    specialise(op, [&](auto op) {
        stretch.for_each_pack<T>([&](u32 at, Pack<T> pack) {
            if constexpr (SEGMENTED) {
                scan_pack(op, run, pack, args.exclusive, cuts.next(at), initial);
            } else {
                scan_pack(op, run, pack, args.exclusive);
            }
            pack.reversed_if(stretch.backward).store(shared_at<T>(0) + at);
        });
    });
    if (args.total && turn.is_last() && threadIdx.x == blockDim.x - 1) {
        *reinterpret_cast<T*>(args.total) = run;
    }
    store_frame<T, SEGMENTED>(pass, tile, stretch, args.output);
}

#define SCAN_KERNEL(name, T, Op, KIND)                                                             \
    OPERATOR_KERNEL(T) name(const __grid_constant__ WithOperands<ScanArgs, T> params) {            \
        scan<T, Op, ScanKind::KIND>(params);                                                       \
    }
