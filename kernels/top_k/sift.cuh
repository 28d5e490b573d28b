// The kernels of a top-k by sifting, which follow `find_minima` and a sort of the minima.
#pragma once
#include "top_k/groups.cuh"

// Lists the items of the chosen groups that do not come after the last of those groups' minima.
// Each is its ordered bits above its column, so the order of the list does not matter.
template <class K> DEVICE void sift_candidates(const SiftArgs& args) {
    constexpr u32 N = SIFT_ITEMS;
    wait_for_earlier_kernels();
    let_next_kernel_start();
    const GroupArgs& groups = args.groups;
    const u32 strips = div_ceil(1u << groups.group_shift, N * WARP), strip = grid_thread() / WARP;
    if (strip / strips >= groups.k) return;
    const Row<K> row(groups.items, groups.rows, 0);
    const u64 start = u64(groups.chosen[strip / strips]) << groups.group_shift;
    const u64 end = min(start + (1u << groups.group_shift), row.length()),
              first = start + strip % strips * N * WARP + lane_id();
    const u32 threshold = static_cast<const K*>(args.sorted_minima)[groups.k - 1];
    u32 bits[N], passing = 0;
    row.load(bits, first, end);
    const auto passes = [&](u32 i) { return bits[i] <= threshold && first + i * WARP < end; };
    unrolled<N>([&](u32 i) { passing += passes(i); });
    if (!__any_sync(ALL_LANES, passing)) return;

    const u32 through = warp_inclusive_sum(passing);
    u64 slot = lane_id() == WARP - 1 ? atomicAdd(groups.sifted, through) : 0;
    slot = __shfl_sync(ALL_LANES, slot, WARP - 1) + through - passing;
    unrolled<N>([&](u32 i) {
        if (passes(i)) args.list[slot++] = u64(bits[i]) << 32 | (first + i * WARP);
    });
}

// Follows a sort of the list.
template <class K> DEVICE void emit_sifted(const SiftArgs& args) {
    wait_for_earlier_kernels();
    const GroupArgs& groups = args.groups;
    const u64 rank = grid_thread();
    if (rank < min(*groups.sifted, u64(groups.k)))
        Row<K>(groups.items, groups.rows, 0).emit(u32(args.list[rank]), rank);
}
