// How a block reads its items.
//
// A reader can `read_keys` into registers, which a block does first. Then it can `stage` a column
// in shared memory, or perhaps `read_words` into registers. `Gather` is the other reader.
#pragma once
#include "sort/columns.cuh"

// Loads a `WarpShare` of the words from `from` on, where the thread's `i`th lies `shift(i)` further
// on. It asks for each shift once, in order. Absent words are 0.
template <class W, class B, u32 ITEMS, class Shift>
DEVICE void load_share(const W* from, u32 count, Shift shift, B (&words)[ITEMS]) {
    const WarpShare<ITEMS> share(count);
    const W* const own = fresh(from + share.first);
    unrolled<ITEMS>([&](u32 i) { words[i] = load_if(share.has(i), own + shift(i) + i * WARP); });
}

// The same for words that are not needed for a long time. Absent ones repeat `from[spare]`, since
// under a predicate the compiler would wait for each.
template <u32 ITEMS, class Shift>
DEVICE void request_share(const u32* from, u32 spare, u32 count, Shift shift, u32 (&words)[ITEMS]) {
    const WarpShare<ITEMS> share(count);
    if (own_warp() * WARP * ITEMS >= count) return;
    unrolled<ITEMS>([&](u32 i) {
        const u32 at = share.position(i) + shift(i);
        words[i] = load_now(from + (share.has(i) ? at : spare));
    });
}

// Likewise starts to stage the items from `first` up to `end`, with `rows` for each thread.
template <class W, class Shift>
DEVICE void copy_share(W* staged, const W* from, u32 stride, u32 rows, u32 first, u32 end,
                       Shift shift) {
    constexpr u32 BATCH = 6;
    const u32 warp_first = own_warp() * rows * WARP,
              span = min(end, warp_first + rows * WARP) - first;
    if (end <= first || first >= warp_first + rows * WARP) return;
#pragma unroll 1
    for (u32 row = 0; row < rows && warp_first + row * WARP < end; row += BATCH) {
        const u32 position = warp_first + row * WARP + own_lane();
        const auto copy = [&](u32 stride) {
            const W* const own = fresh(from + u64(position) * stride);
            copy_to_shared<BATCH, WARP>(
                staged + position, [&](u32 i) { return position - first + i * WARP < span; },
                [&](u32 i) { return own + u64(shift(row + i)) * stride + i * WARP * u64(stride); });
        };
        COPIES_LATER<W>&& stride == 1 ? copy(1) : copy(fresh(stride));
    }
}

// Reads items that lie side by side.
struct Adjacent {
    template <class B, u32 ITEMS>
    DEVICE void read_keys(const Items& items, const Route& route, u32 count,
                          B (&keys)[ITEMS]) const {
        with_keys<B>(items, route.from, [&](const auto* all) {
            load_share(all + route.start, count, [](u32) { return 0u; }, keys);
        });
    }

    template <u32 ITEMS>
    DEVICE bool read_words(const u32* from, u32 count, u32 (&words)[ITEMS]) const {
        request_share(from, 0, count, [](u32) { return 0u; }, words);
        return true;
    }

    template <class W> DEVICE void stage(W* staged, const Column<W>& column, u32 count) const {
        copy_share(staged, column.from, column.stride, div_ceil(count, blockDim.x), 0, count,
                   [](u32) { return 0u; });
    }
};
