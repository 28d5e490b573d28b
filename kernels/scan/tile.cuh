// A tile: the items that one block works on, and the frame in shared memory that holds them.
#pragma once
#include "scan/transfer.cuh"

struct Tile {
    // The index of the item at position 0 of the frame. With offsets it may be just below zero.
    u64 origin;
    // The positions that hold items. The rest of the frame is padding.
    u32 begin, end;
    // The offsets that fall to this tile, if there are any.
    u64 first_offset;
    u32 offsets;
};

DEVICE u32 frame_size(const Pass& pass) { return pass.layout.per_thread * blockDim.x; }

// Tile `index` of `len` items that are cut evenly.
DEVICE Tile even_tile(const Pass& pass, u64 len, u32 index) {
    const u64 origin = u64(index) * frame_size(pass);
    return {origin, 0, u32(min(len - origin, u64(frame_size(pass)))), 0, 0};
}

// A range of global memory.
struct Bytes {
    const u8* start;
    u32 count;
};

// Starts to bring a range into L2, with a request for each `step` bytes. The whole block calls
// this.
DEVICE void fetch_by_threads(const Bytes& bytes, u32 step) {
#pragma unroll 1
    for (u32 at = threadIdx.x * step; at < bytes.count; at += blockDim.x * step)
        prefetch_line(bytes.start + at);
}

DEVICE Bytes item_bytes(const Pass& pass, const Tile& tile) {
    return {pass.input + (tile.origin + tile.begin) * pass.item_bytes,
            (tile.end - tile.begin) * u32(pass.item_bytes)};
}

// `to` is the place of position 0.
DEVICE void request_items(Loader& loader, const Pass& pass, const Tile& tile, void* to) {
    const Bytes bytes = item_bytes(pass, tile);
    loader.request(static_cast<u8*>(to) + tile.begin * u32(pass.item_bytes), bytes.start,
                   bytes.count);
}

// Fills the padding with an item that changes no result, so that no later loop checks bounds.
template <class T> DEVICE void pad_frame(const Pass& pass, const Tile& tile, const T& neutral) {
    T* frame = shared_at<T>(0);
    if (threadIdx.x < tile.begin) frame[threadIdx.x] = neutral;

    const u32 packed = div_ceil(tile.end, Pack<T>::ITEMS) * Pack<T>::ITEMS;
    if (tile.end + threadIdx.x < packed) frame[tile.end + threadIdx.x] = neutral;
    const Pack<T> pack = Pack<T>::all(neutral);
    const u32 step = blockDim.x * Pack<T>::ITEMS;
#pragma unroll 1
    for (u32 at = packed + threadIdx.x * Pack<T>::ITEMS; at < frame_size(pass); at += step) {
        pack.store(frame + at);
    }
}

// The positions that one thread owns. An odd number of vectors each keeps the threads of a warp
// on different banks.
struct Stretch {
    u32 first, count;
    bool backward;

    // Going backward, thread 0 has the end of the frame.
    static DEVICE Stretch of_thread(const Pass& pass, bool backward = false) {
        const u32 place = backward ? blockDim.x - 1 - threadIdx.x : threadIdx.x;
        return {place * pass.layout.per_thread, pass.layout.per_thread, backward};
    }

    // Calls `visit(position, pack)` in the order of the scan, which is also that within each pack.
    template <class T, class Visit> DEVICE void for_each_pack(Visit visit) const {
        constexpr u32 ITEMS = Pack<T>::ITEMS;
        const u32 step = backward ? 0 - ITEMS : ITEMS;
        u32 at = backward ? first + count - ITEMS : first;
        const auto* place = reinterpret_cast<const typename Pack<T>::Bits*>(shared_at<T>(0) + at);
        auto next = *place;
#pragma unroll 1
        for (u32 left = count / ITEMS; left > 0; left--, at += step) {
            const Pack<T> pack = Pack<T>::of(next, backward);
            place += backward ? -1 : 1;
            if (left > 1) next = *place;
            visit(at, pack);
        }
    }
};
