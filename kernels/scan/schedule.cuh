// Gives each block its tile, and keeps L2 filled ahead of the blocks.
#pragma once
#include "scan/look_back.cuh"
#include "scan/marks.cuh"

// What a kernel reads in full, and may therefore fetch ahead.
enum class Reads { ITEMS, MARKS, SEGMENTS };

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

    DEVICE Turn take_turn(u32 slot_words) const {
        // No tile fetches the first ones ahead, so they are fetched while the tickets are drawn.
        if (tiles > 1 && blockIdx.x < pass.layout.ahead && !merges()) fetch(blockIdx.x);
        return ::take_turn(pass.scratch, tiles, slot_words);
    }

    DEVICE Tile tile(const Turn& turn) const {
        const u32 index = index_of(turn.order);
        return merges() ? merge().find_tile(index) : even_tile(pass, len, index);
    }

    DEVICE void fetch_ahead(const Turn& turn) const {
        const u32 order = turn.order + pass.layout.ahead;
        if (pass.layout.ahead && order < tiles && (!merges() || pass.marks.splits)) fetch(order);
    }

private:
    const Pass& pass;

    DEVICE bool merges() const {
        return READS == Reads::SEGMENTS && pass.marks.source == MARKS_OFFSETS;
    }

    DEVICE Merge merge() const { return {pass.marks, len, frame_size(pass)}; }

    DEVICE u32 index_of(u32 order) const { return pass.backward ? tiles - 1 - order : order; }

    DEVICE void fetch(u32 order) const {
        if (!TUNED || threadIdx.x != WARP) return;
        const Marks& marks = pass.marks;
        const u32 index = index_of(order);
        const Tile tile = merges() ? merge().listed_tile(index) : even_tile(pass, len, index);
        if (merges()) {
            const u32 width = marks.bits / 8;
            prefetch_to_l2(marks.data + tile.first_offset * width, tile.offsets * width);
        } else if (READS != Reads::ITEMS && has_staged_marks(marks)) {
            const Bytes bytes = mark_bytes(marks, tile.origin, tile.end);
            prefetch_to_l2(bytes.start, bytes.count);
        }
        if (READS != Reads::MARKS) {
            const Bytes bytes = item_bytes(pass, tile);
            prefetch_to_l2(bytes.start, bytes.count);
        }
    }
};
