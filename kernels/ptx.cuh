// All inline PTX, behind names. What needs compute capability 9.0 is absent from the portable
// build, unless doing nothing is a correct stand-in.
#pragma once
#include "common.cuh"

DEVICE u32 shared_address(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }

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

DEVICE u64 load_acquire(const u64* from) {
    u64 value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(from) : "memory");
    return value;
}

DEVICE void store_relaxed(u32* to, u32 value) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(to), "r"(value) : "memory");
}

DEVICE void store_relaxed(u64* to, u64 value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(value) : "memory");
}

// Returns the old value. Unlike `atomicAdd`, this is not compiled into a sum over the warp, which
// would wait for the result at once.
DEVICE u32 increment(u32* counter) {
    u32 old;
    asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], -1;"
                 : "=r"(old)
                 : "l"(counter)
                 : "memory");
    return old;
}

DEVICE void add_release(u64* to, u64 value) {
    asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(to), "l"(value) : "memory");
}

// Steering the compiler.

// The same value, but nothing computed from it is moved out of an enclosing loop. The compiler
// would otherwise hold a whole unrolled loop's indices in registers, and spill.
DEVICE u32 fresh(u32 value) {
    asm volatile("" : "+r"(value));
    return value;
}

DEVICE u64 fresh(u64 value) {
    asm volatile("" : "+l"(value));
    return value;
}

DEVICE i32 fresh(i32 value) { return fresh(u32(value)); }

template <class T> DEVICE T* fresh(T* pointer) {
    asm volatile("" : "+l"(pointer));
    return pointer;
}

// A store under a predicate. In an `if`, the compiler would branch around the work that leads up to
// the store, which keeps neighbouring items from overlapping.
template <class W> DEVICE void store_if(bool wanted, W* to, W word) {
#define STORE_IF(type, constraint, value)                                                          \
    asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global." type                         \
                 " [%1], %2;}" ::"r"(u32(wanted)),                                                 \
                 "l"(to), constraint(value))
    if constexpr (sizeof(W) == 1)
        STORE_IF("u8", "r", u32(word));
    else if constexpr (sizeof(W) == 2)
        STORE_IF("u16", "r", u32(word));
    else if constexpr (sizeof(W) == 4)
        STORE_IF("u32", "r", word);
    else
        STORE_IF("u64", "l", word);
#undef STORE_IF
}

// Likewise a load, which otherwise gives 0. Narrow words come as 32 bits.
template <class W> DEVICE auto load_if(bool wanted, const W* from) {
    decltype(W() + 0u) word = 0;
#define LOAD_IF(type, constraint)                                                                  \
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global." type " %0, [%2];}"           \
                 : constraint(word)                                                                \
                 : "r"(u32(wanted)), "l"(from))
    if constexpr (sizeof(W) == 1)
        LOAD_IF("u8", "+r");
    else if constexpr (sizeof(W) == 2)
        LOAD_IF("u16", "+r");
    else if constexpr (sizeof(W) == 4)
        LOAD_IF("u32", "+r");
    else
        LOAD_IF("u64", "+l");
#undef LOAD_IF
    return word;
}

// A load that stays where it is written, however much later its value is used.
DEVICE u32 load_now(const u32* from) {
    u32 word;
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(word) : "l"(from));
    return word;
}

// Likewise an atomic addition in shared memory.
DEVICE u32 add_if(bool wanted, u32* to, u32 value) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p atom.shared.add.u32 %0, [%2], %0;}"
                 : "+r"(value)
                 : "r"(u32(wanted)), "r"(shared_address(to))
                 : "memory");
    return value;
}

// Adds the value of the lane `distance` before this one, if there is one.
DEVICE void add_earlier_lane(u32& value, u32 distance) {
    asm volatile("{.reg .pred p; .reg .u32 earlier; shfl.sync.up.b32 earlier|p, %0, %1, 0, -1;"
                 "@p add.u32 %0, %0, earlier;}"
                 : "+r"(value)
                 : "r"(distance));
}

// The value of the IEEE half in the low bits.
DEVICE f32 widen_half(u32 bits) {
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(u16(bits)));
    return value;
}

// Copies to shared memory.

// Whether a thread can leave such words on their way, with no registers to hold them.
template <class W> constexpr bool COPIES_LATER = TUNED && sizeof(W) >= 4;

// For each `i` below `N` that is `wanted`, copies the word at `from(i)` to `to[i * STEP]`, which
// may be wider. The thread may rely on that after `wait_for_copies`.
template <u32 N, u32 STEP, class W, class Wanted, class From>
DEVICE void copy_to_shared(W* to, Wanted wanted, From from) {
    if constexpr (COPIES_LATER<W> && sizeof(*from(0)) == sizeof(W)) {
        // A read of shared memory between two copies would wait for the first.
        const W* sources[N];
#pragma unroll
        for (u32 i = 0; i < N; i++) sources[i] = from(i);
        const u32 at = shared_address(to);
#pragma unroll
        for (u32 i = 0; i < N; i++)
            asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0;"
                         "@p cp.async.ca.shared.global [%1], [%2], %3;}" ::"r"(u32(wanted(i))),
                         "r"(at + i * STEP * u32(sizeof(W))), "l"(sources[i]), "n"(sizeof(W))
                         : "memory");
    } else {
        W words[N];
#pragma unroll
        for (u32 i = 0; i < N; i++) words[i] = load_if(wanted(i), from(i));
#pragma unroll
        for (u32 i = 0; i < N; i++)
            if (wanted(i)) to[i * STEP] = words[i];
    }
}

DEVICE void wait_for_copies() {
#if PARPRIM_TUNED
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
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
    if (first < end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first),
                     "r"(u32(end - first)));
#endif
}

// Two words in one request. Each is read whole, but they may be from different times.
DEVICE void load_relaxed_pair(const u64* from, u64& first, u64& second) {
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(first), "=l"(second)
                 : "l"(from)
                 : "memory");
}

// Starts to bring a word into L1.
DEVICE void touch(const u64* at) { asm volatile("prefetch.global.L1 [%0];" ::"l"(at)); }

// Starts to bring the line that holds one address into L2.
DEVICE void prefetch_line(const void* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

#if PARPRIM_TUNED
// Bulk copies. Addresses and sizes are multiples of 16.

// Orders this thread's ordinary writes to shared memory before later bulk copies.
DEVICE void fence_before_bulk_copy() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Each phase of the barrier ends after one call of `bulk_barrier_arrive`, and the loads started
// before it.
DEVICE void bulk_barrier_init(u64* barrier) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(barrier)) : "memory");
    fence_before_bulk_copy();
}

DEVICE void bulk_barrier_arrive(u64* barrier) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

DEVICE void bulk_barrier_wait(u64* barrier, u32 parity) {
    u32 done;
    do {
        asm volatile("{.reg .pred done; mbarrier.try_wait.parity.shared.b64 done, [%1], %2;"
                     "selp.u32 %0, 1, 0, done;}"
                     : "=r"(done)
                     : "r"(shared_address(barrier)), "r"(parity)
                     : "memory");
    } while (!done);
}

DEVICE void bulk_load_start(void* to, const void* from, u32 bytes, u64* barrier) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%3], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes), "r"(shared_address(barrier))
                 : "memory");
}

// Returns once the source has been read, so that the block may end. A streaming store's lines
// are the first to leave L2.
DEVICE void bulk_store_and_release(void* to, const void* from, u32 bytes, bool streaming) {
    u64 policy;
    if (streaming) {
        asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    } else {
        asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
    }
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(to),
                 "r"(shared_address(from)), "r"(bytes), "l"(policy)
                 : "memory");
}
#endif
