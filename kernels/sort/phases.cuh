// Phases of work that the blocks of one launch share. A phase starts when the one before is done.
//
// Blocks take work by ticket and wait only for work that a running block holds, so they need not
// all be resident.
#pragma once
#include "abi/sort.cuh"
#include "sort/block.cuh"

// Returns the first of `more` places in a phase that has not started.
DEVICE u32 add_items(Phase& phase, u32 more) {
    return atomicAdd(&phase.listed_and_done, u64(more) << 32) >> 32;
}

DEVICE bool has_items(const Phase& phase) { return load_relaxed(&phase.listed_and_done) >> 32; }

// The phase that a block is in.
struct OpenPhase {
    Phase* shared;
    u32 items;
    u32 ticket;

    // One thread calls these two.
    DEVICE u32 take_ticket() const { return increment(&shared->taken); }
    DEVICE void next_ticket() { ticket = take_ticket(); }

    // The whole block makes the other calls.

    DEVICE void start() {
        if (thread_id() == 0) items = 0;
    }

    // Waits for this phase to be done, and takes a ticket of the `next`, which has
    // `extra(ticket)` items besides those listed. One thread calls that.
    template <class Extra> DEVICE void open(Phase& next, Extra extra) {
        __syncthreads();
        if (thread_id() == 0) {
            const u32 first_ticket = increment(&next.taken);
            u64 listed_and_done;
            do listed_and_done = load_acquire(&next.listed_and_done);
            while (u32(listed_and_done) < items);
            *this = {&next, u32(listed_and_done >> 32) + extra(first_ticket), first_ticket};
        }
        __syncthreads();
    }

    // The block has finished `done` more items.
    DEVICE void report(u32 done) const {
        __syncthreads();
        report_now(done, WARP);
    }

    // The same just after a barrier. It holds up the warp of one `thread`.
    DEVICE void report_now(u32 done, u32 thread) const {
        if (thread_id() == thread && done) add_release(&shared[1].listed_and_done, done);
    }

    // Calls `work` with each ticket that the block gets.
    template <class Work> DEVICE void run(Work work) {
        while (ticket < items) {
            work(ticket);
            report(1);
            if (thread_id() == 0) next_ticket();
            __syncthreads();
        }
    }
};

DEVICE OpenPhase& phase() {
    __shared__ OpenPhase phase;
    return phase;
}
