// Moves the values of a block's items, once their keys are in order.
#pragma once
#include "sort/reader.cuh"

// The sorted items that a warp writes out: `count` from `slot` on, which go from `rank` on.
struct Stretch {
    u32 slot;
    u32 rank;
    i32 count;
};

// Where sorted items came from. Shared memory starts with an entry for each slot, which begins
// with the item's 16-bit position. The columns are staged after that.
struct Permutation {
    Stretch own;
    u32 entry_bytes; // 0 if every item stays in its slot
    u32 words_at;
    bool values_are_staged = false;

    // Each warp has an equal share.
    DEVICE static Permutation of_all(u32 count, u32 entry_bytes, u32 words_at) {
        const u32 each = div_ceil(count, blockDim.x) * WARP, first = own_warp() * each;
        return {{first, first, min(i32(each), i32(count - first))}, entry_bytes, words_at};
    }
};

// Writes the warp's stretch, with `word_in(slot)` in each slot. Each store starts a sector.
template <class W, class WordIn>
DEVICE void write_stretch(W* to, u32 stride, const Stretch& stretch, WordIn word_in) {
    constexpr u32 BATCH = 6;
    to += u64(stretch.rank) * stride;
#pragma unroll 1
    for (i32 row = -i32(u32(u64(to)) % 32 / sizeof(W)); row < stretch.count; row += BATCH * WARP) {
        const i32 first = row + own_lane();
        const auto has = [&](u32 i) {
            return (i || first >= 0) && i32(i * WARP) < stretch.count - first;
        };
        W words[BATCH];
        unrolled<BATCH>(
            [&](u32 i) { words[i] = word_in(has(i), stretch.slot + first + i * WARP); });
        W* const own = to + i64(first) * stride;
        unrolled<BATCH>([&](u32 i) { store_if(has(i), own + i * WARP * u64(stride), words[i]); });
    }
}

// The commonest values are one 32-bit word. A block can ask for those early, and hold them in
// registers until shared memory has room.
template <u32 ITEMS> class EarlyValues {
    u32 words[ITEMS] = {};
    bool held = false;

public:
    template <class Reader>
    DEVICE void request(const Items& items, const Route& route, const Reader& reader, u32 count) {
        if (items.words != 1 || items.word_bytes != 4 || values_are_positions(items, route.from))
            return;
        held = reader.read_words(static_cast<const u32*>(items.values[route.from]) + route.start,
                                 count, words);
    }

    // The whole block calls this, once it has no more use for the keys.
    DEVICE Permutation stage(Permutation order) const {
        if (!held) return order;
        __syncthreads();
        u32* const own = shared_at<u32>(order.words_at) + WarpShare<ITEMS>(0).first;
        unrolled<ITEMS>([&](u32 i) { own[i * WARP] = words[i]; });
        order.values_are_staged = true;
        return order;
    }
};

// Writes `word_of(position)` for each item, where that is the position that it came from.
template <class W, class WordOf>
DEVICE void write_column(W* to, u32 stride, const Permutation& order, WordOf word_of) {
    const auto write = [&](u32 stride, u32 entry_bytes) {
        write_stretch(to, stride, order.own, [&](bool wanted, u32 slot) {
            return word_of(!wanted ? 0 : entry_bytes ? *shared_at<u16>(slot * entry_bytes) : slot);
        });
    };
    // The common cases, with all that is constant spelled out.
    const u32 plain_entry = sizeof(W) >= 4 && stride == 1 ? order.entry_bytes : 0;
    if (plain_entry == 2) return write(1, 2);
    if (plain_entry == 4) return write(1, 4);
    write(fresh(stride), order.entry_bytes);
}

// Moves the values of `count` items, and their keys too if `keys_too`. A whole column is staged
// before any of it is written, since the two may be the same memory.
template <class Reader>
DEVICE void permute_columns(const Items& items, const Route& route, bool keys_too,
                            const Reader& reader, u32 count, const Permutation& order) {
    __syncthreads();
    if (order.values_are_staged)
        return write_column(static_cast<u32*>(items.values[route.to]) + route.target, 1, order,
                            [&](u32 item) { return shared_at<u32>(order.words_at)[item]; });
    for_each_column(items, route, keys_too, [&]<class W>(const Column<W>& column) {
        W* const staged = shared_at<W>(order.words_at);
        if (sizeof(W) >= 4 && !column.from)
            return write_column(column.to, 1, order,
                                [&](u32 item) { return W(column.first_position + item); });
        if (!order.entry_bytes && column.from == column.to) return;
        reader.stage(staged, column, count);
        wait_for_copies();
        __syncthreads();
        write_column(column.to, column.stride, order, [&](u32 item) { return staged[item]; });
        __syncthreads();
    });
}
