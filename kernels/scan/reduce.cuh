// Reduces all the items. Each block folds a fixed run of tiles, and the block that finishes last
// folds the blocks' results in order.
#pragma once
#include "scan/folds.cuh"
#include "scan/look_back.cuh"
#include "scan/tile.cuh"

// Part `part` of `0..count` cut into `parts` that differ by at most one.
struct Share {
    u32 begin, end;

    static DEVICE Share of(u32 count, u32 part, u32 parts) {
        const u32 least = count / parts, larger = count % parts;
        const u32 begin = part * least + min(part, larger);
        return {begin, begin + least + (part < larger)};
    }
};

template <class Fold> DEVICE void reduce(const Pass& pass, const Fold& fold) {
    using T = typename Fold::Item;
    using C = Carry<typename Fold::Value, false>;
    const C neutral{fold.open(0)};
    const u64 len = resolve(pass.len);
    const u32 tiles = u32(div_ceil(len, u64(frame_size(pass))));

    Loader loader;
    C total = neutral;
    const Share share = Share::of(tiles, blockIdx.x, gridDim.x);
    for (u32 index = share.begin; index < share.end; index++) {
        const Tile tile = even_tile(pass, len, index);
        request_items(loader, pass, tile, shared_at<T>(0));
        pad_frame(pass, tile, fold.padding());
        loader.wait();

        C mine{fold.after(total.value)};
        specialise(fold.op, [&](auto op) {
            Stretch::of_thread(pass).for_each_pack<T>([&](u32 at, const Pack<T>& pack) {
                mine.value = fold.add(op, mine.value, pack, tile.origin + at);
            });
        });
        // The barrier in this scan also frees the frame for the next tile.
        total = join(fold.op, total, block_scan(fold.op, neutral, mine).total);
    }

    if (gridDim.x > 1) {
        const Slots<C> results{pass.scratch.words};
        if (threadIdx.x == 0) results.write(blockIdx.x, 0, total);
        if (!finishes_last(pass.scratch)) return;

        C mine = neutral;
        const Share blocks = Share::of(gridDim.x, threadIdx.x, blockDim.x);
        in_batches<sizeof(T) <= VECTOR_BYTES ? 4 : 1>(
            blocks.begin, blocks.end, 1, [&](u32 block) { return results.read(block).carry; },
            [&](u32, const C& result) { mine = join(fold.op, mine, result); });
        total = block_scan(fold.op, neutral, mine).total;
    }
    if (threadIdx.x == 0) len ? fold.emit(0, total.value) : fold.emit_empty(0);
}

#define REDUCE_KERNEL(name, ...)                                                                   \
    OPERATOR_KERNEL(__VA_ARGS__::Item)                                                             \
    name(const __grid_constant__ WithOperands<ReduceArgs, __VA_ARGS__::Item> params) {             \
        reduce(params.pass, __VA_ARGS__(params));                                                  \
    }
