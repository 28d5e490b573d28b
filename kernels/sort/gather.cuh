// Reads items that lie as one run in each of many tiles, in the order of the tiles.
//
// Each thread looks up one run, and marks the item where it begins. The marks before an item then
// say which run it is in. Items of more tiles than the block has threads are read in parts.
#pragma once
#include "sort/lists.cuh"
#include "sort/reader.cuh"

// This ends the block's shared memory.
struct alignas(16) RunMap {
    u32 marks[THREADS / WARP * KEY_TILE_ITEMS]; // a bit for each of a warp's items but its first
    i32 first_runs[THREADS / WARP];
    i32 end;                 // of the items that these runs hold
    u32 rows;                // the items for each thread, or 0 unless these runs hold all the items
    u32 shifts[1 + THREADS]; // after one for no run: from an item's position to where it is
};
static_assert(sizeof(RunMap) <= MAP_QUARTER_BYTES * THREADS / 4);

// A barrier must come before the first read.
class Gather {
    // The runs' items and the runs that have any are added up together.
    static constexpr u32 RUN_SHIFT = 23, ITEMS_MASK = (1 << RUN_SHIFT) - 1;
    // Added to every shift, so that none is negative.
    static constexpr u32 BIAS = THREADS * KEY_TILE_ITEMS;
    static_assert(THREADS * BIAS <= ITEMS_MASK && THREADS <= 1 << (32 - RUN_SHIFT));

    const PartitionArgs& args;
    const Source& source;
    const bool map_is_kept; // from when the keys are read

    DEVICE RunMap& map() const { return *shared_at<RunMap>(args.map_at & ~15); }

    // Whether the runs go on into the next columns, and so through the tiles again.
    DEVICE bool wraps() const { return source.tiles > u64(source.width) * WORD_TILES; }

    // Maps the runs from `first_tile` on, the first of which begins at `position`.
    template <u32 ROWS> DEVICE void map_runs(u32 first_tile, i32 position, i32 count) const {
        constexpr u32 STRETCH = WARP * ROWS;
        const u32 thread = thread_id(), tile = first_tile + thread;
        u32 offset = 0, length = 0;
        if (tile < source.tiles) {
            const u16* const entry = reinterpret_cast<u16*>(args.arena + source.column) + tile;
            offset = *entry, length = entry[u64(source.width) * WORD_TILES] - offset;
        }
        if (thread < sizeof(RunMap::marks) / 4) map().marks[thread] = 0;
        if (thread < THREADS / WARP) map().first_runs[thread] = -1;
        const BlockSum<u32> sum(length | u32(length > 0) << RUN_SHIFT);
        __syncthreads();
        const u32 before = sum.before(), index = before >> RUN_SHIFT;
        const i32 start = position + (before & ITEMS_MASK), end = start + length;
        if (thread == THREADS - 1)
            map().end = end, map().rows = !first_tile && end >= count ? ROWS : 0;
        if (length && end > 0 && start < count) {
            const u32 tiles_before = wraps() ? tile % (source.width * WORD_TILES) : thread;
            map().shifts[1 + index] = BIAS + tiles_before * args.lists.tile_items + offset - start;
            const u32 head = max(start, 0), last = min(end, count);
            const u32 warp = head / STRETCH, item = head % STRETCH;
            if (item) atomicOr(&map().marks[warp * KEY_TILE_ITEMS + item / WARP], 1 << item % WARP);
#pragma unroll 1
            for (u32 next = warp + (item > 0); next * STRETCH < last; next++)
                map().first_runs[next] = index;
        }
        __syncthreads();
    }

    class Shifts {
        const u32* const marks;
        const u32 later_lanes = ~thread_id() % WARP;
        u32 at; // the byte of shared memory that has the last row's last shift

    public:
        DEVICE explicit Shifts(const Gather& gather)
            : marks(gather.map().marks + own_warp() * KEY_TILE_ITEMS),
              at(gather.args.map_at + offsetof(RunMap, shifts[1]) +
                 4 * gather.map().first_runs[own_warp()]) {}

        DEVICE u32 operator()(u32 row) {
            const u32 own = at + 4 * __popc(marks[row] << later_lanes);
            at = fresh(at + 4 * __popc(marks[row]));
            return *shared_at<u32>(own);
        }
    };

    // Calls `f(start, rows, first, end)` for each part: the items from `first` up to `end`, whose
    // shifts count from position `start`. A map that is `kept` and has them all is used again.
    template <u32 ROWS, class F> DEVICE void for_each_part(i32 count, bool kept, F f) const {
        const u32 kept_rows = kept ? map().rows : 0;
#pragma unroll 1
        for (i32 tile = 0, position = -source.skip; position < count; tile += THREADS) {
            if (!kept_rows) __syncthreads(), map_runs<ROWS>(tile, position, count);
            const i32 end = min(map().end, count);
            f(i64(wraps() ? 0 : tile) * args.lists.tile_items - BIAS, kept_rows ? kept_rows : ROWS,
              u32(max(position, 0)), u32(max(end, 0)));
            position = end;
        }
    }

    // Without the pauses, the compiler works out every shift before it loads, and spills.
    DEVICE auto paced_shifts() const {
        return [shifts = Shifts(*this)](u32 row) mutable {
            if (row % 8 == 0) __syncwarp();
            return shifts(row);
        };
    }

public:
    DEVICE Gather(const PartitionArgs& args, const Source& source, bool map_is_kept)
        : args(args), source(source), map_is_kept(map_is_kept) {}

    template <class B, u32 ITEMS>
    DEVICE void read_keys(const Items& items, const Route& route, u32 count,
                          B (&keys)[ITEMS]) const {
        if (!source.width) return Adjacent().read_keys(items, route, count, keys);
        map_runs<ITEMS>(0, -source.skip, count);
        if (map().rows)
            return with_keys<B>(items, route.from, [&](const auto* all) {
                load_share(all + route.start - BIAS, count, paced_shifts(), keys);
            });
        const WarpShare<ITEMS> share(count);
        B* const staged = shared_at<B>(0) + share.first;
        for_each_part<ITEMS>(count, false, [&](i64 start, u32, u32 first, u32 end) {
            Shifts shifts(*this);
            with_keys<B>(items, route.from, [&](const auto* all) {
                const auto* const own = all + route.start + start + share.first;
#pragma unroll 1
                for (u32 row = 0; row < ITEMS; row += 4)
                    copy_to_shared<4, WARP>(
                        staged + row * WARP,
                        [&](u32 i) {
                            return row + i < ITEMS && share.position(row + i) >= first &&
                                   share.position(row + i) < end;
                        },
                        [&](u32 i) { return own + (shifts(row + i) + (row + i) * WARP); });
            });
        });
        wait_for_copies();
        unrolled<ITEMS>([&](u32 i) { keys[i] = staged[i * WARP]; });
        __syncthreads();
    }

    // Returns whether it could, with the keys' map.
    template <u32 ITEMS>
    DEVICE bool read_words(const u32* from, u32 count, u32 (&words)[ITEMS]) const {
        if (!source.width) return Adjacent().read_words(from, count, words);
        if (!map().rows) return false;
        request_share(from - BIAS, BIAS, count, paced_shifts(), words);
        return true;
    }

    template <class W> DEVICE void stage(W* staged, const Column<W>& column, u32 count) const {
        if (!source.width) return Adjacent().stage(staged, column, count);
        for_each_part<LEAF_ITEMS>(count, map_is_kept, [&](i64 start, u32 rows, u32 first, u32 end) {
            copy_share(staged, column.from + start * column.stride, column.stride, rows, first, end,
                       Shifts(*this));
        });
    }
};
