// Segments given by offsets.
//
// Items and offsets are merged into one sequence, each offset just before the item that it names,
// and tiles cut that sequence evenly. So a tile's work is the same for any shape of segments.
// Nothing here trusts the offsets: junk gives tiles that lie within the buffers, and a fault.
#pragma once
#include "scan/tile.cuh"

DEVICE u64 offset_at(const Marks& marks, u64 index) {
    return marks.bits == 64 ? __ldg(reinterpret_cast<const u64*>(marks.data) + index)
                            : __ldg(reinterpret_cast<const u32*>(marks.data) + index);
}

// The first index of `low..high` that is not `before`, or else `high`. A whole warp searches, with
// 32 probes a step.
template <class Before> DEVICE u64 partition_point(u64 low, u64 high, Before before) {
    while (low < high) {
        const u64 step = div_ceil(high - low, u64(WARP));
        const u64 probe = low + (lane_id() + 1) * step - 1;
        low += __popc(__ballot_sync(ALL_LANES, probe < high && before(probe))) * step;
        high = min(high, low + step - 1);
    }
    return low;
}

// The merged sequence, cut into tiles for frames of a given size.
struct Merge {
    const Marks& marks;
    u64 len;
    u32 frame;

    // Leaves room to align the frame, with at least one position of padding before the items.
    DEVICE u32 tile_size() const { return frame - FRAME_ALIGNMENT; }

    DEVICE u32 tiles() const { return u32(div_ceil(len + marks.offset_count, u64(tile_size()))); }

    DEVICE u64 start_of(u32 tile) const {
        return min(u64(tile) * tile_size(), len + marks.offset_count);
    }

    // How many offsets come before `tile`. A whole warp calls this.
    DEVICE u64 split(u32 tile) const {
        const u64 start = start_of(tile);
        return partition_point(start - min(start, len), min(start, marks.offset_count),
                               [&](u64 i) { return offset_at(marks, i) < start - i; });
    }

    // Tile `index`, given its split and the next.
    DEVICE Tile tile(u32 index, u64 split, u64 next_split) const {
        const u64 start = start_of(index), size = start_of(index + 1) - start;
        const u64 first_item = start - split, offsets = next_split - split;
        if (offsets > size) {
            if (lane_id() == 0) report_fault(marks.fault, FAULT_BAD_OFFSETS);
            return {};
        }
        const u32 begin = u32(first_item - 1) % FRAME_ALIGNMENT + 1;
        return {first_item - begin, begin, begin + u32(size - offsets), split, u32(offsets)};
    }

    DEVICE Tile listed_tile(u32 index) const {
        return tile(index, marks.splits[index], marks.splits[index + 1]);
    }

    // The whole block calls this.
    DEVICE Tile find_tile(u32 index) const {
        if (marks.splits) return listed_tile(index);
        __shared__ u64 splits[2];
        if (warp_id() < 2) {
            const u64 found = split(index + warp_id());
            if (lane_id() == 0) splits[warp_id()] = found;
        }
        __syncthreads();
        return tile(index, splits[0], splits[1]);
    }
};

// Calls `visit(i, position, repeats)` for the tile's `i`th offset, on some thread of the block.
// Warp 0 gets the first, and each warp gets offsets that end an aligned run of 32 segments.
// `repeats` says that it equals the one before. Bad offsets are reported and left out.
template <class Offset, class Visit>
DEVICE void for_each_offset_of(const Marks& marks, const Tile& tile, Visit visit) {
    struct Pair {
        Offset previous, offset;
    };
    const Offset* offsets = reinterpret_cast<const Offset*>(marks.data) + tile.first_offset;
    const i32 earliest = tile.first_offset ? -1 : 0;
    const u64 first_item = tile.origin + tile.begin;
    bool bad = false;
    in_batches<32 / sizeof(Offset)>(
        threadIdx.x - u32(tile.first_offset - 1) % WARP, tile.offsets, blockDim.x,
        [&](i32 i) { return Pair{__ldg(offsets + max(i - 1, earliest)), __ldg(offsets + i)}; },
        [&](u32 i, const Pair& pair) {
            const u64 past_begin = pair.offset - first_item;
            if (pair.previous <= pair.offset && past_begin <= tile.end - tile.begin) {
                visit(i, tile.begin + u32(past_begin), pair.previous == pair.offset);
            } else {
                bad = true;
            }
        });
    if (bad) report_fault(marks.fault, FAULT_BAD_OFFSETS);
}

template <class Visit>
DEVICE void for_each_offset(const Marks& marks, const Tile& tile, Visit visit) {
    marks.bits == 64 ? for_each_offset_of<u64>(marks, tile, visit)
                     : for_each_offset_of<u32>(marks, tile, visit);
}

// The part of a tile that lies between the first offset and the last.
DEVICE Tile within_offsets(const Marks& marks, Tile tile) {
    const auto position = [&](u64 index) {
        const u64 first = tile.origin + tile.begin, end = tile.origin + tile.end;
        return u32(min(max(offset_at(marks, index), first), end) - tile.origin);
    };
    if (tile.first_offset == 0) tile.begin = position(0);
    if (tile.first_offset + tile.offsets == marks.offset_count) {
        tile.end = position(marks.offset_count - 1);
    }
    return tile;
}
