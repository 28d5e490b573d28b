// Chooses the bins of a bucket, from its size, its room in the arena and a sample.
#pragma once
#include "sort/bins.cuh"
#include "sort/sample.cuh"

// Every thread of the block comes to the same choice.
template <class B, bool STABLE> class BinChoice {
public:
    BinMap map;
    Task task = GROUP;
    u32 levels = 1;   // how many splits should bring the bucket down to leaves
    u64 splitter = 0; // if the map has no scale, the least ordered bits of this thread's bin

private:
    // Deeper buckets are cut evenly over their known range, which bounds the number of levels. To
    // those add a lost bet, the rounding of short ranges, and two levels that only finish.
    static constexpr u32 SAMPLED_LEVELS = 6;
    static_assert(FEWEST_BINS == 8 && SAMPLED_LEVELS + 64 / 3 + 6 < MOST_LEVELS);
    // Where it can, a split leaves ranges of so few keys that the next gives each a bin.
    static constexpr u32 NARROW_BINS = MOST_BINS / 2;

    const PartitionArgs& args;
    const u32 level;
    const Listing& listing;
    const Bucket& bucket = listing.bucket;
    const u32 width = Tables::column_width(count_tiles(args.lists, bucket.count));
    // The bucket's share of the arena.
    const u32 room = __fmul_rz(__ull2float_rz(bucket.count), args.arena_per_item);
    Sample<B, STABLE> sample;

    // The bins that the arena has room for, with splitters.
    DEVICE u32 fitting_bins() const { return (room - min(room, width)) / (width + 2); }

    DEVICE u32 most_bins() const {
        const u32 warps = min(bucket.count / (FEWEST_BIN_ITEMS * WARP), u64(MOST_BINS / WARP));
        return min(max(fitting_bins(), FEWEST_BINS), max(warps, 1) * WARP);
    }

    // Returns this level's bins, such that every split that is needed has about as many. The
    // fullest bins are expected to have `peak` times the average.
    DEVICE u32 plan_levels(f32 peak) {
        const f32 count = bucket.count, most = most_bins();
        // A tile of the next level has about a run for each bin, and should be read in one part.
        const f32 most_early = min(most, MOST_BINS * 7.0f / 8);
        f32 bins_in_all = most;
        for (levels = 1; bins_in_all * (0.97f * LEAF_CAPACITY) < count * peak; levels++)
            bins_in_all *= most_early;
        f32 wanted = count * (levels > 1 ? 1 : max(peak / 1.6f, 1.0f)) / args.bin_items;
        // If there cannot be two bins for each leaf, one should nearly fill it. Only below the
        // first split are the keys likely to be even enough for that.
        if (wanted > bins_in_all && peak == 1 && (level > 0 || levels > 1))
            wanted = count / (0.85f * LEAF_CAPACITY);
        f32 bins = __powf(wanted, 1.0f / levels);
        // Finer bins cost little, and still join into the same leaves.
        while (levels == 1 && bins < 2 * WARP) bins = 2 * max(bins, 1.0f);
        return max(u32(min(ceilf(bins - 0.3f), levels > 1 ? most_early : most)), FEWEST_BINS);
    }

    DEVICE void divide_evenly(u32 bins) {
        map.bins = bins, map.slope = 0, map.shift = step_shift(map.high - map.low);
        map.scale = step_scale((map.high - map.low) >> map.shift, bins);
    }

    // Gives each key of the map's range a bin, if that makes at most `most_bins`.
    DEVICE bool gives_each_key_a_bin(u32 most_bins) {
        if (map.high - map.low >= most_bins) return false;
        divide_evenly(map.high - map.low + 1);
        return true;
    }

    DEVICE void cover(u64 least, u64 greatest, u64 margin) {
        map.low = least - min(margin, least - bucket.low);
        map.high = greatest + min(margin, bucket.high - greatest);
    }

    DEVICE bool is_from_input() const { return listing.source.place == INPUT; }

    // Returns whether equal ranges of bits spread the sample well enough.
    DEVICE bool divides_by_bits() {
        const u64 range = map.high - map.low;
        u32 bins = plan_levels(1);
        if (levels > 1 && range < NARROW_BINS * MOST_BINS)
            bins = max(bins, min(u32(range) / NARROW_BINS + 1, most_bins()));
        divide_evenly(bins);
        const auto bin_of = [&](B bits) {
            return scale_step((bits - B(map.low)) >> map.shift, map.scale);
        };
        // A further level makes up for some skew. The more bins, the less sure the sample is.
        const f32 most_skew = levels > 1 ? 2.0f : 1.2f + bins * (0.2f / THREADS);
        return fitting_bins() < FEWEST_BINS || sample.spread(bins, bin_of).skew <= most_skew;
    }

    // Likewise for equal ranges of a float's value, from a little before the sample's `least` to a
    // little past its `greatest`.
    DEVICE bool divides_by_value(B least, B greatest, bool half) {
        const KeyOrder& order = args.items.order;
        const auto value_of = [&](B bits) {
            return ValueMap(order, map).value(from_ordered(order, bits));
        };
        map.half = half;
        const f32 first = value_of(least), last = value_of(greatest), range = last - first;
        const f32 before = fminf((first - value_of(bucket.low)) / range, 1.0f / 32),
                  after = fminf((value_of(bucket.high) - last) / range, 1.0f / 32);
        const auto use_bins = [&](u32 bins) {
            map.origin = first - before * range, map.slope = bins / ((before + 1 + after) * range);
            map.bins = bins;
            return isfinite(map.origin) && isfinite(map.slope) && map.slope;
        };
        const auto bin_of = [&](B bits) {
            return ValueMap(order, map).bin(from_ordered(order, bits));
        };
        if (fitting_bins() < FEWEST_BINS || !use_bins(plan_levels(1))) return false;
        const auto [skew, spiked] = sample.spread(map.bins, bin_of);
        const u32 even_levels = levels;
        if (spiked || skew > 2.4f ||
            !use_bins(plan_levels(skew < 1.2f && level > 0 ? 1 : max(2 * skew - 1, 1.2f))) ||
            (levels > even_levels && !is_from_input()))
            return false;
        map.scale = 0, map.bins = bin_of(bucket.high) + 1;
        // A search for the least bits of this thread's bin.
        B low = bucket.low;
        for (B high = bucket.high; low < high;) {
            const B middle = low + (high - low) / 2;
            bin_of(middle) < thread_id() ? low = middle + 1 : high = middle;
        }
        splitter = low;
        return true;
    }

    // Bins from a sample vary in size, so they are made small enough to be several times too large.
    // Below the first split, a further level would cost more than a few bins that are.
    DEVICE void divide_by_splitters() {
        constexpr u32 SAFE_ITEMS = LEAF_CAPACITY / 7; // even for two samples a bin
        const bool is_long = bucket.count >> 22;
        const u32 planned = plan_levels(is_from_input() && !is_long ? 3.5f : 1.2f);
        const u32 wanted = levels > 1 ? 2 * WARP : bucket.count / SAFE_ITEMS + 1;
        map.bins = max(planned, min(wanted, most_bins()));
        map.scale = 0, map.slope = 0;
        const u32 for_each_bin = levels == 1 && map.bins >= wanted ? 2 : is_long ? 16 : 4;
        const u32 samples = 1 << bit_width(for_each_bin * map.bins * 7 / 8);
        sample.grow(min(max(samples, THREADS), sample.MOST));
        splitter = sample.splitter(map.bins);
    }

    // Whether bins by bits or by value would have crowded leaves.
    DEVICE bool has_clusters() const {
        const KeyOrder& order = args.items.order;
        const u32 last_step = (map.high - map.low) >> map.shift,
                  scale = step_scale(last_step, sample.CELLS);
        ValueMap cells(order, map);
        cells.slope *= f32(sample.CELLS) / map.bins, cells.last_bin = sample.CELLS - 1;
        return last_step >= sample.CELLS && sample.is_clustered([&](B bits) {
            return map.slope ? cells.bin(from_ordered(order, bits))
                             : scale_step((bits - B(map.low)) >> map.shift, scale);
        });
    }

    DEVICE void choose() {
        const u32 most_counted = STABLE ? 0 : min(max(room, FEWEST_BINS), MOST_BINS);
        if (gives_each_key_a_bin(most_counted)) return void(task = COUNT);
        if (level >= SAMPLED_LEVELS) {
            if (!gives_each_key_a_bin(most_bins())) divide_evenly(plan_levels(1));
            return;
        }
        sample.grow(THREADS);
        const auto [least, greatest, ascends] = sample.outline();
        // The input is still there after a lost bet.
        const bool bets = is_from_input() && !listing.lost_bet;
        if (!STABLE && bets && greatest - least < most_counted * 3 / 4) {
            cover(least, greatest, (most_counted - 1 - (greatest - least)) / 2);
            gives_each_key_a_bin(most_counted);
            return void(task = COUNT);
        }
        if (bets && ascends) return void(task = CHECK);
        cover(least, greatest, (greatest - least) / (THREADS / 8) + 1);
        if (gives_each_key_a_bin(most_bins())) return;

        // The kernel is not told which kind of 16-bit float it has, so it tries both. A narrow
        // range of floats can look even by its bits, and yet be twice as dense past a power of two.
        const KeyOrder& order = args.items.order;
        const u32 readings = !order.negative_flip || order.partial ? 0 : order.unused_bits ? 2 : 1;
        const u32 turn_of_bits = readings == 1 && level > 0;
        const bool may_yield = args.yielded && is_from_input();
#pragma unroll 1
        for (u32 turn = 0; turn <= readings; turn++) {
            const bool divides = turn == turn_of_bits
                                     ? divides_by_bits()
                                     : divides_by_value(least, greatest, turn == 2);
            if (divides && may_yield && has_clusters()) task = YIELD;
            if (divides) return;
        }
        if (may_yield) return void(task = YIELD);
        divide_by_splitters();
    }

public:
    DEVICE BinChoice(const PartitionArgs& args, u32 level, const Listing& listing,
                     const Locator& locator)
        : map{.low = listing.bucket.low, .high = listing.bucket.high}, args(args), level(level),
          listing(listing), sample(args, listing, locator) {
        choose();
    }
};
