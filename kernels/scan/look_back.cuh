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
};

// A chain has a slot for each tile and each whole group.
DEVICE u32 chain_slots(u32 tiles) { return tiles + tiles / GROUP_TILES; }

// Blocks take tiles by ticket, so a tile waits only for blocks that are already running. Exactly
// `tiles` blocks must call this. The run must write the first `slots * slot_words` words and no
// others.
DEVICE Turn take_turn(const Scratch& scratch, u32 tiles, u32 slots, u32 slot_words) {
    if (tiles == 1) return {0, 1, 0};
    __shared__ u64 ticket;
    if (threadIdx.x == 0) {
        prefetch_line(scratch.words + min(chain_slots(blockIdx.x), slots - 1) * slot_words);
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
        if (word >= slots * slot_words) scratch.words[word] = tagged;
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
        const u64* from = words + slot * WORDS;
        u64 tagged[WORDS];
#pragma unroll
        for (u32 i = 0; i < WORDS; i += 2 - WORDS % 2) {
            if constexpr (WORDS % 2 == 0) {
                load_relaxed_pair(from + i, tagged[i], tagged[i + 1]);
            } else {
                tagged[i] = load_relaxed(from + i);
            }
        }
        const u32 tag = u32(tagged[0] >> 32);
        Words<C> parts;
        bool whole = true;
#pragma unroll
        for (u32 i = 0; i < WORDS; i++) {
            parts.words[i] = u32(tagged[i]);
            whole &= u32(tagged[i] >> 32) == tag;
        }
        return {parts.value(), tag, whole};
    }
};

