// Gives each block its tile, and keeps L2 filled ahead of the blocks.
#pragma once
#include "scan/look_back.cuh"
#include "scan/marks.cuh"

// What a kernel reads in full, and may therefore fetch ahead. Only SEGMENTS may have offsets.
enum class Reads { ITEMS, MARKS, BOTH, SEGMENTS };

template <Reads READS> class Schedule {
public:
    u64 len;
    u32 tiles;

    DEVICE explicit Schedule(const Pass& pass) : pass(pass) {
        wait_for_earlier_kernels();
        len = resolve(pass.len);
        tiles = gridDim.x;
        if (pass.len.count) {
            tiles = merges() ? merge().tiles() : max(1u, u32(div_ceil(len, u64(frame_size(pass)))));
        }
    }

    // A count on the device may leave blocks with nothing to do. They must end at once.
    DEVICE bool is_spare() const { return blockIdx.x >= tiles; }

    // `slot_words` is the sum of WORDS over the chains that the run uses.
    DEVICE Turn take_turn(u32 slot_words) const {
        // No tile fetches the first ones ahead, so they are fetched while the tickets are drawn.
        // Among offsets, even tiles serve as a guess.
        if ((tiles > 1 || READS == Reads::MARKS) && blockIdx.x < pass.layout.ahead &&
            fetches(WARP)) {
            const u32 index = index_of(blockIdx.x);
            if (u64(index) * frame_size(pass) < len) fetch(even_tile(pass, len, index));
        }
        if (merges() && pass.marks.splits) {
            // The ticket will be near the block's index, so these are the splits that it will need.
            const u32 order = blockIdx.x + (threadIdx.x - WARP / 2) * (SECTOR_BYTES / sizeof(u64));
            if (threadIdx.x < 2 * WARP && order < tiles) touch(pass.marks.splits + index_of(order));
        }
        return ::take_turn(pass.scratch, tiles, chain_slots(tiles), slot_words);
    }

    DEVICE Tile tile(const Turn& turn) const {
        const u32 index = index_of(turn.order);
        return merges() ? merge().find_tile(index) : even_tile(pass, len, index);
    }

    // Comes after the tile's own requests, which would otherwise queue behind it.
    DEVICE void fetch_ahead(const Turn& turn) const {
        const u32 order = turn.order + pass.layout.ahead;
        if (pass.layout.ahead == 0 || order >= tiles) return;
        // Thread 0 would hold up the marking of offsets until its own load was under way.
        if (!fetches(merges() ? WARP : 0)) return;
        if (merges() && !pass.marks.splits) return;
        const u32 index = index_of(order);
        fetch(merges() ? merge().listed_tile(index) : even_tile(pass, len, index));
    }

private:
    const Pass& pass;

    DEVICE bool merges() const {
        return READS == Reads::SEGMENTS && pass.marks.source == MARKS_OFFSETS;
    }

    DEVICE Merge merge() const { return {pass.marks, len, frame_size(pass)}; }

    DEVICE u32 index_of(u32 order) const { return pass.backward ? tiles - 1 - order : order; }

    // One thread can fetch a whole range on the tuned path. On the other, each takes some lines.
    static DEVICE bool fetches(u32 thread) { return !TUNED || threadIdx.x == thread; }

    static DEVICE void fetch(const Bytes& bytes) {
        if constexpr (TUNED) {
            prefetch_to_l2(bytes.start, bytes.count);
        } else {
            fetch_by_threads(bytes, LINE_BYTES);
        }
    }

    DEVICE void fetch(const Tile& tile) const {
        const Marks& marks = pass.marks;
        if (merges()) {
            fetch(Bytes{marks.data + tile.first_offset * (marks.bits / 8),
                        tile.offsets * (marks.bits / 8)});
        } else if (READS != Reads::ITEMS && has_staged_marks(marks)) {
            fetch(mark_bytes(marks, tile.origin, tile.end));
        }
        if (READS != Reads::MARKS || pass.layout.fetches_items == FETCH_ALL) {
            fetch(item_bytes(pass, tile));
        }
    }
};
