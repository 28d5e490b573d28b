// Lists how many offsets come before each tile, so that the tiles of a long run need not search.
#include "scan/offsets.cuh"

extern "C" __global__ void __launch_bounds__(MOST_THREADS)
    split_offsets(const __grid_constant__ SplitArgs args) {
    let_next_kernel_start();
    const Merge merge{args.marks, resolve(args.len), args.frame};
    const u32 tile = blockIdx.x * (MOST_THREADS / WARP) + warp_id();
    if (tile > merge.tiles()) return;
    const u64 split = merge.split(tile);
    if (lane_id() == 0) args.marks.splits[tile] = split;
}
