// Values of any size, moved one word of each at a time.
#pragma once
#include "abi/sort.cuh"
#include "sort/keys.cuh"
#include "sort/stable_rank.cuh"

// The same word of each of some items, where it is and where it goes.
template <class W> struct Column {
    const W* from; // null if the word is the item's position
    W* to;
    u32 stride;
    u32 word; // which of the item's
    u64 first_position;

    DEVICE W at(u32 item) const {
        return from ? from[u64(item) * stride] : W(first_position + item);
    }

    // Reads items `first`, `first + STEP` and so on, as far as they are less than `left` past
    // `first`.
    template <u32 STEP, u32 N, class Register>
    DEVICE void read(Register (&words)[N], u32 first, i32 left) const {
        if (sizeof(W) >= 4 && !from) {
#pragma unroll
            for (u32 i = 0; i < N; i++) words[i] = W(first_position + first) + i * STEP;
            return;
        }
        const W* next = from + u64(first) * stride;
#pragma unroll
        for (i32 i = 0; i < i32(N); i++, next += STEP * u64(stride))
            words[i] = i * i32(STEP) < left ? *next : 0;
    }

    DEVICE void write_if(bool wanted, u64 item, W word) const {
        store_if(wanted, to + item * stride, word);
    }
};

// Puts the block's words of a column in shared memory, each thread's `i`th at `slot(i)`.
template <class W, u32 ITEMS, class Slot>
DEVICE const W* stage_column(const Column<W>& column, const WarpShare<ITEMS>& share, bool busy,
                             Slot slot) {
    constexpr u32 BATCH = sizeof(W) == 8 ? (ITEMS + 1) / 2 : ITEMS;
    W* const words = shared_at<W>(0);
#pragma unroll
    for (u32 first = 0; first < ITEMS; first += BATCH) {
        Bits<W> loaded[BATCH];
        column.template read<WARP>(loaded, share.position(first), share.left - first * WARP);
        if (first == 0) __syncthreads();
        if (busy)
            unrolled<BATCH>([&](u32 i) {
                if (first + i < ITEMS) words[slot(first + i)] = loaded[i];
            });
    }
    __syncthreads();
    return words;
}

// Items from `start` on in one place, bound for another, where they are numbered from `target`.
struct Route {
    u32 from;
    u32 to;
    u64 start;
    u64 target;
    u64 first_position; // of the item at `start`, within its segment
};

template <class K> DEVICE const K* source_keys(const Items& items, const Route& route) {
    return static_cast<const K*>(items.keys[route.from]) + route.start;
}

template <class K> DEVICE K* target_keys(const Items& items, const Route& route) {
    return static_cast<K*>(items.keys[route.to]) + route.target;
}

DEVICE bool values_are_positions(const Items& items, u32 place) {
    return items.indices && place == INPUT;
}

// Starts to bring `count` items into L2. A long prefetch stalls its thread, so every warp does a
// part.
DEVICE void prefetch_items(const void* items, u64 start, u32 count, u64 item_bytes) {
    if (lane_id() > 0 || item_bytes > 16) return;
    const u32 bytes = count * item_bytes, part = (bytes / block_warps() + 128) & ~127,
              first = warp_id() * part;
    if (first < bytes)
        prefetch_to_l2(static_cast<const u8*>(items) + start * item_bytes + first,
                       min(part, bytes - first));
}

// Calls `move` with each column of the values, and first with the keys if `with_keys`.
template <class K, class Move>
DEVICE void for_each_column(const Items& items, const Route& route, bool with_keys, Move move) {
    for (i32 word = with_keys ? -1 : 0; word < i32(items.words); word++) {
        const bool keys = word < 0;
        void* const* const places = keys ? items.keys : items.values;
        const u32 stride = keys ? 1 : items.words, offset = max(word, 0);
        const bool positions = !keys && values_are_positions(items, route.from);
        const auto move_as = [&]<class W>(W) {
            const W* const from =
                static_cast<const W*>(places[route.from]) + route.start * stride + offset;
            W* const to = static_cast<W*>(places[route.to]) + route.target * stride + offset;
            move(Column<W>{positions ? nullptr : from, to, stride, offset, route.first_position});
        };
        switch (keys ? sizeof(K) : items.word_bytes) {
        case 1: move_as(u8()); break;
        case 2: move_as(u16()); break;
        case 4: move_as(u32()); break;
        default: move_as(u64());
        }
    }
}
