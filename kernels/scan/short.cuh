// What the kernels for short inputs share. Their time goes on the instructions between a load and
// a store, so items go straight to registers, and a tile hears from every earlier one in one step.
//
// A block has MOST_THREADS threads, and the grid no more blocks than that. Each warp has some
// consecutive rows, of one unit for each lane.
#pragma once
#include "scan/look_back.cuh"

// The index of this lane's unit in a row of the tile that comes `order`th in the pass.
template <u32 ROWS> DEVICE u32 unit_index(const Pass& pass, u32 order, u32 row) {
    constexpr u32 TILE = ROWS * MOST_THREADS;
    const u32 unit = order * TILE + (warp_id() * ROWS + row) * WARP + lane_id();
    return pass.backward ? gridDim.x * TILE - 1 - unit : unit;
}

// Between them the blocks fetch a whole buffer, of `tile_bytes` each, while they draw tickets.
template <u32 MOST_BYTES>
DEVICE void fetch_share(const u8* buffer, u64 bytes, u32 tile_bytes = MOST_BYTES) {
#pragma unroll
    for (u32 done = 0; done < MOST_BYTES; done += MOST_THREADS * SECTOR_BYTES) {
        const u32 within = done + threadIdx.x * SECTOR_BYTES, at = blockIdx.x * tile_bytes + within;
        if (within < tile_bytes && at < bytes) prefetch_line(buffer + at);
    }
}

template <class C> DEVICE Turn take_short_turn(const Scratch& scratch) {
    return take_turn(scratch, gridDim.x, gridDim.x, Slots<C>::WORDS);
}

// Joins the carries that the earlier tiles from `first` on post, as many as there are threads. Has
// two barriers. Unless the carries are segmented, `op` must be commutative.
template <class Op, class C>
DEVICE C join_earlier_tiles(const Op& op, const Scratch& scratch, const Turn& turn,
                            const C& neutral, u32 first = 0) {
    const u32 tile = first + threadIdx.x;
    typename Slots<C>::Seen seen{neutral, turn.tag, tile >= turn.order};
    while (!seen.whole || seen.tag != turn.tag) seen = Slots<C>{scratch.words}.read(tile);
    // Ends any earlier scan, and here because it also brings the lanes back together.
    __syncthreads();
    if constexpr (C::IS_SEGMENTED) {
        return block_scan(op, neutral, seen.carry).total;
    } else {
        return {block_fold(op, neutral.value, seen.carry.value)};
    }
}

// Joins the carries of all the warps before this one, in this tile and earlier ones.
template <class Op, class C>
DEVICE C carry_before_warp(const Op& op, const Scratch& scratch, const Turn& turn, const C& neutral,
                           const C& warp_total) {
    const BlockScan<C> warps = scan_of_warps(op, neutral, warp_total);
    if (turn.tiles == 1) return warps.before;
    if (threadIdx.x == 0) Slots<C>{scratch.words}.write(turn.order, turn.tag, warps.total);
    return join(op, join_earlier_tiles(op, scratch, turn, neutral), warps.before);
}
