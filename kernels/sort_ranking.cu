#include "sort/ranking.cuh"

#define RANK_KERNEL(name, B)                                                                       \
    extern "C" __global__ void __launch_bounds__(RANK_THREADS, 1)                                  \
        name(const __grid_constant__ RankArgs args) {                                              \
        rank_items<B>(args);                                                                       \
    }

RANK_KERNEL(rank_32, u32)
RANK_KERNEL(rank_64, u64)

// In place, no block may write the output until all have read the input. So the items are ranked
// into SCRATCH, and this brings them back.
extern "C" __global__ void copy_back(const __grid_constant__ RankArgs args) {
    wait_for_earlier_kernels();
    const u32 item = blockIdx.x * blockDim.x + threadIdx.x;
    if (item >= resolve(args.len)) return;
    for_each_column(args.items, {SCRATCH, OUTPUT}, true, [&]<class W>(const Column<W>& column) {
        column.write_if(true, item, column.at(item));
    });
}
