// Finds the bin of a key: by its share of a range of bits or of values, or by a search.
#pragma once
#include "sort/split.cuh"

// Maps float keys to bins by their value. Either way of reading a 16-bit float keeps its order.
struct ValueMap {
    f32 origin;
    f32 slope;
    u32 last_bin;
    u32 unused_bits;
    bool half;

    DEVICE ValueMap(const KeyOrder& order, const BinMap& map)
        : origin(map.origin), slope(map.slope), last_bin(map.bins - 1),
          unused_bits(order.unused_bits), half(map.half) {}

    // A NaN counts as the infinity of its sign, which it lies beyond.
    template <class B> DEVICE f32 value(B key) const {
        const u32 top_word = sizeof(B) == 8 ? u64(key) >> 32 : key << unused_bits;
        const f32 value = sizeof(B) == 8 ? f32(__longlong_as_double(key))
                          : half         ? widen_half(key)
                                         : __uint_as_float(top_word);
        return isnan(value) ? __uint_as_float(top_word & 0x80000000 | 0x7f800000) : value;
    }

    template <class B> DEVICE u32 bin(B key) const {
        return min(__float2uint_rz(__fmul_rn(__fsub_rn(value(key), origin), slope)), last_bin);
    }
};

// The splitters are a binary tree just before the map of runs, level by level. That keeps the
// first five steps of a search free of bank conflicts.
template <class B, bool STABLE> class Binner {
    const KeyOrder& order;
    const B low, range;
    const u32 shift, scale, last_bin, tree_at;
    const ValueMap by_value;

public:
    // The whole block calls this, with `own_split` ready.
    DEVICE explicit Binner(const PartitionArgs& args, const BinMap& map = own_split().map)
        : order(args.items.order), low(map.low), range(map.high - map.low), shift(map.shift),
          scale(map.scale), last_bin(map.bins - 1), tree_at(args.map_at - sizeof(B) * MOST_BINS),
          by_value(order, map) {
        if (scale || map.slope) return;
        const u32 bin = thread_id(), leaves = 1 << bit_width(last_bin);
        if (bin > 0 && bin < leaves)
            shared_at<B>(tree_at)[(leaves + bin) >> __ffs(bin)] =
                bin <= last_bin ? B(Tables(args, own_split()).splitters[bin]) : ~B(0);
        __syncthreads();
    }

    // The bins of `N` keys, with one branch for them all.
    template <u32 N> DEVICE void find_bins(const B* keys, u32 (&bins)[N]) const {
        if (by_value.slope) return unrolled<N>([&](u32 i) { bins[i] = by_value.bin(keys[i]); });
        B bits[N];
        to_ordered<STABLE>(order, keys, bits);
        if (scale)
            return unrolled<N>([&](u32 i) {
                bins[i] = scale_step(min(max(bits[i], low) - low, range) >> shift, scale);
            });
        // Nodes are bytes of shared memory.
        const u32 to_left = -tree_at, to_right = fresh(u32(sizeof(B)) - tree_at);
        unrolled<N>([&](u32 i) { bins[i] = tree_at + sizeof(B); });
        u32 leaves = 1;
#pragma unroll 1
        for (; leaves <= last_bin; leaves *= 2)
            unrolled<N>([&](u32 i) {
                bins[i] =
                    2 * bins[i] + fresh(bits[i] >= *shared_at<B>(bins[i]) ? to_right : to_left);
            });
        unrolled<N>(
            [&](u32 i) { bins[i] = min((bins[i] - tree_at) / u32(sizeof(B)) - leaves, last_bin); });
    }
};

// The least ordered bits that fall in `bin`, which is not the first.
DEVICE u64 bin_low(const PartitionArgs& args, const Split& split, u32 bin) {
    const BinMap& map = split.map;
    if (!map.scale) return Tables(args, split).splitters[bin];
    return map.low + ((div_ceil<u64>(u64(bin) << 32, map.scale) - 1) << map.shift);
}
