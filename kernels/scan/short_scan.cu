// Sums of short inputs.
#include "scan/operators.cuh"
#include "scan/short.cuh"

// The pack at index `at`, of which only the items below `len` exist.
template <class T> struct PackPlace {
    u64 at, len;

    DEVICE bool is_vector(const T* items) const {
        return at + Pack<T>::ITEMS <= len && u64(items) % VECTOR_BYTES == 0;
    }

    DEVICE Pack<T> load(const T* items, T padding) const {
        if (is_vector(items)) return Pack<T>::load(items + at);
        Pack<T> pack;
#pragma unroll
        for (u32 i = 0; i < Pack<T>::ITEMS; i++)
            pack.items[i] = at + i < len ? items[at + i] : padding;
        return pack;
    }

    DEVICE void store(T* items, const Pack<T>& pack) const {
        if (is_vector(items)) return pack.store(items + at);
#pragma unroll
        for (u32 i = 0; i < Pack<T>::ITEMS; i++) {
            if (at + i < len) items[at + i] = pack.items[i];
        }
    }
};

template <class T, class Op, u32 ROWS>
DEVICE void short_scan(const WithOperands<ScanArgs, T>& params) {

    using C = Carry<T, false>;
    const Pass& pass = params.pass;
    const ScanArgs& args = params.args;
    const Op op(pass);
    const C neutral{params.identity.get()};
    const T* input = reinterpret_cast<const T*>(pass.input);
    const u64 len = resolve(pass.len);

    if (gridDim.x > 1) fetch_share<ROWS * MOST_THREADS * VECTOR_BYTES>(pass.input, len * sizeof(T));
    const Turn turn = take_short_turn<C>(pass.scratch);
    const auto place = [&](u32 row) {
        return PackPlace<T>{unit_index<ROWS>(pass, turn.order, row) * Pack<T>::ITEMS, len};
    };
    Pack<T> packs[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) packs[row] = place(row).load(input, neutral.value);

    C before_pack[ROWS], warp_total = neutral;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        packs[row] = packs[row].reversed_if(pass.backward);
        const C through = warp_scan(op, C{fold_pack(op, neutral.value, packs[row])});
        before_pack[row] = join(op, warp_total, exclusive_of(through, neutral));
        warp_total = join(op, warp_total, shuffle(through, WARP - 1));
    }
    const C before_warp = carry_before_warp(op, pass.scratch, turn, neutral, warp_total);

    T run;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
        run = op(params.initial.get(), op(before_warp.value, before_pack[row].value));
        scan_pack(op, run, packs[row], args.exclusive);
        place(row).store(reinterpret_cast<T*>(args.output), packs[row].reversed_if(pass.backward));
    }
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
