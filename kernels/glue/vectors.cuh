// Outputs that are written straight from registers, a vector or less for each thread.
#pragma once
#include "abi/glue.cuh"
#include "common.cuh"
#include "vector.cuh"

// Calls `body(i)` on some thread for each `i` that is `within`, and `ends()` on all of block 0.
// With a block to themselves, the odd ends of an output add no wait to a short run.
template <class Within, class Body, class Ends>
DEVICE void share_out(Within within, Body body, Ends ends) {
    if (__builtin_expect(blockIdx.x == 0, 0)) return ends();
    u64 i = u64(blockIdx.x - 1) * GLUE_THREADS + threadIdx.x;
#pragma unroll 1
    for (; within(i); i += u64(gridDim.x - 1) * GLUE_THREADS) body(i);
}

// Makes `output` the bytes of `vector(0), vector(1), ..` from byte `lead` on, of which `byte(i)` is
// the `i`th. No vector is asked for that has a byte outside the output.
template <class VectorAt, class ByteAt>
DEVICE void write_vectors(const Target& output, u32 lead, VectorAt vector, ByteAt byte) {
    // Each end keeps a vector's worth from the body, as a skewed vector is cut from two.
    const u64 bytes = resolve(output.len) * output.item_bytes;
    const u32 head = output.head, first = (lead + head) / VECTOR_BYTES;
    const u32 skew = (lead + head) % VECTOR_BYTES;
    const auto in_body = [&](u64 i) { return head + (i + 2) * VECTOR_BYTES <= bytes; };
    const auto write_ends = [&] {
        static_assert(GLUE_THREADS >= LINE_BYTES + 3 * VECTOR_BYTES);
        // Counted from the last byte, the tail may overlap the body or the head, to no harm.
        const u64 at = threadIdx.x < head ? threadIdx.x : bytes - 1 - (threadIdx.x - head);
        if (at < bytes && threadIdx.x < head + 2 * VECTOR_BYTES) output.start[at] = byte(at);
    };
    Vector* body = reinterpret_cast<Vector*>(output.start + head);
    const auto write_body = [&](u64 i) {
        body[i] = __builtin_expect(skew == 0, 1)
                      ? vector(first + i)
                      : shifted(vector(first + i), vector(first + i + 1), skew);
    };
    share_out(in_body, write_body, write_ends);
}

// Makes vector `i` of `output`, counted from its first byte, `vector(i)`.
template <class VectorAt> DEVICE void generate(const Target& output, VectorAt vector) {
    write_vectors(output, 0, vector,
                  [&](u64 at) { return byte_of(vector(at / VECTOR_BYTES), at % VECTOR_BYTES); });
}