// The carries of one quantity through the tiles of a run.
template <class C> class Chain {
public:
    static constexpr u32 WORDS = Slots<C>::WORDS;

    // `earlier_words` is the sum of WORDS over the run's chains that lie before this one. It is
    // even.
    DEVICE Chain(const Scratch& scratch, const Turn& turn, u32 earlier_words = 0)
        : slots{scratch.words + chain_slots(turn.tiles) * earlier_words}, turn(turn) {}

    // Every thread may call this.
    DEVICE void post(const C& total) const {
        if (threadIdx.x == 0 && turn.tiles > 1) slots.write(turn.order, turn.tag, total);
    }

    // Holds the block until the tile `distance` before it, if there is one, has posted.
    DEVICE void wait_for_earlier(u32 distance) const {
        if (distance == 0 || turn.order < distance) return;
        if (threadIdx.x == 0) {
            while (!is_posted(slots.read(turn.order - distance))) __nanosleep(NAP_NANOSECONDS);
        }
        __syncthreads();
    }

    // Returns `seed` joined with the carries of all earlier tiles. The whole block calls this, and
    // it has one barrier.
    //
    // A group's carry appears a round trip after its tiles' do. So each of the nearest groups has a
    // warp that reads the tiles themselves, and another warp finds the prefix before them.
    template <class Op>
    DEVICE C look_back(const Op& op, const C& neutral, const C& seed, const C& total) const {
        if (turn.order == 0) {
            __syncthreads();
            return seed;
        }
        __shared__ C parts[DIRECT_GROUPS + 1], own_group;
        const u32 warps = blockDim.x / WARP, direct = min(group() + 1, DIRECT_GROUPS);
#pragma unroll 1
        for (u32 back = warps - 1 - warp_id(); back <= direct; back += warps) {
            C part = seed;
            if (back < direct) {
                const Group found = join_tiles(op, neutral, group() - back, total);
                if (back == 0 && lane_id() == 0) own_group = found.whole;
                part = found.before;
            } else if (group() >= direct) {
                part = join_groups(op, seed, group() + 1 - direct);
            }
            if (lane_id() == 0) parts[back] = part;
        }
        __syncthreads();

        C prefix = parts[direct];
#pragma unroll 1
        for (u32 back = direct - 1; back > 0; back--) prefix = join(op, prefix, parts[back]);
        if (threadIdx.x == 0) post_prefix(op, prefix, own_group);
        return join(op, prefix, parts[0]);
    }

    // The same for segmented carries, where a near tile is likely to settle it. One whole warp
    // calls this. A tile that has no use for the result may leave it out, unless it ends a group.
    template <class Op>
    DEVICE C look_back_to_mark(const Op& op, const C& neutral, const C& seed,
                               const C& total) const {
        if (turn.order == 0) return seed;
        const Group own = join_tiles(op, neutral, group(), total);
        C prefix = seed;
        if (!own.before.closed && group() > 0) prefix = join_groups(op, seed, group());
        // The lane that posted the group's carry, so that the two writes stay in order.
        if (lane_id() == WARP - 1) post_prefix(op, prefix, own.whole);
        return join(op, prefix, own.before);
    }

private:
    using Seen = typename Slots<C>::Seen;
    static constexpr u32 NAP_NANOSECONDS = 100;
    static constexpr u32 DIRECT_GROUPS = 3;

    // Most tiles wait for a prefix this near. If all read further, L2 could not serve those lines.
    static constexpr u32 NEAR_GROUPS = 4;

    // The carries of a group's tiles: those before this one, and all up to the group's end.
    struct Group {
        C before, whole;
    };

    Slots<C> slots;
    Turn turn;

    DEVICE u32 group() const { return turn.order / GROUP_TILES; }

    DEVICE bool is_posted(const Seen& seen) const {
        return seen.whole && (seen.tag & ~1u) == turn.tag;
    }

    template <class Op>
    DEVICE void post_prefix(const Op& op, const C& prefix, const C& whole) const {
        if (turn.ends_group())
            slots.write(turn.tiles + group(), turn.tag + 1, join(op, prefix, whole));
    }

    // Waits for the earlier tiles of a group, from the last closed one on. If this tile ends the
    // group, it posts the group's carry.
    template <class Op>
    DEVICE Group join_tiles(const Op& op, const C& neutral, u32 group, const C& total) const {
        const u32 tile = group * GROUP_TILES + lane_id();
        const u32 earlier = min(turn.order - group * GROUP_TILES, GROUP_TILES);
        Seen seen{neutral, turn.tag, tile >= turn.order};
        u32 unneeded;
        while (true) {
            if (!is_posted(seen)) seen = slots.read(tile);
            const u32 closed = __ballot_sync(ALL_LANES, is_posted(seen) && seen.carry.closed);
            unneeded = closed ? 31 - __clz(closed) : 0;
            if (__all_sync(ALL_LANES, is_posted(seen) || lane_id() < unneeded)) break;
            __nanosleep(NAP_NANOSECONDS);
        }
        if (lane_id() < unneeded) seen.carry = neutral;
        if (tile == turn.order) seen.carry = total;

        const C through = warp_scan(op, seen.carry);
        Group joined{shuffle(through, earlier - 1), shuffle(through, WARP - 1)};
        if (earlier == 0) joined.before = neutral;
        if (tile == turn.order && turn.ends_group())
            slots.write(turn.tiles + group, turn.tag, through);
        return joined;
    }

    // Waits for the prefix before group `end`: the nearest that is posted, and the groups after it.
    template <class Op> DEVICE C join_groups(const Op& op, const C& seed, u32 end) const {
        // Lane 0 has the nearest group. The seed stands as the prefix before the first.
        Seen seen{seed, turn.tag + 1, lane_id() >= end};
        const bool reads = lane_id() < min(end, turn.ends_group() ? WARP : NEAR_GROUPS);
        u32 lane;
        while (true) {
            if (reads) seen = slots.read(turn.tiles + end - 1 - lane_id());
            const bool is_prefix = is_posted(seen) && (seen.tag & 1 || seen.carry.closed);
            lane = __ffs(__ballot_sync(ALL_LANES, is_prefix)) - 1;
            if (lane < WARP && __all_sync(ALL_LANES, is_posted(seen) || lane_id() > lane)) break;
            __nanosleep(NAP_NANOSECONDS);
        }
        C prefix = shuffle(seen.carry, lane);
#pragma unroll 1
        while (lane-- > 0) prefix = join(op, prefix, shuffle(seen.carry, lane));
        return prefix;
    }
};

// Joins `seed` with the carries of all the threads before this one, in this tile and earlier ones.
template <class Op, class C>
DEVICE C carry_before_thread(const Op& op, const Scratch& scratch, const Turn& turn,
                             const C& neutral, const C& seed, const C& mine) {
    const BlockScan<C> block = block_scan(op, neutral, mine);
    if (turn.tiles == 1) return join(op, seed, block.before);
    const Chain<C> chain(scratch, turn);
    chain.post(block.total);
    if constexpr (!C::IS_SEGMENTED) {
        return join(op, chain.look_back(op, neutral, seed, block.total), block.before);
    } else {
        __shared__ C before_tile;
        if (warp_id() == 0) {
            const C found = chain.look_back_to_mark(op, neutral, seed, block.total);
            if (lane_id() == 0) before_tile = found;
        }
        __syncthreads();
        return join(op, before_tile, block.before);
    }
}

// Whether this block is the last of the grid to get here, in which case it sees what thread 0 of
// each block wrote before its call. For kernels that take no turns.
DEVICE bool finishes_last(const Scratch& scratch) {
    bool last = false;
    if (threadIdx.x == 0) {
        u32* finished = reinterpret_cast<u32*>(&scratch.counters->ticket);
        const u32 earlier =
            __nv_atomic_fetch_add(finished, 1, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
        last = earlier == gridDim.x - 1;
        if (last) *finished = 0;
    }
    return __syncthreads_or(last);
}
