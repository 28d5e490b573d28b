// Turns flags, keys, rows or offsets into one form: a bitmap with a bit for each position of the
// frame. All that follows reads only the bitmap.
#pragma once
#include "scan/offsets.cuh"

struct Bitmap {
    u32* words;

    DEVICE explicit Bitmap(const Pass& pass) : words(shared_at<u32>(pass.layout.bitmap_at)) {}

    // The marks of `count` positions, or of 32 if that is less.
    DEVICE u32 read(u32 at, u32 count) const {
        return __funnelshift_r(words[at / 32], words[at / 32 + 1], at) & low_bits(count);
    }

    // Takes the first `count` marks from `word_at(index)`, and clears the others.
    template <class Word> DEVICE void fill(const Pass& pass, u32 count, Word word_at) const {
#pragma unroll 1
        for (u32 word = threadIdx.x; word < frame_size(pass) / 32 + 2; word += blockDim.x) {
            words[word] = 32 * word < count ? word_at(word) & low_bits(count - 32 * word) : 0;
        }
    }
};

// The word of marks for 32 items in shared memory, from `test(items)`, which gives a pack's marks.
// Lanes start at different packs, so that they read different banks.
template <class T, class Test> DEVICE u32 test_packs(const T* items, Test test) {
    constexpr u32 ITEMS = Pack<T>::ITEMS, PACKS = 32 / ITEMS;
    const u32 turn = PACKS < 8 ? lane_id() * PACKS / 8 : lane_id();
    u32 word = 0;
#pragma unroll 2
    for (u32 pack = 0; pack < PACKS; pack++) {
        const u32 at = (pack + turn) % PACKS * ITEMS;
        word |= test(items + at) << at;
    }
    return word;
}

// Marks each of 32 keys that differs from the one before it, or each flag that differs from zero.
template <class T> DEVICE u32 differences(const T* items, bool keys) {
    return test_packs(items, [&](const T* at) {
        u32 marks = 0;
        if constexpr (sizeof(T) == 1) {
            const u32 kept = keys ? ~0u : 0;
            u32 previous = keys ? at[-1] << 24 : 0, shift = 0;
#pragma unroll
            for (const u32 word : Pack<u32>::load(reinterpret_cast<const u32*>(at)).items) {
                const u32 change = word ^ (__funnelshift_l(previous, word, 8) & kept);
                const u32 tops = (((change & 0x7f7f7f7f) + 0x7f7f7f7f) | change) & 0x80808080;
                // The product gathers the four top bits of the bytes at the top of the word.
                marks |= tops * 0x00204081 >> 28 << shift;
                previous = word, shift += 4;
            }
        } else {
            T previous = keys ? at[-1] : 0;
            u32 bit = 1;
#pragma unroll
            for (const T item : Pack<T>::load(at).items) {
                if (item != previous) marks |= bit;
                previous = keys ? item : 0, bit *= 2;
            }
        }
        return marks;
    });
}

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

// Starts on the marks of the first `count` positions. A `Loader::wait` must follow.
template <u32 BATCH = 4>
DEVICE void request_marks(const Loader& loader, const Pass& pass, const Tile& tile, u32 count) {
    const Marks& marks = pass.marks;
    if (!has_staged_marks(marks)) return;
    const Bytes bytes = mark_bytes(marks, tile.origin, count);
    const u32 before = marks.source == MARKS_KEYS && tile.origin > 0 ? marks.bits / 8 : 0;
    loader.request<BATCH>(staged_marks(pass) - before, bytes.start - before, bytes.count + before);
}

// Word `index` of the marks that flags or keys give.
DEVICE u32 staged_word(const Pass& pass, u32 index) {
    const bool keys = pass.marks.source == MARKS_KEYS;
    const u8* staged = staged_marks(pass);
    const u32* words = reinterpret_cast<const u32*>(staged);
    switch (pass.marks.bits) {
    case 1: return __funnelshift_r(words[index], words[index + 1], pass.marks.first_bit);
    case 8: return differences(staged + 32 * index, keys);
    case 16: return differences(reinterpret_cast<const u16*>(staged) + 32 * index, keys);
    case 32: return differences(words + 32 * index, keys);
    default: return differences(reinterpret_cast<const u64*>(staged) + 32 * index, keys);
    }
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

// Waits for the loads, and marks the segments that start at the first `count` positions. Padding
// between rows becomes `neutral`. Ends with a barrier.
template <class T>
DEVICE Bitmap mark_segments(Loader& loader, const Pass& pass, const Tile& tile, u32 count,
                            const T& neutral) {
    const Marks& marks = pass.marks;
    const Bitmap bitmap(pass);
    if (marks.source == MARKS_OFFSETS) {
        bitmap.fill(pass, 0, [](u32) { return 0u; });
        __syncthreads();
        for_each_offset(marks, tile, [&](u32 i, u32 at, bool repeats) {
            if (i == 0 || !repeats) atomicOr(&bitmap.words[at / 32], 1u << at % 32);
        });
        loader.wait();
        return bitmap;
    }
    loader.wait();
    bitmap.fill(pass, count, [&](u32 word) {
        const u64 first = tile.origin + 32 * word;
        if (marks.source == MARKS_ROWS) return row_starts(marks, first);
        return staged_word(pass, word) | (first == 0);
    });
    if (has_padded_rows(marks)) {
        walk_rows(marks, tile.origin, threadIdx.x, tile.end, blockDim.x, [&](u32 at, bool in_row) {
            if (!in_row) shared_at<T>(0)[at] = neutral;
        });
    }
    __syncthreads();
    return bitmap;
}
