// Moves ranges of bytes between global and shared memory, at any alignment, and touches no byte
// outside them. Where both sides are aligned alike, the tuned path uses bulk copies.
#pragma once
#include "ptx.cuh"
#include "scan/pack.cuh"

// A copy cut into a body of aligned vectors, and two edges of under 32 bytes.
class Transfer {
public:
    DEVICE Transfer(void* target, const void* source, u32 bytes)
        : to(static_cast<u8*>(target)), from(static_cast<const u8*>(source)), bytes(bytes) {
        skew = u32(u64(from) - u64(to)) % VECTOR_BYTES;
        // A skewed vector is cut from two aligned ones, which must both lie within the source.
        const u32 unaligned = (0 - u32(u64(to))) % VECTOR_BYTES;
        const u32 overhang = (0 - skew) % VECTOR_BYTES;
        head = min(unaligned < skew ? unaligned + VECTOR_BYTES : unaligned, bytes);
        body = (max(bytes - head, overhang) - overhang) / VECTOR_BYTES * VECTOR_BYTES;
    }

    // Every rank below 32 must call this.
    DEVICE void copy_edges(u32 rank) const {
        const u32 late = head + body + rank;
        const u8 first = rank < head ? from[rank] : 0, last = late < bytes ? from[late] : 0;
        if (rank < head) to[rank] = first;
        if (late < bytes) to[late] = last;
    }

    template <u32 BATCH> DEVICE void copy_body(u32 rank, u32 ranks) const {
        struct Pair {
            Vector low, high;
        };
        const Vector* source = reinterpret_cast<const Vector*>(from + head - skew);
        Vector* target = reinterpret_cast<Vector*>(to + head);
        in_batches<BATCH>(
            rank, body / VECTOR_BYTES, ranks,
            [&](u32 i) { return Pair{source[i], skew ? source[i + 1] : Vector{}}; },
            [&](u32 i, const Pair& pair) {
                target[i] = shifted(bit_cast<Words<Pair>>(pair).words);
            });
    }

    u8* to;
    const u8* from;
    u32 bytes, skew, head, body;

private:
    // The vector that starts `skew` bytes into eight words.
    DEVICE Vector shifted(const u32* words) const {
        u32 by_two[6], by_one[5];
#pragma unroll
        for (u32 i = 0; i < 6; i++) by_two[i] = skew & 8 ? words[i + 2] : words[i];
#pragma unroll
        for (u32 i = 0; i < 5; i++) by_one[i] = skew & 4 ? by_two[i + 1] : by_two[i];
        const auto word = [&](u32 i) {
            return __funnelshift_r(by_one[i], by_one[i + 1], 8 * skew);
        };
        return {word(0), word(1), word(2), word(3)};
    }
};

// Brings ranges into shared memory. The whole block makes every call.
class Loader {
public:
    DEVICE Loader() {
#if PARPRIM_TUNED
        if (threadIdx.x == 0) bulk_barrier_init(barrier());
#endif
    }

    template <u32 BATCH = 4> DEVICE void request(void* to, const void* from, u32 bytes) const {
        const Transfer transfer(to, from, bytes);
        if (!TUNED || transfer.skew) transfer.copy_body<BATCH>(threadIdx.x, blockDim.x);
#if PARPRIM_TUNED
        if (threadIdx.x == 0 && !transfer.skew && transfer.body) {
            const u32 head = transfer.head;
            bulk_load_start(transfer.to + head, transfer.from + head, transfer.body, barrier());
        }
#endif
        // The last warp takes the edges, so that thread 0 goes straight on to its next request.
        transfer.copy_edges(blockDim.x - 1 - threadIdx.x);
    }

    // A block barrier, after which all that was requested is there.
    DEVICE void wait() {
        __syncthreads();
#if PARPRIM_TUNED
        if (threadIdx.x == 0) bulk_barrier_arrive(barrier());
        bulk_barrier_wait(barrier(), parity);
#endif
        parity ^= 1;
    }

private:
    u32 parity = 0;

    static DEVICE u64* barrier() {
        __shared__ u64 word;
        return &word;
    }
};

// Writes out a range of shared memory that only this warp has written since the last barrier.
DEVICE void warp_store(void* to, const void* from, u32 bytes) {
    const Transfer transfer(to, from, bytes);
#if PARPRIM_TUNED
    fence_before_bulk_copy();
#endif
    __syncwarp();
    transfer.copy_edges(lane_id());
    if (!TUNED || transfer.skew) transfer.copy_body<1>(lane_id(), WARP);
#if PARPRIM_TUNED
    if (lane_id() == 0 && !transfer.skew && transfer.body) {
        const u32 head = transfer.head;
        bulk_store_and_release(transfer.to + head, transfer.from + head, transfer.body);
    }
#endif
}
