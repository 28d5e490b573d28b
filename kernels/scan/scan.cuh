// Scans, whole and segmented.
#pragma once
#include "scan/operators.cuh"
#include "scan/schedule.cuh"

// Fills the frame from staged integers of a narrower type, and pads it with zeros.
template <class Narrow, class T> DEVICE void widen(const Pass& pass, const Tile& tile, T sign_bit) {
    constexpr u32 ITEMS = Pack<T>::ITEMS;
    struct alignas(ITEMS * sizeof(Narrow)) Source {
        Narrow items[ITEMS];
    };
#pragma unroll 2
    for (u32 at = threadIdx.x * ITEMS; at < frame_size(pass); at += blockDim.x * ITEMS) {
        const Source source = shared_at<Source>(pass.layout.staged_at)[at / ITEMS];
        Pack<T> pack;
#pragma unroll
        for (u32 i = 0; i < ITEMS; i++) {
            pack.items[i] = at + i < tile.end ? (source.items[i] ^ sign_bit) - sign_bit : 0;
        }
        pack.store(shared_at<T>(0) + at);
    }
}

template <class T> DEVICE void widen_frame(const Pass& pass, const Tile& tile, T sign_bit) {
    if (pass.item_bytes == 1) {
        widen<u8>(pass, tile, sign_bit);
    } else if (sizeof(T) == 4 || pass.item_bytes == 2) {
        widen<u16>(pass, tile, sign_bit);
    } else {
        widen<u32>(pass, tile, sign_bit);
    }
    __syncthreads();
}

// Which items of the pack at `at` start a segment in the order of the scan. Going backward, that
// is the item before a mark.
template <class T> DEVICE u32 cuts_at(const Pass& pass, u32 at) {
    const u32 marks = Bitmap(pass).read(at + pass.backward, Pack<T>::ITEMS);
    return pass.backward ? __brev(marks) >> (32 - Pack<T>::ITEMS) : marks;
}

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
        warp_store(to + begin, from + begin, (end - begin) * u32(sizeof(T)));
    }
}

enum class ScanKind { WHOLE, WIDENING, SEGMENTED };

template <class T, class Op, ScanKind KIND>
DEVICE void scan(const WithOperands<ScanArgs, T>& params) {
    constexpr bool SEGMENTED = KIND == ScanKind::SEGMENTED, WIDENING = KIND == ScanKind::WIDENING;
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
    schedule.fetch_ahead(turn);
    request_items(loader, pass, tile, shared_at<u8>(WIDENING ? pass.layout.staged_at : 0));
    if constexpr (!WIDENING) pad_frame(pass, tile, identity);
    if constexpr (SEGMENTED) {
        const u32 marked = tile.end + (pass.backward && tile.origin + tile.end < schedule.len);
        request_marks(loader, pass, tile, marked);
        mark_segments(loader, pass, tile, marked, identity);
    } else {
        loader.wait();
    }
    if constexpr (WIDENING) widen_frame(pass, tile, T(args.sign_bit));

    // Sum up each thread's stretch.
    const Stretch stretch = Stretch::of_thread(pass, pass.backward);
    C mine{identity};
    specialise(op, [&](auto op) {
        stretch.for_each_pack<T>([&](u32 at, Pack<T> pack) {
            if constexpr (SEGMENTED) {
                const u32 cuts = cuts_at<T>(pass, at);
                scan_pack(op, mine.value, pack, false, cuts, initial);
                mine.closed |= cuts;
            } else {
                mine.value = fold_pack(op, mine.value, pack);
            }
        });
    });

    // Find what comes before it.
    __shared__ C before_tile;
    const BlockScan<C> block = block_scan(op, C{identity}, mine);
    if (warp_id() == 0) {
        const Chain<C> chain(pass.scratch, turn);
        chain.post(block.total);
        const C found = chain.look_back(op, C{identity}, C{initial}, block.total);
        if (lane_id() == 0) before_tile = found;
    }
    __syncthreads();

    // Scan the stretch from there.
    T run = join(op, before_tile, block.before).value;
    specialise(op, [&](auto op) {
        stretch.for_each_pack<T>([&](u32 at, Pack<T> pack) {
            if constexpr (SEGMENTED) {
                scan_pack(op, run, pack, args.exclusive, cuts_at<T>(pass, at), initial);
            } else {
                scan_pack(op, run, pack, args.exclusive);
            }
            pack.store(shared_at<T>(0) + at, stretch.backward);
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
