// The first split of a long sequence of keys alone, without counting them.
//
// The bins' sizes are estimated from a small share of the keys, and each gets room to spare in
// SCRATCH. The cursors then hold the true sizes. If a bin overflowed, the split is done again with
// a count: the input is still there.
#pragma once
#include "sort/count.cuh"

// One warp's worth of adjacent keys is read from each stretch of this many.
constexpr u32 GUESS_STRETCH = 32 * WARP;

// Returns the chunk's sampled keys in the bin `threadIdx.x`. Adds those that share a bin with their
// neighbour to `alike`.
template <class K>
DEVICE u32 sample_chunk(const PartitionArgs& args, const Split& split, u32 chunk, u64* alike) {
    constexpr u32 N = 8, WARPS = THREADS / WARP;
    const u64 stretches = split.bucket.count / GUESS_STRETCH,
              end = stretches * (chunk + 1) / split.chunks;
    const K* const source = static_cast<const K*>(args.items.keys[INPUT]) + lane_id();
    const Binner<K, false> binner(args.items.order, split.map);
    if (threadIdx.x < MOST_BINS) bin_counters()[threadIdx.x] = 0;
    __syncthreads();
    u32 own_alike = 0;
    for (u64 first = stretches * chunk / split.chunks + warp_id() * N; first < end;
         first += WARPS * N) {
        Bits<K> keys[N];
        u32 bins[N];
        unrolled<N>([&](u32 i) {
            const u64 stretch = min(first + i, end - 1);
            keys[i] =
                source[stretch * GUESS_STRETCH +
                       __umulhi(random_word(args.seed, stretch), GUESS_STRETCH / WARP) * WARP];
        });
        binner.find_bins(keys, bins);
        unrolled<N>([&](u32 i) {
            atomicAdd(bin_counters() + bin_or_spare(bins[i], first + i < end), 1);
            own_alike += __shfl_xor_sync(ALL_LANES, bins[i], 1) == bins[i];
        });
    }
    const BlockSum<u32> sum(own_alike);
    __syncthreads();
    const u32 total = sum.total();
    if (threadIdx.x == 0) atomicAdd(alike, total);
    return threadIdx.x < split.map.bins ? bin_counters()[threadIdx.x] : 0;
}

// Stands in for `count_chunk`.
template <class K>
DEVICE void guess_chunk(const PartitionArgs& args, const Split& split, Split& published,
                        u32 chunk) {
    const Counts<false> counts(args, split);
    Level& level = args.lists.progress->levels[0];
    u64 sampled = sample_chunk<K>(args, split, chunk, &level.alike);
    if (!add_up(counts, split, published, chunk, sampled)) return;

    // Adjacent keys that are alike make a much poorer sample than their number suggests.
    const u64 samples = split.bucket.count / GUESS_STRETCH * WARP;
    if (threadIdx.x == 0) {
        if (load_relaxed(&level.alike) > samples / 8)
            published.action = GIVEN_UP, level.moving.items = 0;
        args.lists.progress->levels[1].survey.items = 1;
    }

    // The spare room is shared out in proportion to each estimate's error.
    const u32 error = threadIdx.x < counts.bins ? u32(sqrtf(sampled)) + 4 : 0;
    const BlockSum<u32> errors(error);
    __syncthreads();
    const u64 spare = args.guess_room - split.bucket.count;
    const u64 room = sampled * (GUESS_STRETCH / WARP) + spare / errors.total() * error;
    const BlockSum<u64> rooms(room);
    __syncthreads();
    const u64 start = rooms.before();
    if (threadIdx.x < counts.bins)
        counts.cursors()[threadIdx.x] = start, counts.limits()[threadIdx.x] = start + room;
}

// Stands in for the next level's survey. Lists the bins if they all fitted, and returns whether
// they did.
template <class K> DEVICE bool settle_guess(const PartitionArgs& args) {
    u32 no_table = ~0u;
    const Split& split = load_split<false>(args, 0, no_table);
    const Counts<false> counts(args, split);
    const u32 bin = threadIdx.x;
    u64 start = 0, end = 0, limit = 0;
    if (bin < counts.bins)
        start = bin ? counts.limits()[bin - 1] : 0, end = counts.cursors()[bin],
        limit = counts.limits()[bin];
    const BlockSum<u64> sum(end - start);
    if (__syncthreads_or(end > limit) || split.action == GIVEN_UP) return false;
    divide<K, false>(args, split, 1, SCRATCH, start, sum.before(), end - start);
    return true;
}
