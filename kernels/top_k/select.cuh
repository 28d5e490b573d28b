// The kernels of a top-k by selection. They leave the first k items in input order, for the host to
// sort.
#pragma once
#include "top_k/row.cuh"

static_assert(TOP_THREADS == 1 << DIGIT_BITS);

// The stretch of a row that this block has.
template <class K> struct Chunk {
    static constexpr u32 N = 8;
    const u32 row_index, index;
    const Row<K> row;
    const u64 start, end;

    DEVICE explicit Chunk(const SelectArgs& args)
        : row_index(blockIdx.x / args.chunks), index(blockIdx.x % args.chunks),
          row(args.items, args.rows, row_index), start(index * args.chunk_items),
          end(min(start + args.chunk_items, row.length())) {}

    // Calls `f(bits, first column, items from there on)` with the whole block, in column order by
    // call, then warp, then element of `bits`, then lane.
    template <class F> DEVICE void for_each_batch(F f) const {
        for (u64 batch = start; batch < end; batch += N * TOP_THREADS) {
            const u64 first = batch + warp_id() * WARP * N + lane_id();
            Bits<K> bits[N];
            row.load(bits, first, end);
            f(bits, first, u32(min(end - min(end, first), u64(N * WARP))));
        }
    }
};

// Learns one more digit of each row's kth key.
template <class K> DEVICE void find_digit(const SelectArgs& args) {
    __shared__ u32 counts[TOP_THREADS + 1]; // the last is for keys that are out of the running
    const Chunk<K> chunk(args);
    const Threshold known = args.first_pass ? Threshold{0, min(args.k, chunk.row.length())}
                                            : args.thresholds[chunk.row_index];
    counts[threadIdx.x] = 0;
    __syncthreads();
    chunk.for_each_batch([&](const auto& bits, u64, u32 left) {
        unrolled<Chunk<K>::N>([&](u32 i) {
            const Bits<K> digit = (bits[i] ^ Bits<K>(known.bits)) >> args.low_bit;
            atomicAdd(counts + (i * WARP < left ? min(digit, Bits<K>(TOP_THREADS)) : TOP_THREADS),
                      1);
        });
    });
    __syncthreads();

    u64 count = counts[threadIdx.x];
    if (args.chunks > 1) {
        Tally& tally = args.tallies[chunk.row_index];
        if (count) atomicAdd(tally.counts + threadIdx.x, count);
        if (!arrives_last(&tally.arrivals, args.chunks)) return;
        count = atomicExch(tally.counts + threadIdx.x, 0);
        if (threadIdx.x == 0) tally.arrivals = 0;
    }
    const BlockSum<u64> sum(count);
    __syncthreads();
    const u64 before = sum.before();
    if ((before < known.wanted || threadIdx.x == 0) && known.wanted <= before + count)
        args.thresholds[chunk.row_index] = {known.bits | u64(threadIdx.x) << args.low_bit,
                                            known.wanted - before};
}

// Only rows of several chunks need this.
template <class K> DEVICE void find_standing(const SelectArgs& args) {
    const Chunk<K> chunk(args);
    const Bits<K> threshold = args.thresholds[chunk.row_index].bits;
    u32 less = 0, equal = 0;
    chunk.for_each_batch([&](const auto& bits, u64, u32 left) {
        unrolled<Chunk<K>::N>([&](u32 i) {
            less += bits[i] < threshold, equal += bits[i] == threshold && i * WARP < left;
        });
    });
    const BlockSum<u64> sum(u64(less) << 32 | equal);
    __syncthreads();
    const u64 total = sum.total();
    if (threadIdx.x == 0) args.standings[blockIdx.x] = {total >> 32, u32(total)};
}

DEVICE Standing standing_of_earlier_chunks(const SelectArgs& args, u32 chunks) {
    Standing own = {};
    for (u32 i = threadIdx.x; i < chunks; i += TOP_THREADS) {
        const Standing earlier = args.standings[blockIdx.x - 1 - i];
        own.less += earlier.less, own.equal += earlier.equal;
    }
    const BlockSum<u64> less(own.less);
    const BlockSum<u64, 1> equal(own.equal);
    __syncthreads();
    return {less.total(), equal.total()};
}

template <class K> DEVICE void emit_selected(const SelectArgs& args) {
    constexpr u32 N = Chunk<K>::N;
    const Chunk<K> chunk(args);
    const Threshold threshold = args.thresholds[chunk.row_index];
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        const u64 len = resolve(args.rows.len);
        *args.outputs = len / args.rows.row_pitch * args.k + min(len % args.rows.row_pitch, args.k);
    }

    Standing earlier = standing_of_earlier_chunks(args, chunk.index);
    chunk.for_each_batch([&](const auto& bits, u64 first, u32 left) {
        // Both counts travel in one word: keys that are less in the high half, equal ones in the
        // low.
        u32 kinds[N], ranks[N], in_warp = 0;
        unrolled<N>([&](u32 i) {
            kinds[i] = i * WARP >= left                    ? 0
                       : bits[i] < Bits<K>(threshold.bits) ? 1 << 16
                                                           : bits[i] == Bits<K>(threshold.bits);
            const u32 less = __ballot_sync(ALL_LANES, kinds[i] > 1),
                      equal = __ballot_sync(ALL_LANES, kinds[i] == 1);
            ranks[i] =
                in_warp + (__popc(less & earlier_lanes()) << 16 | __popc(equal & earlier_lanes()));
            in_warp += __popc(less) << 16 | __popc(equal);
        });
        const BlockSum<u32> sum(lane_id() == WARP - 1 ? in_warp : 0);
        __syncthreads();
        const u32 before = sum.before(), total = sum.total();
        __syncthreads();
        unrolled<N>([&](u32 i) {
            const u64 less = earlier.less + ((before + ranks[i]) >> 16),
                      equal = earlier.equal + u16(before + ranks[i]);
            if (kinds[i] > 1 || (kinds[i] == 1 && equal < threshold.wanted))
                chunk.row.emit(first + i * WARP,
                               chunk.row_index * args.k + less + min(equal, threshold.wanted));
        });
        earlier.less += total >> 16, earlier.equal += u16(total);
    });
}
