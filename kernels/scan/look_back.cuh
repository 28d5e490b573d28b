// How a tile learns the carry of all the tiles before it, within one launch.
//
// Each tile posts its carry. The last tile of each group posts the group's carry, and later
// replaces it with the prefix through the group. Carries within a group are joined in a fixed tree
// and groups strictly from left to right, so no result depends on timing.
//
// Every posted word holds 32 bits of a carry and a tag that names the run, so a reader needs no
// fence, and no run has to clear the words first.
#pragma once
#include "ptx.cuh"
#include "scan/block.cuh"

// A block's place in the order of one run.
struct Turn {
    u32 order;
    u32 tiles;
    // Even. One more marks a prefix.
    u32 tag;

    DEVICE bool is_last() const { return order == tiles - 1; }
    DEVICE bool ends_group() const { return order % GROUP_TILES == GROUP_TILES - 1; }
    // One for each tile and each whole group. A run writes all of them.
    DEVICE u32 slots() const { return tiles + tiles / GROUP_TILES; }
};

// Blocks take tiles by ticket, so a tile waits only for blocks that are already running. Exactly
// `tiles` blocks must call this. `slot_words` is the sum over the chains that the run uses.
DEVICE Turn take_turn(const Scratch& scratch, u32 tiles, u32 slot_words) {
    if (tiles == 1) return {0, 1, 0};
    __shared__ u64 ticket;
    if (threadIdx.x == 0) {
        prefetch_line(scratch.words + (blockIdx.x + blockIdx.x / GROUP_TILES) * slot_words);
        ticket = atomicAdd(&scratch.counters->ticket, 1ull);
    }
    __syncthreads();
    const Turn turn{u32(ticket), tiles, u32(ticket >> 32) + 2};
    if (threadIdx.x == 0 && turn.is_last()) {
        const u64 tagged = u64(turn.tag) << 32;
        store_relaxed(&scratch.counters->ticket, tagged);
        // Each run refreshes one word that it does not use, so none keeps a tag until it comes
        // round again.
        const u32 word = turn.tag / 2 % scratch.word_count;
        if (word >= turn.slots() * slot_words) scratch.words[word] = tagged;
    }
    return turn;
}

// A row of places for carries, which other blocks may read while they are written.
template <class C> struct Slots {
    static constexpr u32 WORDS = Words<C>::COUNT;

    struct Seen {
        C carry;
        u32 tag;
        // False if the slot was caught between two writes.
        bool whole;
    };

    u64* words;

    DEVICE void write(u32 slot, u32 tag, const C& carry) const {
        const Words<C> parts = Words<C>::of(carry);
#pragma unroll
        for (u32 i = 0; i < WORDS; i++) {
            store_relaxed(words + slot * WORDS + i, u64(tag) << 32 | parts.words[i]);
        }
    }

    DEVICE Seen read(u32 slot) const {
        Words<C> parts;
        u32 tag = 0;
        bool whole = true;
#pragma unroll
        for (u32 i = 0; i < WORDS; i++) {
            const u64 word = load_relaxed(words + slot * WORDS + i);
            parts.words[i] = u32(word);
            whole &= i == 0 || tag == u32(word >> 32);
            tag = u32(word >> 32);
        }
        return {parts.value(), tag, whole};
    }
};

// The carries of one quantity through the tiles of a run.
template <class C> class Chain {
public:
    static constexpr u32 WORDS = Slots<C>::WORDS;

    // `earlier_words` is the sum of WORDS over the run's chains that lie before this one.
    DEVICE Chain(const Scratch& scratch, const Turn& turn, u32 earlier_words = 0)
        : slots{scratch.words + turn.slots() * earlier_words}, turn(turn) {}

    // Every thread may call this.
    DEVICE void post(const C& total) const {
        if (threadIdx.x == 0 && turn.tiles > 1) slots.write(turn.order, turn.tag, total);
    }

    // Returns `seed` joined with the carries of all earlier tiles. One whole warp calls this. A
    // tile that has no use for the result may leave it out, unless it ends a group.
    template <class Op>
    DEVICE C look_back(const Op& op, const C& neutral, const C& seed, const C& total) const {
        if (turn.order == 0) return seed;
        const u32 lane = lane_id(), group = turn.order / GROUP_TILES;
        const u32 group_slot = turn.tiles + group;
        const bool posts_group = turn.ends_group() && lane == 0;

        C within = neutral, prefix = seed, group_total = neutral;
        bool has_within = false, has_prefix = group == 0;
        while (true) {
            // At both levels lane 0 looks at the nearest. The two reads share one round trip.
            Seen tile{neutral, turn.tag, true}, earlier{seed, turn.tag + 1, true};
            if (!has_within && lane < turn.order % GROUP_TILES) {
                tile = slots.read(turn.order - 1 - lane);
            }
            if (!has_prefix && lane < group) earlier = slots.read(group_slot - 1 - lane);

            if (!has_within && join_tiles(op, neutral, tile, within)) {
                has_within = true;
                has_prefix |= bool(within.closed);
                group_total = join(op, within, total);
                if (posts_group) slots.write(group_slot, turn.tag, group_total);
            }
            if (!has_prefix) has_prefix = join_groups(op, earlier, prefix);
            if (has_within && has_prefix) break;
            __nanosleep(NAP_NANOSECONDS);
        }
        if (posts_group) slots.write(group_slot, turn.tag + 1, join(op, prefix, group_total));
        return join(op, prefix, within);
    }

private:
    using Seen = typename Slots<C>::Seen;
    static constexpr u32 NAP_NANOSECONDS = 100;

    Slots<C> slots;
    Turn turn;

    DEVICE bool is_posted(const Seen& seen) const {
        return seen.whole && (seen.tag & ~1u) == turn.tag;
    }

    // The lanes up to the first of `stops`, or all of them.
    static DEVICE u32 up_to_first(u32 stops) { return stops ^ (stops - 1); }

    // Joins the earlier tiles of this group, if all that matter have posted.
    template <class Op>
    DEVICE bool join_tiles(const Op& op, const C& neutral, const Seen& seen, C& result) const {
        const bool posted = is_posted(seen);
        const u32 needed = up_to_first(__ballot_sync(ALL_LANES, posted && seen.carry.closed));
        if (needed & __ballot_sync(ALL_LANES, !posted)) return false;
        C mine = neutral;
        if (needed >> lane_id() & 1) mine = seen.carry;
        result = shuffle(warp_scan(op, shuffle(mine, WARP - 1 - lane_id())), WARP - 1);
        return true;
    }

    // Joins the nearest prefix with the groups after it, if they have all posted.
    template <class Op> DEVICE bool join_groups(const Op& op, const Seen& seen, C& result) const {
        const bool posted = is_posted(seen);
        const u32 prefixes =
            __ballot_sync(ALL_LANES, posted && (seen.tag & 1 || seen.carry.closed));
        const u32 missing = up_to_first(prefixes) & __ballot_sync(ALL_LANES, !posted);
        if (!prefixes || missing) return false;
        u32 lane = __ffs(prefixes) - 1;
        result = shuffle(seen.carry, lane);
#pragma unroll 1
        while (lane-- > 0) result = join(op, result, shuffle(seen.carry, lane));
        return true;
    }
};

// Whether this block is the last of the grid to get here, in which case it sees what thread 0 of
// each block wrote before its call. For kernels that take no turns.
DEVICE bool finishes_last(const Scratch& scratch) {
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        u32* finished = reinterpret_cast<u32*>(&scratch.counters->ticket);
        last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}
