// Turns flags, keys, rows or offsets into the bitmap, which is all that later steps read.
#pragma once
#include "scan/bitmap.cuh"
#include "scan/offsets.cuh"

// Where the flag or key of position 0 is kept. The key before it has a place too.
DEVICE u8* staged_marks(const Pass& pass) { return shared_at<u8>(pass.layout.staged_at); }

DEVICE bool has_staged_marks(const Marks& marks) {
    return marks.source == MARKS_FLAGS || marks.source == MARKS_KEYS;
}

// The flags or keys of `count` items from index `first`.
DEVICE Bytes mark_bytes(const Marks& marks, u64 first, u32 count) {
    return {marks.data + first / 8 * marks.bits,
            count ? div_ceil(marks.first_bit + count * marks.bits, 8u) : 0};
}

// Starts to load the flags or keys of the first `count` positions, if there are any.
DEVICE void request_marks(Loader& loader, const Pass& pass, const Tile& tile, u32 count) {
    const Marks& marks = pass.marks;
    if (!has_staged_marks(marks)) return;
    const Bytes bytes = mark_bytes(marks, tile.origin, count);
    const u32 before = marks.source == MARKS_KEYS && tile.origin > 0 ? marks.bits / 8 : 0;
    loader.request(staged_marks(pass) - before, bytes.start - before, bytes.count + before);
}

// Marks each of 32 bytes that differs from the one before it, or else from zero.
DEVICE u32 differing_bytes(const u8* bytes, bool from_previous) {
    const u32* words = reinterpret_cast<const u32*>(bytes);
    const u32 kept = from_previous ? ~0u : 0;
    u32 previous = from_previous ? words[-1] : 0, marks = 0;
#pragma unroll
    for (u32 half = 0; half < 2; half++) {
#pragma unroll
        for (const u32 word : Pack<u32>::load(words + 4 * half).items) {
            const u32 change = word ^ (__funnelshift_l(previous, word, 8) & kept);
            const u32 tops = (((change & 0x7f7f7f7f) + 0x7f7f7f7f) | change) & 0x80808080;
            // The product gathers the top bits of the four bytes at the top of the word.
            marks = marks >> 4 | (tops * 0x00204081 & 0xf0000000);
            previous = word;
        }
    }
    return marks;
}

// Fills the bitmap from the first `count` staged flags or keys. A barrier must follow.
DEVICE void mark_staged(const Pass& pass, u32 count) {
    const Bitmap bitmap(pass);
    const bool keys = pass.marks.source == MARKS_KEYS;
    const u8* staged = staged_marks(pass);
    const auto compare = [&]<class T>(const T* items) {
        bitmap.fill_from(items, count, [&](i32 start) {
            return [previous = items[start - 1]](T key, u32) mutable {
                const bool differs = key != previous;
                previous = key;
                return differs;
            };
        });
    };
    const u32* words = reinterpret_cast<const u32*>(staged);
    switch (pass.marks.bits) {
    case 1:
        return bitmap.fill_words(count, [&](u32 word) {
            return __funnelshift_r(words[word], words[word + 1], pass.marks.first_bit);
        });
    case 8:
        return bitmap.fill_words(
            count, [&](u32 word) { return differing_bytes(staged + 32 * word, keys); });
    case 16: return compare(reinterpret_cast<const u16*>(staged));
    case 32:
        return keys ? compare(words) : bitmap.fill_from(words, count, [](u32) {
            return [](u32 flag, u32) { return flag != 0; };
        });
    default: return compare(reinterpret_cast<const u64*>(staged));
    }
}

// As `mark_staged`, but the first item of all starts a segment whatever its flag or key.
DEVICE void mark_staged_starts(const Pass& pass, const Tile& tile, u32 count) {
    mark_staged(pass, count);
    // Either way of filling has thread 0 write the first word.
    if (threadIdx.x == 0 && tile.origin == 0 && count > 0) Bitmap(pass).words[0] |= 1;
}

// Marks the rows that start among 32 items from index `first`.
DEVICE u32 row_starts(const Marks& marks, u64 first) {
    const u64 column = first % marks.row_pitch, gap = column ? marks.row_pitch - column : 0;
    return gap < 32 ? marks.comb << gap : 0;
}

DEVICE bool has_padded_rows(const Marks& marks) {
    return marks.source == MARKS_ROWS && marks.row_length < marks.row_pitch;
}

// Calls `visit(position, in_row)` for `first, first + step, ..` below `end`.
template <class Visit>
DEVICE void walk_rows(const Marks& marks, u64 origin, u32 first, u32 end, u32 step, Visit visit) {
    const u64 pitch = marks.row_pitch, advance = step < pitch ? step : step % u32(pitch);
    u64 column = (origin + first) % pitch;
#pragma unroll 1
    for (u32 at = first; at < end; at += step) {
        visit(at, column < marks.row_length);
        column += advance;
        if (column >= pitch) column -= pitch;
    }
}

// Marks the tile's offsets. A barrier must follow.
DEVICE void mark_offsets(const Pass& pass, const Tile& tile) {
    const Bitmap bitmap(pass);
    bitmap.fill_words(0, [](u32) { return 0u; });
    __syncthreads();
    for_each_offset(pass.marks, tile, [&](u32 i, u32 at, bool repeats) {
        if (i == 0 || !repeats) atomicOr(&bitmap.words[at / 32], 1u << at % 32);
    });
}

// Waits for the loads, and marks the segments that start at the first `count` positions. Padding
// between rows becomes `neutral`. Ends with a barrier.
template <class T>
DEVICE void mark_segments(Loader& loader, const Pass& pass, const Tile& tile, u32 count,
                          const T& neutral) {
    const Marks& marks = pass.marks;
    const Bitmap bitmap(pass);
    if (marks.source == MARKS_OFFSETS) {
        mark_offsets(pass, tile);
        return loader.wait();
    }
    loader.wait();
    if (marks.source == MARKS_ROWS) {
        bitmap.fill_words(count,
                          [&](u32 word) { return row_starts(marks, tile.origin + 32 * word); });
    } else {
        mark_staged_starts(pass, tile, count);
    }
    if (has_padded_rows(marks)) {
        walk_rows(marks, tile.origin, threadIdx.x, tile.end, blockDim.x, [&](u32 at, bool in_row) {
            if (!in_row) shared_at<T>(0)[at] = neutral;
        });
    }
    __syncthreads();
}
