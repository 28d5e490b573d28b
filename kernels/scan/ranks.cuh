// Numbers the marks of a tile, and lists their positions. With the list, consecutive threads can
// write consecutive outputs however the marks are spread.
#pragma once
#include "scan/look_back.cuh"
#include "scan/marks.cuh"
#include "scan/operators.cuh"

// The carry that counts marks across tiles.
using Tally = Carry<u64, false>;

class Ranks {
public:
    // The number of marks in the tile.
    u32 total;

    // Has one barrier.
    DEVICE explicit Ranks(const Pass& pass)
        : bitmap(pass), stretch(Stretch::of_thread(pass)),
          list(shared_at<u16>(pass.layout.list_at)) {
        Carry<u32, false> mine{0};
#pragma unroll 1
        for (u32 done = 0; done < stretch.count; done += 32) {
            mine.value += __popc(bitmap.read(stretch.first + done, stretch.count - done));
        }
        const auto block = block_scan(Sum<u32>(), {0}, mine);
        through = block.before.value + mine.value;
        total = block.total.value;
    }

    // Gives the marked positions the ranks below `total`. A barrier must follow.
    DEVICE void list_marked() const { write_list(0, through); }

    // Gives the other positions the ranks from `total` up, likewise.
    DEVICE void list_unmarked() const {
        write_list(~0u, total + stretch.first + stretch.count - through);
    }

    DEVICE u32 position(u32 rank) const { return list[slot(rank)]; }

    // The number of marks in earlier tiles. One whole warp calls this.
    DEVICE u64 look_back(const Chain<Tally>& chain) const {
        return chain.look_back(Sum<u64>(), {0}, {0}, {total}).value;
    }

private:
    Bitmap bitmap;
    Stretch stretch;
    u16* list;
    // The number of marks up to the end of this thread's stretch.
    u32 through;

    // Without the gaps, threads whose every position is marked would all write to two banks.
    static DEVICE u32 slot(u32 rank) { return rank + rank / LIST_ROW * 2; }

    // Works downwards, because the highest set bit is the cheapest to find.
    DEVICE void write_list(u32 invert, u32 rank) const {
#pragma unroll 1
        for (u32 left = stretch.count; left > 0;) {
            const u32 count = min(left, 32u);
            left -= count;
            const u32 first = stretch.first + left;
            for (u32 marks = (bitmap.read(first, 32) ^ invert) & low_bits(count); marks;) {
                const u32 bit = 31 - __clz(marks);
                marks ^= 1u << bit;
                list[slot(--rank)] = u16(first + bit);
            }
        }
    }
};

// Calls `use` with a null pointer to the unsigned integer of `bytes` bytes, or to a vector.
template <u32 MOST_BYTES, class Use> DEVICE void with_width(u32 bytes, Use use) {
    if (bytes == 4) return use(static_cast<u32*>(nullptr));
    if (bytes == 1) return use(static_cast<u8*>(nullptr));
    if (bytes == 2) return use(static_cast<u16*>(nullptr));
    if constexpr (MOST_BYTES == VECTOR_BYTES) {
        if (bytes == VECTOR_BYTES) return use(static_cast<Vector*>(nullptr));
    }
    use(static_cast<u64*>(nullptr));
}

// Writes the key at each marked position to `unique`, from index `first`.
DEVICE void write_marked_keys(const Pass& pass, const Ranks& ranks, u8* unique, u64 first) {
    with_width<8>(pass.marks.bits / 8, [&]<class Key>(Key*) {
        const Key* keys = reinterpret_cast<const Key*>(staged_marks(pass));
#pragma unroll 1
        for (u32 rank = threadIdx.x; rank < ranks.total; rank += blockDim.x) {
            reinterpret_cast<Key*>(unique)[first + rank] = keys[ranks.position(rank)];
        }
    });
}
