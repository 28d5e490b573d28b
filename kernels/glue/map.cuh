// Map and zip, which are compiled at run time with a user's function `F`.
//
// A short run of small, aligned items goes through registers in packs, and any other through shared
// memory in tiles.
#pragma once
#include "glue/tile.cuh"
#include "glue/vectors.cuh"

template <class F>
concept IsZip = requires { typename F::Right; };

// Consecutive items that move in one instruction. A union, since `T` may have no plain constructor.
template <class T, u32 ITEMS> union alignas(ITEMS * sizeof(T)) Packed {
    T items[ITEMS];

    DEVICE Packed() {}
};

// Writes the results of the `index`th run of `ITEMS` positions.
template <class F, u32 ITEMS> DEVICE void write_pack(const MapParams& p, u64 index) {
    const auto left = static_cast<const Packed<typename F::Item, ITEMS>*>(p.left)[index];
    const auto set_results = [&](auto result) {
        Packed<typename F::Output, ITEMS> results;
#pragma unroll
        for (u32 i = 0; i < ITEMS; i++) results.items[i] = result(i);
        static_cast<decltype(results)*>(p.output)[index] = results;
    };
    if constexpr (IsZip<F>) {
        using Right = typename F::Right;
        if (p.right_step) {
            const auto right = static_cast<const Packed<Right, ITEMS>*>(p.right)[index];
            set_results([&](u32 i) { return F{}(left.items[i], right.items[i]); });
        } else {
            const Right right = *static_cast<const Right*>(p.right);
            set_results([&](u32 i) { return F{}(left.items[i], right); });
        }
    } else {
        set_results([&](u32 i) { return F{}(left.items[i]); });
    }
}

template <class F, u32 ITEMS> DEVICE void write_packs(const MapParams& p) {
    const u64 len = resolve(p.len), loose = len / ITEMS * ITEMS + threadIdx.x;
    const auto write_end = [&] {
        if (loose < len) write_pack<F, 1>(p, loose);
    };
    share_out([&](u64 index) { return index < len / ITEMS; },
              [&](u64 index) { write_pack<F, ITEMS>(p, index); }, write_end);
}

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

template <class F, u32 ITEMS> DEVICE void write_tiles(const MapParams& p) {
    using Left = typename F::Item;
    using Output = typename F::Output;
    __shared__ Stage<Left, ITEMS> left_stage;
    for_each_tile(resolve(p.len), ITEMS, [&](u64 first, u32 count) {
        const Fetched<Left, ITEMS> left_tile(p.left, first, count);
        if constexpr (IsZip<F>) {
            using Right = typename F::Right;
            __shared__ Stage<Right, ITEMS> right_stage;
            const u32 step = p.right_step;
            const Fetched<Right, ITEMS> right_tile(p.right, first * step, step ? count : 1);
            const Left* left = left_tile.stage(left_stage);
            const Right* right = right_tile.stage(right_stage);
            write_results<Output, ITEMS>(p.output, first, count,
                                         [&](u32 i) { return F{}(left[i], right[i * step]); });
        } else {
            const Left* items = left_tile.stage(left_stage);
            write_results<Output, ITEMS>(p.output, first, count,
                                         [&](u32 i) { return F{}(items[i]); });
        }
    });
}

// `PACK` is zero if the types make no packs.
template <class F, u32 PACK, u32 TILE> DEVICE void map(const MapParams& p) {
    if constexpr (PACK > 0) {
        if (p.packed) return write_packs<F, PACK>(p);
    }
    write_tiles<F, TILE>(p);
}

#define MAP_KERNEL(name, ...)                                                                      \
    extern "C" __global__ __launch_bounds__(GLUE_THREADS) void name(MapParams p) {                 \
        map<__VA_ARGS__>(p);                                                                       \
    }
