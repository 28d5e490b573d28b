// Brings a range of global memory, at any alignment, into shared memory while the block does other
// work.
#pragma once
#include "abi/sort.cuh"
#include "ptx.cuh"
#include "sort/block.cuh"

// The last warp of a partition's block has no items. It does all that means waiting for a load.
constexpr u32 THREADS = TUNED ? PARTITION_THREADS : PARTITION_THREADS / 2;
constexpr u32 WORKERS = THREADS - WARP;

DEVICE bool is_fetcher() { return threadIdx.x >= WORKERS; }

// Two landings, each of which takes one request at a time. The whole block makes every call.
class Landings {
    u32 parities = 0;

    struct Landing {
        u64 barrier;
        u32 data; // the offset in shared memory of the first byte
    };

    DEVICE static Landing& landing(u32 which) {
        __shared__ Landing landings[2];
        return landings[which];
    }

public:
    // A barrier must come before the first request.
    DEVICE Landings() {
#if PARPRIM_TUNED
        if (threadIdx.x < 2) bulk_barrier_init(&landing(threadIdx.x).barrier, WARP);
#endif
    }

    // Call this between other blocks' writes to global memory and a request for them.
    DEVICE static void see_global_writes() {
#if PARPRIM_TUNED
        if (threadIdx.x == WORKERS) fence_all_before_bulk_copy();
#endif
    }

    struct Range {
        const void* from;
        u32 bytes;
    };

    // The buffer is at a multiple of 16, has 16 bytes to spare, and has been free since the last
    // barrier. `range` is a function so that only those who need it work it out.
    template <class MakeRange> DEVICE void request(u32 which, u32 buffer, MakeRange range) const {
        if (TUNED && !is_fetcher()) return;
        const auto [from, bytes] = range();
        const u8* const source = static_cast<const u8*>(from);
        const u32 data = buffer + u64(source) % 16, head = min(-data % 16, bytes),
                  body = (bytes - head) / 16 * 16;
#if PARPRIM_TUNED
        if (lane_id() == 0 && body) {
            fence_before_bulk_copy();
            bulk_load_start(shared_at<u8>(data + head), source + head, body,
                            &landing(which).barrier);
        }
#else
#pragma unroll 4
        for (u32 i = threadIdx.x; i < body / 16; i += THREADS)
            shared_at<uint4>(data + head)[i] = reinterpret_cast<const uint4*>(source + head)[i];
        if (!is_fetcher()) return;
#endif
        // The bytes before and after the whole 16-byte units.
        const u32 at = lane_id() < 16 ? lane_id() : head + body + lane_id() - 16;
        if (at < (lane_id() < 16 ? head : bytes)) *shared_at<u8>(data + at) = source[at];
        if (lane_id() == 0) landing(which).data = data;
#if PARPRIM_TUNED
        bulk_barrier_arrive(&landing(which).barrier);
#endif
    }

    // Waits for the last request.
    template <class T> DEVICE const T* receive(u32 which) {
#if PARPRIM_TUNED
        bulk_barrier_wait(&landing(which).barrier, parities >> which & 1);
        parities ^= 1 << which;
#else
        __syncthreads();
#endif
        return shared_at<T>(landing(which).data);
    }
};
