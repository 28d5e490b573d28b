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
    u32 total = 0;

    DEVICE explicit Ranks(const Pass& pass)
        : bitmap(pass), stretch(Stretch::of_thread(pass)),
          list(shared_at<u16>(pass.layout.list_at)), backward(pass.backward) {}

    // Comes before all else, and has one barrier.
    DEVICE void count() {
        Carry<u32, false> mine{0};
#pragma unroll 1
        for (u32 done = 0; done < stretch.count; done += 32) {
            mine.value += __popc(bitmap.read(stretch.first + done, stretch.count - done));
        }
        const auto block = block_scan(Sum<u32>(), {0}, mine);
        through = block.before.value + mine.value;
        total = block.total.value;
    }

    // Gives the marked positions the ranks below `total`, in the order of the pass. A barrier must
    // follow.
    DEVICE void list_marked() const { write_list(0, through, 0, total); }

    // Gives the other positions below `end` the ranks from `total` up, likewise.
    DEVICE void list_unmarked(u32 end) const {
        const u32 stop = min(stretch.first + stretch.count, end);
        write_list(~0u, stop - through, total, end - total, stop);
    }

    DEVICE u32 position(i32 rank) const { return list[rank]; }

    // The number of marks in earlier tiles. A barrier, so the list is whole after it.
    DEVICE u64 look_back(const Chain<Tally>& chain) const {
        return chain.look_back(Sum<u64>(), {0}, {0}, {total}).value;
    }

private:
    Bitmap bitmap;
    Stretch stretch;
    u16* list;
    bool backward;
    // The number of marks up to the end of this thread's stretch.
    u32 through = 0;

    // Lists the stretch's marks below `stop`, among `count` that have the ranks from `first_rank`.
    // It works downwards, because the highest set bit is the cheapest to find.
    DEVICE void write_list(u32 invert, u32 through, u32 first_rank, u32 count,
                           u32 stop = ~0u) const {
        u16* entry = list + (first_rank + (backward ? count - through : through - 1));
        const i32 step = backward ? 1 : -1;
#pragma unroll 1
        for (u32 top = min(stretch.first + stretch.count, stop); top > stretch.first;) {
            const u32 width = min(top - stretch.first, 32u);
            top -= width;
            for (u32 marks = (bitmap.read(top, 32) ^ invert) & low_bits(width); marks;
                 entry += step) {
                const u32 bit = 31 - __clz(marks);
                marks ^= 1u << bit;
                *entry = u16(top + bit);
            }
        }
    }
};

// Calls `write(i, read(i))` for each `i` below `count`, to fill an output from its index `first`.
// Each warp's store covers whole sectors, and BATCH of its reads are in flight at once. Warp 0
// gets `i == 0`.
template <u32 BATCH, class Read, class Write>
DEVICE void for_each_output(u64 first, u32 count, Read read, Write write) {
    i32 start = warp_id() * (BATCH * WARP) + lane_id() - u32(first) % WARP;
#pragma unroll 1
    for (; start < i32(count); start += BATCH * blockDim.x) {
        decltype(read(0u)) values[BATCH] = {};
#pragma unroll
        for (i32 k = 0; k < i32(BATCH); k++) {
            if (u32(start + k * i32(WARP)) < count) values[k] = read(start + k * i32(WARP));
        }
#pragma unroll
        for (i32 k = 0; k < i32(BATCH); k++) {
            if (u32(start + k * i32(WARP)) < count) write(start + k * i32(WARP), values[k]);
        }
    }
}

// Copies the items of `count` ranks from `items`, which is the place of position 0.
template <u32 BATCH, class T>
DEVICE void gather(const Ranks& ranks, i32 first_rank, u32 count, const T* items, T* output) {
    for_each_output<BATCH>(
        u64(output) / sizeof(T), count,
        [&](i32 i) { return items[ranks.position(first_rank + i)]; },
        [&](i32 i, const T& item) { output[i] = item; });
}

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
        gather<4>(ranks, 0, ranks.total, keys, reinterpret_cast<Key*>(unique) + first);
    });
}
