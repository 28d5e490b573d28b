// Reductions by offsets or rows, with a block for each segment.
#include "scan/strips.cuh"

template <class T, class Op>
DEVICE void reduce_per_segment(const WithOperands<ReduceArgs, T>& params) {
    const Pass& pass = params.pass;
    const Op op(pass);
    const T identity = params.identity.get();
    T* output = reinterpret_cast<T*>(params.args.output);

    if (blockIdx.x >= pass.strips.count) {
        const u32 index = blockIdx.x - pass.strips.count;
        if (index == 0 && threadIdx.x == 0) *params.args.count = segment_count(pass);
        const Segment segment(pass, index);
        if (segment.is_long(pass.strips)) return;
        const T value = fold_piece(pass, op, identity, segment.whole());
        if (threadIdx.x == 0) output[index] = value;
        return;
    }

    // A long segment's result is written by the strip in which it ends.
    const Strip<T> strip(pass, op, identity);
    if (!strip.entering.piece.size || strip.is_inside_segment()) return;
    __syncthreads();
    const T last = fold_piece(pass, op, identity, strip.entering.piece);
    const T value = op(strip.before(op), last);
    if (threadIdx.x == 0) output[strip.entering.segment] = value;
}

FOR_EACH_WIDE_BUILT_IN(PER_SEGMENT_KERNEL, reduce_per_segment, ReduceArgs)
