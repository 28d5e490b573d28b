// Short runs of a known length, where the time goes on each thread's instructions and waits. So a
// thread has only a word or two, and there are no loops.
#pragma once
#include "abi/glue.cuh"
#include "common.cuh"
#include "vector.cuh"

DEVICE u32 grid_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A fill, or an iota of 32 bits. The threads after those with a vector have a byte of the last one.
DEVICE void write_ramp(const ShortRampParams& p) {
    const u32 i = grid_thread(), vectors = p.bytes / VECTOR_BYTES, rise = min(i, vectors) * p.step;
    const Vector vector{p.first[0] + rise, p.first[1] + rise, p.first[2] + rise, p.first[3] + rise};
    if (i < vectors) {
        reinterpret_cast<Vector*>(p.output)[i] = vector;
    } else if (i - vectors < p.bytes % VECTOR_BYTES) {
        p.output[vectors * VECTOR_BYTES + (i - vectors)] = byte_of(vector, i - vectors);
    }
}

template <class Word> DEVICE void short_copy(const ShortCopyParams& p) {
    const u32 i = grid_thread();
    if (i < p.words) static_cast<Word*>(p.output)[i] = static_cast<const Word*>(p.input)[i];
}

// For items of one word, and indices of 32 bits.
template <class Word, bool SCATTER, u32 ROWS>
DEVICE void short_reorder(const ShortReorderParams& p) {
    const u32 first = (grid_thread() - lane_id()) * ROWS + lane_id();
    Word *items = static_cast<Word*>(p.items) + first, *table = static_cast<Word*>(p.table);
    const auto for_each_row = [&](auto visit) {
#pragma unroll
        for (u32 row = 0; row < ROWS; row++) {
            if (first + row * WARP < p.len) visit(row);
        }
    };
    u32 indices[ROWS] = {};
    Word words[ROWS] = {};
    for_each_row([&](u32 row) {
        indices[row] = __ldcs(p.indices + first + row * WARP);
        if (SCATTER) words[row] = __ldcs(items + row * WARP);
    });
    bool bad = false;
    for_each_row([&](u32 row) {
        bad |= indices[row] >= p.table_len;
        if (indices[row] >= p.table_len) return;
        if (SCATTER) {
            table[indices[row]] = words[row];
        } else {
            words[row] = table[indices[row]];
        }
    });
    if (!SCATTER) for_each_row([&](u32 row) { __stcs(items + row * WARP, words[row]); });
    if (bad) report_fault(p.fault, FAULT_BAD_INDEX);
}
