// A sample of a bucket's keys, as ordered bits in shared memory. It affects only speed.
#pragma once
#include "sort/locator.cuh"
#include "sort/warp_sort.cuh"

template <class B, bool STABLE> class Sample {
    const PartitionArgs& args;
    const Listing& listing;
    const Locator locator;
    u32* const tally = shared_at<u32>(Locator::SHARED_BYTES);
    B* const keys = shared_at<B>(Locator::SHARED_BYTES + 4 * THREADS);
    u32 count = 0;

    // How many keys of a sorted run are at most `bound`. Its `width` is a power of two.
    DEVICE static u32 count_up_to(const B* run, u32 width, B bound) {
        const B* rest = run;
#pragma unroll 1
        for (u32 step = width / 2; step >= WARP; step /= 2)
            rest += rest[step - 1] <= bound ? step : 0;
#pragma unroll
        for (u32 step = WARP / 2; step > 0; step /= 2) rest += rest[step - 1] <= bound ? step : 0;
        return rest - run + (*rest <= bound);
    }

    // Merges the warps' runs, back and forth between two arrays. Each key finds its place by a
    // search in the other run, where equal keys count only if that is the earlier.
    DEVICE const B* sorted() const {
        B *from = keys, *to = keys + MOST;
#pragma unroll 1
        for (u32 i = thread_id(); i < count; i += THREADS) {
            B own[] = {from[i]};
            sort_across_lanes(own);
            from[i] = own[0];
        }
        for (u32 width = WARP; width < count; width *= 2, swap(from, to)) {
            __syncthreads();
#pragma unroll 1
            for (u32 i = thread_id(); i < count; i += THREADS) {
                const B key = from[i], earlier = !(i & width);
                const u32 passed = count_up_to(from + ((i ^ width) & -width), width, key - earlier);
                to[(i & ~width) + (key < earlier ? 0 : passed)] = key;
            }
        }
        __syncthreads();
        return from;
    }

public:
    static constexpr u32 MOST = 8 * THREADS;

    DEVICE Sample(const PartitionArgs& args, const Listing& listing, const Locator& locator)
        : args(args), listing(listing), locator(locator) {}

    // Draws rounds of one key from each of `THREADS` equal stretches, until it has `wanted`.
    DEVICE void grow(u32 wanted) {
        const Bucket& bucket = listing.bucket;
        const u64 first = thread_id() * bucket.count / THREADS;
        constexpr u32 BATCH = 4; // of loads in flight
        while (count < wanted) {
            const u32 rounds = min((wanted - count) / THREADS, BATCH);
            u64* const positions = reinterpret_cast<u64*>(keys + MOST) + thread_id();
#pragma unroll 1
            for (u32 i = 0; i < rounds; i++) {
                const u32 word =
                    random_word(args.seed + bucket.count, count + i * THREADS + thread_id());
                positions[i * THREADS] =
                    locator.position(first + __umulhi(word, u32(bucket.count / THREADS)));
            }
            B drawn[BATCH];
            with_keys<B>(args.items, listing.source.place, [&](const auto* all) {
                unrolled<BATCH>(
                    [&](u32 i) { drawn[i] = i < rounds ? all[positions[i * THREADS]] : 0; });
            });
            unrolled<BATCH>([&](u32 i) {
                if (i < rounds)
                    keys[count + i * THREADS + thread_id()] =
                        to_ordered<STABLE>(args.items.order, drawn[i]);
            });
            count += rounds * THREADS;
        }
    }

    struct Outline {
        u64 least;
        u64 greatest;
        bool ascends;
    };

    // Of the first round.
    DEVICE Outline outline() const {
        const B own = keys[thread_id()];
        const BlockRange<B> range(own, own);
        __syncthreads();
        const bool ascends = __syncthreads_and(thread_id() == 0 || keys[thread_id() - 1] <= own);
        return {range.least(), range.greatest(), ascends};
    }

    struct Spread {
        f32 skew;    // about how many times the average bin's size the average key's bin has
        bool spiked; // whether some bin has far more than a bell curve's peak would give it
    };

    // Of the first round, over `bins` bins.
    template <class BinOf> DEVICE Spread spread(u32 bins, BinOf bin_of) const {
        tally[thread_id()] = 0;
        __syncthreads();
        const u32 earlier_mates = atomicAdd(tally + bin_of(keys[thread_id()]), 1);
        const BlockSum<u32> pairs(earlier_mates);
        const bool spiked =
            __syncthreads_or(earlier_mates > 8 && (earlier_mates - 8) * bins > 5 * THREADS);
        return {pairs.total() * (2.0f / (THREADS * (THREADS - 1))) * bins, spiked};
    }

    // Whether the first round looks far more clustered than even keys would, among `CELLS` cells.
    static constexpr u32 CELLS = WARP * THREADS;
    template <class CellOf> DEVICE bool is_clustered(CellOf cell_of) const {
        tally[thread_id()] = 0;
        __syncthreads();
        const u32 cell = cell_of(keys[thread_id()]), bit = 1 << cell % WARP;
        // Of even keys, about one in 64 finds its cell taken.
        return __syncthreads_count(atomicOr(tally + cell / WARP, bit) & bit) > 6 + THREADS / 32;
    }

    // The least ordered bits of the bin of its number, if `bins` bins share the sample equally. A
    // key that would begin two bins has the first to itself. The sample's size is a power of two.
    DEVICE B splitter(u32 bins) const {
        const B* const keys = sorted();
        const u32 bin = thread_id();
        if (bin == 0 || bin >= bins) return 0;
        const B own = keys[bin * count / bins];
        return own + (bin > 1 && keys[(bin - 1) * count / bins] == own && own != ~B(0));
    }
};
