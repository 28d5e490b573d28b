// Map and zip, which are compiled at run time with a user's function `F`.
#pragma once
#include "glue/tile.cuh"

// Writes `result(i)` for each position of a tile whose inputs have just been staged.
//
// The first barrier also ends the last tile's use of `results`, and the second frees the inputs'
// stages. In place, a block writes only bytes that it has already read.
template <class Output, u32 ITEMS, class Result>
DEVICE void write_results(void* output, u64 first, u32 count, Result result) {
    __shared__ Stage<Output, ITEMS> results;
    __syncthreads();
#pragma unroll 8
    for (u32 round = 0; round < div_ceil(ITEMS, GLUE_THREADS); round++) {
        const u32 i = round * GLUE_THREADS + threadIdx.x;
        if (i < count) results.items()[i] = result(i);
    }
    __syncthreads();
    u8* to = static_cast<u8*>(output) + first * sizeof(Output);
    store_staged(to, results.bytes, count * sizeof(Output));
}

template <class F, u32 ITEMS> DEVICE void map_tiles(const MapParams& p) {
    using Item = typename F::Item;
    __shared__ Stage<Item, ITEMS> stage;
    for_each_tile(resolve(p.len), ITEMS, [&](u64 first, u32 count) {
        const Item* items = Fetched<Item, ITEMS>(p.left, first, count).stage(stage);
        write_results<typename F::Output, ITEMS>(p.output, first, count,
                                                 [&](u32 i) { return F{}(items[i]); });
    });
}

template <class F, u32 ITEMS> DEVICE void zip_tiles(const MapParams& p) {
    using Left = typename F::Item;
    using Right = typename F::Right;
    __shared__ Stage<Left, ITEMS> left_stage;
    __shared__ Stage<Right, ITEMS> right_stage;
    for_each_tile(resolve(p.len), ITEMS, [&](u64 first, u32 count) {
        const u32 step = p.right_step;
        const Fetched<Left, ITEMS> left_tile(p.left, first, count);
        const Fetched<Right, ITEMS> right_tile(p.right, first * step, step ? count : 1);
        const Left* left = left_tile.stage(left_stage);
        const Right* right = right_tile.stage(right_stage);
        write_results<typename F::Output, ITEMS>(
            p.output, first, count, [&](u32 i) { return F{}(left[i], right[i * step]); });
    });
}
