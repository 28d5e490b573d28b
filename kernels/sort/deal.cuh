// The kernel for sequences of a few leaves, where waiting between phases would cost more than the
// work.
//
// The blocks need nothing from each other. Each draws the same sample, takes the items between two
// of its keys by reading them all, and sorts those as a leaf. Items compare by key and then
// position, so the shares are even whatever the keys.
#pragma once
#include "sort/leaf.cuh"
#include "sort/lists.cuh"

template <class B, bool STABLE> class Deal {
public:
    static constexpr u32 BLOCK = TUNED ? DEAL_THREADS : DEAL_THREADS / 4;

private:
    // Comes just before the item with these bits at this position.
    struct Cut {
        B bits;
        u32 position;
    };

    const DealArgs& args;
    const u32 len;
    u32* const taken = shared_at<u32>(0); // the positions of the block's items, in order
    u32* const marks = shared_at<u32>(4 * DEAL_ITEMS * BLOCK); // a bit for each position

    DEVICE Cut cut_at(u32 position) const {
        return {to_ordered<STABLE>(args.items.order, key_at<B>(args.items, INPUT, position)),
                position};
    }
    DEVICE static bool before(B bits, u32 position, Cut cut) {
        return precedes(bits, position, cut.bits, cut.position);
    }

    // This block's two cuts. A sample's rank is counted by a team of lanes.
    DEVICE void choose_cuts(Cut& low, Cut& high) const {
        constexpr u32 TEAM = BLOCK / DEAL_SAMPLES;
        __shared__ B sample[DEAL_SAMPLES];
        __shared__ Cut cuts[2];
        const u32 index = threadIdx.x / TEAM, first = u64(len) * index / DEAL_SAMPLES,
                  end = u64(len) * (index + 1) / DEAL_SAMPLES;
        const Cut own = cut_at(first + __umulhi(random_word(args.seed, index), end - first));
        const bool leads = threadIdx.x % TEAM == 0;
        if (leads) sample[index] = own.bits;
        __syncthreads();
        u32 rank = 0;
#pragma unroll 16
        for (u32 other = threadIdx.x % TEAM; other < DEAL_SAMPLES; other += TEAM)
            rank += precedes(sample[other], other, own.bits, index);
        rank = team_sum<TEAM>(rank);
        for (u32 side = 0; side < 2; side++)
            if (leads && rank == (blockIdx.x + side) * DEAL_SAMPLES / gridDim.x) cuts[side] = own;
        __syncthreads();
        low = blockIdx.x == 0 ? Cut{0, 0} : cuts[0];
        high = blockIdx.x == gridDim.x - 1 ? Cut{~B(0), ~0u} : cuts[1];
    }

    // Lists as many of the items between the cuts as fit in `taken`. Returns where they belong, and
    // their number.
    DEVICE Leaf take(Cut low, Cut high) const {
        constexpr u32 N = sizeof(B) == 8 ? 8 : 16;
        u32 earlier = 0;
        // Each block starts somewhere else, or all would queue for the same lines of L2.
        const u32 strips = div_ceil(len, WARP * N), turned = strips * blockIdx.x / gridDim.x;
#pragma unroll 1
        for (u32 strip = turned + warp_id(); strip < turned + strips; strip += BLOCK / WARP) {
            const u32 start = (strip < strips ? strip : strip - strips) * WARP * N,
                      first = start + lane_id();
            B bits[N];
            u32 word = 0;
            const auto mark = [&](auto has) {
                with_keys<B>(args.items, INPUT, [&](const auto* keys) {
                    unrolled<N>([&](u32 i) { bits[i] = has(i) ? (keys + first)[i * WARP] : 0; });
                });
                to_ordered<STABLE>(args.items.order, bits, bits);
                unrolled<N>([&](u32 i) {
                    const B key = bits[i];
                    const bool below = before(key, first + i * WARP, low);
                    earlier += below && has(i);
                    const u32 between = __ballot_sync(
                        ALL_LANES, !below && before(key, first + i * WARP, high) && has(i));
                    if (lane_id() == i) word = between;
                });
            };
            if (start + WARP * N <= len)
                mark([](u32) { return true; });
            else
                mark([&](u32 i) { return first + i * WARP < len; });
            if (lane_id() < N) marks[start / WARP + lane_id()] = word;
        }
        __syncthreads();

        const u32 words = div_ceil(len, WARP), each = div_ceil(words, BLOCK);
        const u32 first = threadIdx.x * each, end = min(first + each, words);
        u32 own = 0;
        for (u32 i = first; i < end; i++) own += __popc(marks[i]);
        const BlockSum<u32> slots(own);
        const BlockSum<u32, 1> start(earlier);
        __syncthreads();
        u32 slot = slots.before();
        for (u32 i = first; i < end; i++)
            for (u32 word = marks[i]; word && slot < CAPACITY; word &= word - 1)
                taken[slot++] = i * WARP + __ffs(word) - 1;
        const Leaf leaf = {start.total(), slots.total(), args.in_place ? SCRATCH : OUTPUT};
        __syncthreads();
        return leaf;
    }

    DEVICE void gather(const Leaf& leaf) const {
        for_each_column(args.items, {INPUT, leaf.place, 0, leaf.start, 0}, true,
                        [&]<class W>(const Column<W>& column) {
#pragma unroll 1
                            for (u32 slot = threadIdx.x; slot < leaf.count; slot += BLOCK)
                                column.write_if(true, slot, column.at(taken[slot]));
                        });
        __syncthreads();
    }

public:
    using Sort = LeafSort<B, STABLE, DEAL_ITEMS, Adjacent>;
    static constexpr u32 CAPACITY = Sort::WARP_ITEMS * BLOCK / WARP;

    DEVICE explicit Deal(const DealArgs& args) : args(args), len(resolve(args.len)) {}

    DEVICE void run() {
        // The host chose this kernel before the length was known.
        const bool is_one_leaf = len <= CAPACITY / 2;
        if (is_one_leaf && blockIdx.x > 0) return;
        Cut low = {}, high = {};
        if (!is_one_leaf) choose_cuts(low, high);
        // One round, unless the sample gave this block too much. Then one of its items is a nearer
        // cut.
        Cut cut = high;
        for (u32 round = 0;; round++) {
            const Leaf leaf = is_one_leaf ? Leaf{0, len, INPUT} : take(low, cut);
            if (leaf.count > CAPACITY) {
                cut = cut_at(taken[__umulhi(random_word(args.seed, ~round), CAPACITY)]);
                continue;
            }
            if (!is_one_leaf) gather(leaf);
            // In place, no block may write the output until all have read the input: a second
            // launch sorts.
            if (leaf.count && leaf.place == SCRATCH) {
                if (threadIdx.x == 0) list_leaf(args.lists, LARGE_LEAVES, leaf);
            } else if (leaf.count) {
                const Route route = {leaf.place, OUTPUT, leaf.start, leaf.start, 0};
                Sort sort(args.items, route, Adjacent(), leaf.count);
                move_leaf_columns<STABLE>(args.items, route, leaf.count,
                                          sort.run(leaf.count, [] {}, [] {}));
            }
            if (cut.position == high.position) return;
            low = cut, cut = high;
            __syncthreads();
        }
    }
};

template <class B, bool STABLE> DEVICE void deal(const DealArgs& args) {
    require_threads(Deal<B, STABLE>::BLOCK);
    wait_for_earlier_kernels();
    let_next_kernel_start();
    Deal<B, STABLE>(args).run();
}
