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
    u64 first_position;

    DEVICE W at(u32 item) const {
        return from ? from[u64(item) * stride] : W(first_position + item);
    }

    DEVICE void write_if(bool wanted, u64 item, W word) const {
        store_if(wanted, to + item * stride, word);
    }
};

// Items from `start` on in one place, bound for another, where they are numbered from `target`.
struct Route {
    u32 from;
    u32 to;
    u64 start;
    u64 target;
    u64 first_position; // of the item at `start`, within its segment
};

DEVICE bool values_are_positions(const Items& items, u32 place) {
    return items.indices && place == INPUT;
}

// Starts to bring `count` items into L2. A long prefetch stalls its thread, so every warp does a
// part.
DEVICE void prefetch_items(const void* items, u64 start, u32 count, u64 item_bytes) {
    if (own_lane() > 0 || item_bytes > 16) return;
    const u32 bytes = count * item_bytes, part = (bytes / block_warps() + 128) & ~127,
              first = own_warp() * part;
    if (first < bytes)
        prefetch_to_l2(static_cast<const u8*>(items) + start * item_bytes + first,
                       min(part, bytes - first));
}

// Calls `move` with each column of the values, and first with the keys if `keys_too`.
template <class Move>
DEVICE void for_each_column(const Items& items, const Route& route, bool keys_too, Move move) {
    for (i32 word = keys_too ? -1 : 0; word < i32(items.words); word++) {
        const bool keys = word < 0;
        void* const* const places = keys ? items.keys : items.values;
        const u32 stride = keys ? 1 : items.words, offset = max(word, 0);
        const bool positions = !keys && values_are_positions(items, route.from);
        const auto move_as = [&]<class W>(W) {
            const W* const from =
                static_cast<const W*>(places[route.from]) + route.start * stride + offset;
            W* const to = static_cast<W*>(places[route.to]) + route.target * stride + offset;
            move(Column<W>{positions ? nullptr : from, to, stride, route.first_position});
        };
        switch (keys ? items.key_bytes : items.word_bytes) {
        case 1: move_as(u8()); break;
        case 2: move_as(u16()); break;
        case 4: move_as(u32()); break;
        default: move_as(u64());
        }
    }
}
