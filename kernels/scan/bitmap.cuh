// The marks of a tile in shared memory, with a bit for each position of the frame.
#pragma once
#include "scan/tile.cuh"

struct Bitmap {
    u32* words;
    u32 size;

    DEVICE explicit Bitmap(const Pass& pass)
        : words(shared_at<u32>(pass.layout.bitmap_at)), size(frame_size(pass) / 32 + 2) {}

    // The marks of `count` positions, or of 32 if that is less.
    DEVICE u32 read(u32 at, u32 count) const {
        return __funnelshift_r(words[at / 32], words[at / 32 + 1], at) & low_bits(count);
    }

    static constexpr u32 NONE = ~0u;

    // The position of the stretch's first mark, or NONE.
    DEVICE u32 first_mark(const Stretch& stretch) const {
#pragma unroll 1
        for (u32 done = 0; done < stretch.count; done += 32) {
            const u32 marks = read(stretch.first + done, stretch.count - done);
            if (marks) return stretch.first + done + __ffs(marks) - 1;
        }
        return NONE;
    }

    // The position of the frame's last mark, or NONE. One whole warp calls this.
    DEVICE u32 last_mark() const {
#pragma unroll 1
        for (i32 top = size - 1; top >= 0; top -= WARP) {
            const i32 word = top - lane_id();
            const u32 marks = word >= 0 ? words[word] : 0, lanes = __ballot_sync(ALL_LANES, marks);
            if (lanes) return shuffle(32 * word + 31 - __clz(marks), __ffs(lanes) - 1);
        }
        return NONE;
    }

    // Takes the first `count` marks from `word_at(index)`, and clears the others.
    template <class Word> DEVICE void fill_words(u32 count, Word word_at) const {
#pragma unroll 1
        for (u32 word = threadIdx.x; word < size; word += blockDim.x) {
            words[word] = 32 * word < count ? word_at(word) & low_bits(count - 32 * word) : 0;
        }
    }

    // Takes the first `count` marks from `items`, and clears the others. `test_from(position)`
    // gives a test of `(item, position)` for consecutive items, up to 31 of them past `count`.
    template <class T, class TestFrom>
    DEVICE void fill_from(const T* items, u32 count, TestFrom test_from) const {
        // A lane takes one pack less than a word's worth, which is an odd number and so spares the
        // banks. A team of lanes then makes one word less than it has lanes.
        constexpr u32 ITEMS = Pack<T>::ITEMS, BITS = 32 - ITEMS, TEAM = 32 / ITEMS;
        const u32 member = lane_id() % TEAM, shift = member * ITEMS;
#pragma unroll 1
        for (u32 first = warp_id() * BITS; first < size; first += blockDim.x / WARP * BITS) {
            const u32 start = 32 * first + lane_id() * BITS;
            u32 marks = 0;
            if (start < count) {
                auto test = test_from(start);
#pragma unroll(ITEMS > 1 ? TEAM : 4)
                for (u32 bit = 0; bit < BITS; bit += ITEMS) {
                    const T* pack = items + start + bit;
                    if constexpr (ITEMS == 1) {
                        // These may be in global memory, which ends with the items.
                        if (start + bit < count && test(*pack, start + bit)) marks |= 1u << bit;
                    } else {
                        const Pack<T> loaded = Pack<T>::load(pack);
#pragma unroll
                        for (u32 i = 0; i < ITEMS; i++) {
                            if (test(loaded.items[i], start + bit + i)) marks |= 1u << (bit + i);
                        }
                    }
                }
                marks &= low_bits(count - start);
            }
            const u32 next = shuffle(marks, lane_id() + 1),
                      word = first + lane_id() - lane_id() / TEAM;
            if (member < TEAM - 1 && word < size)
                words[word] = marks >> shift | next << (BITS - shift);
        }
    }
};

// Which items of a thread's packs start a segment, in the order of the scan. Going backward, that
// is the item before a mark.
template <class T> class Cuts {
public:
    DEVICE Cuts(const Pass& pass, bool backward) : bitmap(pass), backward(backward) {}

    // For the pack at position `at`, which follows that of the last call.
    DEVICE u32 next(u32 at) {
        constexpr u32 ITEMS = Pack<T>::ITEMS;
        if (packs++ % (32 / ITEMS) == 0) {
            const u32 end = at + ITEMS + 1, missing = 32 - min(end, 32u);
            window = bitmap.read(backward ? end + missing - 32 : at, 32);
            if (backward) window = __brev(window << missing);
        }
        const u32 cuts = window & low_bits(ITEMS);
        window >>= ITEMS;
        return cuts;
    }

private:
    Bitmap bitmap;
    bool backward;
    u32 packs = 0, window = 0;
};
