// The lists through which one step of a sort hands work to the next.
#pragma once
#include "abi/sort.cuh"
#include "common.cuh"

// Items that one block sorts into OUTPUT.
struct Leaf {
    u64 start;
    u32 count;
    u32 place;

    DEVICE u64 packed() const { return start << 18 | count << 2 | place; }
    DEVICE static Leaf unpack(u64 packed) {
        return {packed >> 18, u32(packed) >> 2 & 0xffff, u32(packed) & 3};
    }
};

// The host makes every list long enough for any keys. Only offsets that overlap can overfill one,
// and those are reported and stop the sort before any list is read.

DEVICE void list_leaf(const Lists& lists, u32 list, Leaf leaf) {
    const u32 slot = atomicAdd(&lists.progress->leaves[list], 1);
    if (slot < lists.most_leaves[list]) lists.leaves[list][slot] = leaf.packed();
}

DEVICE void list_bucket(const Lists& lists, u32 level, const Bucket& bucket) {
    const u32 slot = atomicAdd(&lists.progress->levels[level].survey.items, 1);
    if (slot < lists.most_buckets) lists.buckets[slot] = bucket;
}

DEVICE Bucket input_bucket(const Items& items, u64 start, u64 count) {
    return {.start = start,
            .target = start,
            .count = count,
            .low = 0,
            .high = items.order.mask,
            .place = INPUT,
            .only_moves = false};
}

// Segment `index`, cut to the first `len` items if it is a row. It may be reversed or out of range.
struct Span {
    u64 start;
    u64 end;

    DEVICE Span(const Spans& spans, u64 index, u64 len) {
        if (index >= spans.segments) {
            start = end = 0;
        } else if (!spans.offsets) {
            start = min(index * spans.row_pitch, len);
            end = min(start + spans.row_length, len);
        } else if (spans.offset_bytes == 4) {
            const u32* const offsets = static_cast<const u32*>(spans.offsets) + index;
            start = offsets[0], end = offsets[1];
        } else {
            const u64* const offsets = static_cast<const u64*>(spans.offsets) + index;
            start = offsets[0], end = offsets[1];
        }
    }

    DEVICE bool fits(u64 len) const { return start <= end && end <= len; }
};
