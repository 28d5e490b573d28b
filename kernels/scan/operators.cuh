// The operators. Each is made from a `Pass`, and takes its operands in the order of the scan.
// The built-in ones work on the bits of their items, and are commutative.
#pragma once
#include "scan/pack.cuh"

// What a kernel with an operator takes. Bytes keep the layout the same for every alignment of T.
template <class Args, class T> struct WithOperands {
    struct Operand {
        u64 words[(sizeof(T) + 7) / 8];

        DEVICE T get() const {
            T value;
            memcpy(&value, words, sizeof(T));
            return value;
        }
    };

    Pass pass;
    Args args;
    Operand identity, initial;
};

// How many blocks on a multiprocessor a kernel leaves registers for, if it carries values of type
// T.
template <class T> constexpr u32 BLOCKS_FOR = sizeof(T) <= 16 ? 4 : sizeof(T) <= 32 ? 3 : 1;

#define OPERATOR_KERNEL(...)                                                                       \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS, BLOCKS_FOR<__VA_ARGS__>)

struct Operator {
    // How far loops of a few steps around the operator are unrolled.
    static constexpr u32 UNROLL = 5;
};

template <class T> struct Sum : Operator {
    Sum() = default;
    DEVICE explicit Sum(const Pass&) {}
    DEVICE T operator()(T a, T b) const { return a + b; }
};

template <class T> struct Product : Operator {
    DEVICE explicit Product(const Pass&) {}
    DEVICE T operator()(T a, T b) const { return 1u * a * b; }
};

// The greater of two integers once some bits are flipped: the sign's for signed, all for the least.
template <class T> struct Extreme : Operator {
    T flip;
    DEVICE explicit Extreme(const Pass& pass) : flip(T(pass.operation.mask)) {}
    DEVICE T operator()(T a, T b) const { return T(max(T(a ^ flip), T(b ^ flip))) ^ flip; }
};

// And, or and exclusive or: the masks give the result where both bits are set, and where one is.
template <class T> struct Bitwise : Operator {
    T both, one;
    DEVICE explicit Bitwise(const Pass& pass)
        : both(T(pass.operation.mask)), one(T(pass.operation.other_mask)) {}
    DEVICE T operator()(T a, T b) const { return (a & b & both) | ((a ^ b) & one); }
};

DEVICE f32 as_float(u32 bits) { return __uint_as_float(bits); }
DEVICE f64 as_float(u64 bits) { return __longlong_as_double(bits); }

template <class T> struct FloatSum : Operator {
    DEVICE explicit FloatSum(const Pass&) {}
    DEVICE T operator()(T a, T b) const { return bit_cast<T>(as_float(a) + as_float(b)); }
};

template <class T> struct FloatProduct : Operator {
    DEVICE explicit FloatProduct(const Pass&) {}
    DEVICE T operator()(T a, T b) const { return bit_cast<T>(as_float(a) * as_float(b)); }
};

// The least is the greatest with the signs flipped. The hardware's maximum puts -0 below +0, but
// drops a NaN.
template <class T> struct FloatExtreme : Operator {
    T flip;
    DEVICE explicit FloatExtreme(const Pass& pass) : flip(T(pass.operation.mask)) {}
    DEVICE T operator()(T a, T b) const {
        constexpr T NOT_A_NUMBER = ~T(0) >> 1;
        const auto x = as_float(a ^ flip), y = as_float(b ^ flip);
        return (x != x || y != y ? NOT_A_NUMBER : bit_cast<T>(max(x, y))) ^ flip;
    }
};

// Any built-in operator, chosen at run time. One kernel for each width then serves them all: only
// its loops over items, which go through `specialise`, are compiled for each operator.
template <class T> struct BuiltIn {
    static constexpr u32 UNROLL = 1;

    const Pass& pass;

    DEVICE explicit BuiltIn(const Pass& pass) : pass(pass) {}

    template <class Use> DEVICE void choose(Use use) const {
        const u32 kind = pass.operation.kind;
        if (kind == OP_SUM) return use(Sum<T>(pass));
        if constexpr (sizeof(T) >= 4) {
            if (kind == OP_FLOAT_SUM) return use(FloatSum<T>(pass));
            if (kind == OP_FLOAT_EXTREME) return use(FloatExtreme<T>(pass));
            if (kind == OP_FLOAT_PRODUCT) return use(FloatProduct<T>(pass));
        }
        if (kind == OP_EXTREME) return use(Extreme<T>(pass));
        if (kind == OP_PRODUCT) return use(Product<T>(pass));
        use(Bitwise<T>(pass));
    }

    DEVICE T operator()(T a, T b) const {
        T result;
        choose([&](auto op) { result = op(a, b); });
        return result;
    }
};

