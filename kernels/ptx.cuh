// All inline PTX, behind names. What needs compute capability 9.0 is absent from the portable
// build, unless doing nothing is a correct stand-in.
#pragma once
#include "common.cuh"

// Loads and stores that other blocks of this launch may race with.

DEVICE u32 load_relaxed(const u32* from) {
    u32 value;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
    return value;
}

DEVICE u64 load_relaxed(const u64* from) {
    u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(from) : "memory");
    return value;
}

DEVICE u32 load_acquire(const u32* from) {
    u32 value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
    return value;
}

DEVICE void store_relaxed(u32* to, u32 value) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(to), "r"(value) : "memory");
}

DEVICE void store_relaxed(u64* to, u64 value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(value) : "memory");
}

// The lanes of a full warp whose `value` agrees with this lane's in the one bit of `mask`.
DEVICE u32 lanes_agreeing(u32 value, u32 mask) {
    u32 lanes;
    asm volatile("{.reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0;}"
                 : "=r"(lanes)
                 : "r"(value), "r"(mask));
    return lanes;
}

// Overlapped launches (see `Launch::overlapped`).

// Returns once the earlier kernels of the stream have finished and their writes are visible.
DEVICE void wait_for_earlier_kernels() {
#if PARPRIM_TUNED
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Once every block has called this or ended, the next kernel may start, as far as its own wait.
DEVICE void let_next_kernel_start() {
#if PARPRIM_TUNED
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Starts to bring the whole 16-byte units of a range into L2. One thread calls this.
DEVICE void prefetch_to_l2(const void* from, u32 bytes) {
#if PARPRIM_TUNED
    const u64 first = (u64(from) + 15) & ~15ull, end = (u64(from) + bytes) & ~15ull;
    if (first < end) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(u32(end - first)));
#endif
}
