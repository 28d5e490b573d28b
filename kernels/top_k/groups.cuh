// The kernels of a top-k by groups. The host sorts between them.
#pragma once
#include "top_k/row.cuh"

DEVICE u64 grid_thread() { return u64(blockIdx.x) * TOP_THREADS + threadIdx.x; }

// The only pass over all the keys.
template <class K> DEVICE void find_minima(const GroupArgs& args) {
    using B = Bits<K>;
    constexpr u32 N = sizeof(K) == 8 ? 8 : 16;
    let_next_kernel_start();
    if (args.sifted && grid_thread() == 0) *args.sifted = 0;
    const u32 group_items = 1 << args.group_shift, strip_items = max(group_items, STRIP_ITEMS);
    const u32 strips = div_ceil(args.groups, strip_items >> args.group_shift),
              strip = grid_thread() / WARP;
    const u32 index = strip / strips;
    if (index >= args.rows.segments) return;
    const Row<K> row(args.items, args.rows, index);
    const u64 start = u64(strip % strips) * strip_items;
    K* const minima = static_cast<K*>(args.bits) + u64(index) * args.groups;
    u32 group = start >> args.group_shift;
    B least = ~B(0);
    for (u32 done = 0; done < strip_items; done += N * WARP) {
        B bits[N];
        row.load(bits, start + done + lane_id(), row.length());
        // `ROUNDS` of the batch make a group, or part of one.
        const auto fold = [&]<u32 ROUNDS>() {
            unrolled<N / ROUNDS>([&](u32 first) {
                unrolled<ROUNDS>([&](u32 i) { least = min(least, bits[first * ROUNDS + i]); });
                if (ROUNDS == N && (done + N * WARP) & (group_items - 1)) return;
                least = ~warp_max(B(~least));
                store_if(lane_id() == 0 && group < args.groups, minima + group, K(least));
                group++, least = ~B(0);
            });
        };
        switch (group_items / WARP) {
        case 1: fold.template operator()<1>(); break;
        case 2: fold.template operator()<2>(); break;
        case 4: fold.template operator()<4>(); break;
        case 8: fold.template operator()<8>(); break;
        default: fold.template operator()<N>();
        }
    }
}

// The column of a row's candidate.
DEVICE u64 candidate_column(const GroupArgs& args, u32 row, u32 candidate) {
    const u64 group = args.chosen[u64(row) * args.k + (candidate >> args.group_shift)];
    return group << args.group_shift | (candidate & ((1 << args.group_shift) - 1));
}

// Candidates keep their order, and any past the end of the row come last, so a stable sort of them
// is right.
template <class K> DEVICE void gather_candidates(const GroupArgs& args) {
    wait_for_earlier_kernels();
    let_next_kernel_start();
    const u32 candidates = args.k << args.group_shift, index = grid_thread() / candidates;
    if (index >= args.rows.segments) return;
    const Row<K> row(args.items, args.rows, index);
    Bits<K> bits[1];
    row.load(bits, candidate_column(args, index, grid_thread() % candidates), row.length());
    static_cast<K*>(args.bits)[grid_thread()] = bits[0];
}

template <class K> DEVICE void emit_winners(const GroupArgs& args) {
    wait_for_earlier_kernels();
    const u32 index = grid_thread() / args.k, rank = grid_thread() % args.k;
    if (index >= args.rows.segments) return;
    const Row<K> row(args.items, args.rows, index);
    const u64 column =
        candidate_column(args, index, args.winners[u64(index) * args.winners_pitch + rank]);
    if (column < row.length()) row.emit(column, grid_thread());
}