// Expands `KERNEL(name, T, Op, ...)` for the kernels that serve the built-in operators. Sums
// of 32 bits have their own, which wait less on each join.
#define FOR_EACH_BUILT_IN(KERNEL, ...)                                                             \
    KERNEL(any_8, u8, BuiltIn<u8>, __VA_ARGS__)                                                    \
    KERNEL(any_16, u16, BuiltIn<u16>, __VA_ARGS__)                                                 \
    FOR_EACH_WIDE_BUILT_IN(KERNEL, __VA_ARGS__)

#define FOR_EACH_WIDE_BUILT_IN(KERNEL, ...)                                                        \
    KERNEL(any_32, u32, BuiltIn<u32>, __VA_ARGS__)                                                 \
    KERNEL(any_64, u64, BuiltIn<u64>, __VA_ARGS__)                                                 \
    KERNEL(sum_32, u32, Sum<u32>, __VA_ARGS__)                                                     \
    KERNEL(float_sum_32, u32, FloatSum<u32>, __VA_ARGS__)

// Calls `use` with an operator that does what `op` does, and chooses nothing at run time.
template <class Op, class Use> DEVICE void specialise(const Op& op, Use use) { use(op); }
template <class T, class Use> DEVICE void specialise(const BuiltIn<T>& op, Use use) {
    op.choose(use);
}

// A user's function, which gets its operands in index order whichever way the scan goes.
template <class T, class Function> struct Custom {
    static constexpr u32 UNROLL = sizeof(T) <= VECTOR_BYTES ? Operator::UNROLL : 1;

    static_assert(sizeof(T) <= MOST_OPERAND_BYTES,
                  "an operator's items may have at most 512 bytes");

    bool backward;

    DEVICE explicit Custom(const Pass& pass) : backward(pass.backward) {}
    DEVICE T operator()(const T& a, const T& b) const {
        return Function{}(backward ? b : a, backward ? a : b);
    }
};

// Combines `run` with each item of a pack.
template <class Op, class T> DEVICE T fold_pack(const Op& op, T run, const Pack<T>& pack) {
#pragma unroll
    for (const T& item : pack.items) run = op(run, item);
    return run;
}

// Replaces a pack with its scan from `run`, which it advances. Each set bit of `cuts` restarts
// from `initial` before its item.
template <class Op, class T>
DEVICE void scan_pack(const Op& op, T& run, Pack<T>& pack, bool exclusive, u32 cuts,
                      const T& initial) {
#pragma unroll
    for (u32 i = 0; i < Pack<T>::ITEMS; i++) {
        const T before = cuts >> i & 1 ? initial : run;
        run = op(before, pack.items[i]);
        pack.items[i] = exclusive ? before : run;
    }
}

template <class Op, class T>
DEVICE void scan_pack(const Op& op, T& run, Pack<T>& pack, bool exclusive) {
    scan_pack(op, run, pack, exclusive, 0, run);
}

// Bytes come too fast to be unpacked one by one. A dot product with ones sums any part of a word.

DEVICE u8 fold_pack(const Sum<u8>&, u8 run, const Pack<u8>& pack) {
    u32 sum = run;
#pragma unroll
    for (const u32 word : bit_cast<Pack<u32>>(pack).items) sum = __dp4a(word, 0x01010101u, sum);
    return u8(sum);
}

DEVICE void scan_pack(const Sum<u8>&, u8& run, Pack<u8>& pack, bool exclusive) {
    const u32 ones = exclusive ? 0x00010101 : 0x01010101;
    Pack<u32> words = bit_cast<Pack<u32>>(pack);
    u32 sum = run;
#pragma unroll
    for (u32& word : words.items) {
        const auto output = [&](u32 byte) { return __dp4a(word, ones >> (24 - 8 * byte), sum); };
        const u32 low = __byte_perm(output(0), output(1), 0x40);
        const u32 high = __byte_perm(output(2), output(3), 0x40);
        sum = __dp4a(word, 0x01010101u, sum);
        word = __byte_perm(low, high, 0x5410);
    }
    run = u8(sum);
    pack = bit_cast<Pack<u8>>(words);
}
