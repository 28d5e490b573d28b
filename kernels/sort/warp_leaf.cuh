// One warp sorts a leaf that is too short to be worth bins.
#pragma once
#include "sort/reader.cuh"
#include "sort/warp_sort.cuh"

// Puts the warp's keys in shared memory, in order.
template <class B, u32 N> DEVICE const B* stage_sorted(const B (&keys)[N]) {
    struct alignas(N * sizeof(B) < 16 ? N * sizeof(B) : 16) Run {
        B keys[N];
    } run;
    unrolled<N>([&](u32 i) { run.keys[i] = keys[i]; });
    sort_across_lanes(run.keys);
    shared_at<Run>(0)[own_lane()] = run;
    __syncwarp();
    return shared_at<B>(0);
}

// The stable rank of each of a warp's `count` keys. Padding is the greatest of keys.
template <class B, u32 N> DEVICE void rank_in_warp(const B (&keys)[N], u32 count, u32 (&ranks)[N]) {
    // For each number of lesser keys, the lanes of each round whose keys have so many.
    struct alignas(4 * N) Equals {
        u32 lanes[N];
    };
    Equals* const equals = shared_at<Equals>(N * WARP * sizeof(B));
    unrolled<N>([&](u32 i) { equals[i * WARP + own_lane()] = {}, ranks[i] = 0; });
    const B* const sorted = stage_sorted(keys);
#pragma unroll
    for (u32 step = N * WARP / 2; step > 0; step /= 2)
        unrolled<N>([&](u32 i) { ranks[i] += sorted[ranks[i] + step - 1] < keys[i] ? step : 0; });
    unrolled<N>([&](u32 i) {
        if (i * WARP + own_lane() < count) atomicOr(&equals[ranks[i]].lanes[i], 1 << own_lane());
    });
    __syncwarp();
    unrolled<N>([&](u32 i) {
        const Equals own = equals[ranks[i]];
        ranks[i] += __popc(own.lanes[i] & earlier_lanes());
        for (u32 round = 0; round < i; round++) ranks[i] += __popc(own.lanes[round]);
    });
}

// Writes the first `keep` items of the sorted leaf, which has up to `N` for each lane. Calls
// `meanwhile` while the keys are on their way.
template <class B, bool STABLE, u32 N, class Meanwhile>
DEVICE void sort_in_warp(const Items& items, const Route& route, u32 count, u32 keep,
                         Meanwhile meanwhile) {
    const WarpShare<N> share(count);
    B keys[N];
    Adjacent().read_keys(items, route, count, keys);
    meanwhile();
    to_ordered<STABLE>(items.order, keys, keys);
    unrolled<N>([&](u32 i) { keys[i] = share.has(i) ? keys[i] : ~B(0); });
    if constexpr (STABLE) {
        u32 ranks[N];
        rank_in_warp(keys, count, ranks);
        for_each_column(items, route, true, [&]<class W>(const Column<W>& column) {
            Bits<W> words[N];
            unrolled<N>([&](u32 i) { words[i] = share.has(i) ? column.at(share.position(i)) : 0; });
            __syncwarp();
            unrolled<N>([&](u32 i) {
                column.write_if(share.has(i) && ranks[i] < keep, ranks[i], words[i]);
            });
        });
    } else {
        const B* const sorted = stage_sorted(keys);
        const WarpShare<N> kept(min(count, keep));
        unrolled<N>([&](u32 i) { keys[i] = sorted[kept.position(i)]; });
        restore_keys(items.order, keys);
        with_keys<B>(items, route.to, [&]<class K>(K* all) {
            K* const target = all + route.target + kept.first;
            unrolled<N>([&](u32 i) { store_if(kept.has(i), target + i * WARP, K(keys[i])); });
        });
    }
}
