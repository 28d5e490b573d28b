// Whole sums, minima and maxima of short inputs.
#include "scan/short.cuh"
#include "scan/warp_rows.cuh"

template <class T, class Op, u32 ROWS>
DEVICE void short_scan(const WithOperands<ScanArgs, T>& params) {
    using C = Carry<T, false>;
    const Pass& pass = params.pass;
    const ScanArgs& args = params.args;
    const Op op(pass);
    const T identity = params.identity.get();
    const u32 len = u32(resolve(pass.len));

    if (gridDim.x > 1) fetch_share<ROWS * MOST_THREADS * VECTOR_BYTES>(pass.input, len * sizeof(T));
    const Turn turn = take_short_turn<C>(pass.scratch);
    const auto place = [&](u32 row) {
        return PackPlace<T>{unit_index<ROWS>(pass, turn.order, row) * Pack<T>::ITEMS, 0, len};
    };
    WarpRows<T, ROWS> rows(identity, pass.backward);
    const T* input = reinterpret_cast<const T*>(pass.input);
    const C total = rows.load(op, [&](u32 row) { return place(row).load(input, identity); });
    const C before = carry_before_warp(op, pass.scratch, turn, C{identity}, total);
    const T run = rows.store(op, op(params.initial.get(), before.value), args.exclusive,
                             reinterpret_cast<T*>(args.output), place);
    if (args.total && turn.is_last() && threadIdx.x == MOST_THREADS - 1)
        *reinterpret_cast<T*>(args.total) = run;
}

#define SHORT_KERNEL(name, T, Op, ROWS)                                                            \
    OPERATOR_KERNEL(T) name(const __grid_constant__ WithOperands<ScanArgs, T> params) {            \
        short_scan<T, Op<T>, ROWS>(params);                                                        \
    }

#define SHORT_KERNELS(name, T, Op)                                                                 \
    SHORT_KERNEL(name##_shortest, T, Op, SHORTEST_ROWS)                                            \
    SHORT_KERNEL(name##_short, T, Op, SHORT_ROWS)

SHORT_KERNELS(sum_32, u32, Sum)
SHORT_KERNELS(sum_64, u64, Sum)
SHORT_KERNELS(float_sum_32, u32, FloatSum)
SHORT_KERNELS(float_sum_64, u64, FloatSum)
SHORT_KERNELS(extreme_32, u32, Extreme)
SHORT_KERNELS(extreme_64, u64, Extreme)
SHORT_KERNELS(float_extreme_32, u32, FloatExtreme)
SHORT_KERNELS(float_extreme_64, u64, FloatExtreme)
