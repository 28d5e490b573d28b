// Moves ranges of bytes between global and shared memory, at any alignment, and touches no byte
// outside them. The tuned path uses bulk copies, where it can.
#pragma once
#include "ptx.cuh"
#include "scan/pack.cuh"

// A copy cut into a body of vectors, aligned in the target, and two edges of under 32 bytes.
class Transfer {
public:
    // The body's vectors. Each is `skew` bytes into the source's vector of the same index.
    Vector* target;
    const Vector* source;
    u32 vectors, skew;

    DEVICE Transfer(void* to, const void* from, u32 bytes)
        : to(static_cast<u8*>(to)), from(static_cast<const u8*>(from)), bytes(bytes) {
        skew = u32(u64(from) - u64(to)) % VECTOR_BYTES;
        // A skewed vector is cut from two aligned ones, which must both lie within the source.
        const u32 unaligned = (0 - u32(u64(to))) % VECTOR_BYTES;
        const u32 overhang = (0 - skew) % VECTOR_BYTES;
        head = min(unaligned < skew ? unaligned + VECTOR_BYTES : unaligned, bytes);
        vectors = (max(bytes - head, overhang) - overhang) / VECTOR_BYTES;
        target = reinterpret_cast<Vector*>(this->to + head);
        source = reinterpret_cast<const Vector*>(this->from + head - skew);
    }

    // Every rank below 32 must call this.
    DEVICE void copy_edges(u32 rank) const {
        if (vectors * VECTOR_BYTES == bytes) return;
        const u32 late = head + vectors * VECTOR_BYTES + rank;
        const u8 first = rank < head ? from[rank] : 0, last = late < bytes ? from[late] : 0;
        if (rank < head) to[rank] = first;
        if (late < bytes) to[late] = last;
    }

    // With ordinary loads and stores, of which each rank keeps up to BATCH in flight.
    template <u32 BATCH> DEVICE void copy_body(u32 rank, u32 ranks) const {
        struct Pair {
            Vector low, high;
        };
        // Starting early by this much makes each warp's stores fill whole lines.
        const i32 first = rank - u32(u64(target) / VECTOR_BYTES) % 8;
        if (skew == 0) {
            in_batches<BATCH>(
                first, vectors, ranks, [&](u32 i) { return source[i]; },
                [&](u32 i, Vector vector) { target[i] = vector; });
        } else {
            in_batches<(BATCH + 1) / 2>(
                first, vectors, ranks, [&](u32 i) { return Pair{source[i], source[i + 1]}; },
                [&](u32 i, const Pair& pair) { target[i] = shifted(pair.low, pair.high, skew); });
        }
    }

private:
    u8* to;
    const u8* from;
    u32 bytes, head;
};

#if PARPRIM_TUNED

// Brings ranges into shared memory, at most two for each wait. The whole block makes every call.
class Loader {
public:
    DEVICE Loader() {
        if (threadIdx.x == 0) bulk_barrier_init(&state().barrier);
    }

    DEVICE void request(void* to, const void* from, u32 bytes) {
        const Transfer transfer(to, from, bytes);
        const u32 vectors = transfer.vectors;
        if (threadIdx.x == 0 && vectors) {
            bulk_load_start(transfer.target, transfer.source, vectors * VECTOR_BYTES,
                            &state().barrier);
        }
        // Other warps do the rest, so that thread 0 goes straight on to its next request.
        transfer.copy_edges(blockDim.x - 1 - threadIdx.x);
        if (transfer.skew == 0 || vectors == 0) return;
        if (threadIdx.x == WARP) {
            const u32 at = u32(transfer.target - shared_at<Vector>(0));
            state().skewed[skewed] = {transfer.source[vectors], at, vectors, transfer.skew};
        }
        skewed++;
    }

    // A block barrier, after which all that was requested is there. Another barrier must come
    // before the next call, lest a thread still wait for one phase when the next one ends.
    DEVICE void wait() {
        if (threadIdx.x == 0) bulk_barrier_arrive(&state().barrier);
        __syncthreads();
        bulk_barrier_wait(&state().barrier, parity);
        parity ^= 1;
#pragma unroll 1
        while (skewed > 0) unskew(state().skewed[--skewed]);
    }

private:
    // A body that arrives as the source has it, and the source's vector after it.
    struct Skewed {
        Vector after;
        u32 at, vectors, skew;
    };

    struct State {
        Skewed skewed[2];
        u64 barrier;
    };

    u32 parity = 0, skewed = 0;

    static DEVICE State& state() {
        __shared__ State shared;
        return shared;
    }

    // Shifts a body in place, a part for each warp.
    static DEVICE void unskew(const Skewed& load) {
        Vector* body = shared_at<Vector>(0) + load.at;
        const u32 part = div_ceil(load.vectors, blockDim.x) * WARP, skew = load.skew;
        const u32 begin = min(warp_id() * part, load.vectors),
                  end = min(begin + part, load.vectors);
        const Vector after = *(end < load.vectors ? body + end : &load.after);
        __syncthreads();
#pragma unroll 1
        for (u32 row = begin; row < end; row += 2 * WARP) {
            Vector results[2];
#pragma unroll
            for (u32 k = 0, i = row + lane_id(); k < 2; k++, i += WARP) {
                Vector low{}, high = after;
                if (i < end) low = body[i];
                if (i + 1 < end) high = body[i + 1];
                results[k] = shifted(low, high, skew);
            }
            __syncwarp();
#pragma unroll
            for (u32 k = 0, i = row + lane_id(); k < 2; k++, i += WARP) {
                if (i < end) body[i] = results[k];
            }
        }
        fence_before_bulk_copy();
        __syncthreads();
    }
};

#else

struct Loader {
    DEVICE void request(void* to, const void* from, u32 bytes) {
        const Transfer transfer(to, from, bytes);
        transfer.copy_body<8>(threadIdx.x, blockDim.x);
        transfer.copy_edges(threadIdx.x);
    }

    DEVICE void wait() { __syncthreads(); }
};

#endif

// Writes out a range of shared memory that only this warp has written since the last barrier.
DEVICE void warp_store(void* to, const void* from, u32 bytes, bool streaming) {
    const Transfer transfer(to, from, bytes);
    // Bulk stores are slow unless they start on a sector.
    const bool bulk = TUNED && transfer.skew == 0 && u64(to) % SECTOR_BYTES == 0;

#if PARPRIM_TUNED
    if (bulk) fence_before_bulk_copy();
#endif
    __syncwarp();
    transfer.copy_edges(lane_id());
    if (!bulk) return transfer.copy_body<2>(lane_id(), WARP);
#if PARPRIM_TUNED
    if (lane_id() == 0 && transfer.vectors)
        bulk_store_and_release(to, from, transfer.vectors * VECTOR_BYTES, streaming);
#endif
}
