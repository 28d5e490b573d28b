// What a reduction makes of its items. Indices are those of the whole input. A fold has:
//
//   op                 combines two values
//   padding            an item that changes no value
//   open               the value of no items, for a segment that starts at a given index
//   after              a value that changes no other, once it follows a given one
//   add                a value with a pack of items after it
//   add_and_park       likewise, but parks the value at each cut, and opens a new one
//   park, parked       keep a value at a position of the frame, in place of its item
//   emit, emit_empty   write a segment's result
#pragma once
#include "scan/operators.cuh"

// The items combined by an operator.
template <class T, class Op> struct Combination {
    using Item = T;
    using Value = T;

    Op op;
    T identity;
    T* output;

    DEVICE explicit Combination(const WithOperands<ReduceArgs, T>& params)
        : op(params.pass), identity(params.identity.get()),
          output(reinterpret_cast<T*>(params.args.output)) {}

    DEVICE T padding() const { return identity; }
    DEVICE T open(u64) const { return identity; }
    DEVICE T after(const T&) const { return identity; }

    template <class Same>
    DEVICE T add(const Same& op, const T& value, const Pack<T>& pack, u64) const {
        return fold_pack(op, value, pack);
    }

    // Parks at every position, because one store of a vector is the cheapest way.
    template <class Same>
    DEVICE T add_and_park(const Same& op, T value, Pack<T> pack, u64, u32 at, u32 cuts) const {
#pragma unroll
        for (u32 i = 0; i < Pack<T>::ITEMS; i++) {
            const T item = pack.items[i];
            pack.items[i] = value;
            if (cuts >> i & 1) value = identity;
            value = op(value, item);
        }
        pack.store(shared_at<T>(0) + at);
        return value;
    }

    DEVICE void park(u32 at, const T& value) const { shared_at<T>(0)[at] = value; }
    DEVICE T parked(u32 at, u64) const { return shared_at<T>(0)[at]; }

    DEVICE void emit(u64 segment, const T& value) const { output[segment] = value; }
    DEVICE void emit_empty(u64 segment) const { output[segment] = identity; }
};

// The first key of the greatest rank, and its index. A key's rank is its bits with those of the
// first mask flipped, and those of the second too if its sign bit is set.
template <class T> struct FirstExtreme {
    using Item = T;

    // Padding has rank zero, and only a greater rank replaces the segment's start as the index.
    struct Value {
        u64 start, index;
        T rank;
    };

    struct Greater : Operator {
        DEVICE Value operator()(const Value& a, const Value& b) const {
            return {a.start, b.rank > a.rank ? b.index : a.index, T(max(a.rank, b.rank))};
        }
    };

    Greater op;
    T flip, flip_if_negative;
    const ReduceArgs& args;
    u16* parked_indices;

    DEVICE explicit FirstExtreme(const WithOperands<ReduceArgs, T>& params)
        : flip(T(params.pass.operation.mask)),
          flip_if_negative(T(params.pass.operation.other_mask)), args(params.args),
          parked_indices(shared_at<u16>(params.pass.layout.parked_at)) {}

    DEVICE T padding() const { return key_of(0); }
    DEVICE Value open(u64 index) const { return {index, index, 0}; }
    DEVICE Value after(const Value& value) const { return value; }
    DEVICE Value lift(T key, u64 index) const { return {index, index, rank_of(key)}; }

    // Few packs beat all that came before them, and only those are searched for the index.
    DEVICE Value add(Greater, const Value& value, const Pack<T>& pack, u64 index) const {
        T best = value.rank;
#pragma unroll
        for (const T key : pack.items) best = max(best, rank_of(key));
        if (best == value.rank) return value;
        u32 first = Pack<T>::ITEMS - 1;
#pragma unroll
        for (i32 i = first - 1; i >= 0; i--) first = rank_of(pack.items[i]) == best ? i : first;
        return {value.start, index + first, best};
    }

    DEVICE Value add_and_park(Greater, Value value, const Pack<T>& pack, u64 index, u32 at,
                              u32 cuts) const {
        if (!cuts) return add(op, value, pack, index);
#pragma unroll 1
        for (u32 i = 0; i < Pack<T>::ITEMS; i++) {
            const T key = shared_at<T>(0)[at + i];
            if (cuts >> i & 1) {
                park(at + i, value);
                value = open(index + i);
            }
            value = op(value, lift(key, index + i));
        }
        return value;
    }

    // Only for a value whose segment starts within the frame.
    DEVICE void park(u32 at, const Value& value) const {
        shared_at<T>(0)[at] = value.rank;
        parked_indices[at] = u16(value.index - value.start);
    }

    DEVICE Value parked(u32 at, u64 start) const {
        return {start, start + parked_indices[at], shared_at<T>(0)[at]};
    }

    DEVICE void emit(u64 segment, const Value& value) const {
        write(segment, value.index - value.start, key_of(value.rank));
    }

    DEVICE void emit_empty(u64 segment) const { write(segment, ~0ull, 0); }

private:
    // Its own inverse, since the mask spares the sign bit.
    DEVICE T unfold(T bits) const {
        return bits ^ (flip_if_negative & (0 - (bits >> (8 * sizeof(T) - 1))));
    }

    DEVICE T rank_of(T key) const { return unfold(key) ^ flip; }
    DEVICE T key_of(T rank) const { return unfold(rank ^ flip); }

    DEVICE void write(u64 segment, u64 index, T key) const {
        args.indices[segment] = index;
        reinterpret_cast<T*>(args.output)[segment] = key;
    }
};

#define COMBINATION_KERNEL(name, T, Op, KERNEL) KERNEL(name, Combination<T, Op>)

// Expands `KERNEL(name, Fold)` for each built-in fold.
#define FOR_EACH_FOLD(KERNEL)                                                                      \
    FOR_EACH_BUILT_IN(COMBINATION_KERNEL, KERNEL)                                                  \
    KERNEL(extreme_8, FirstExtreme<u8>)                                                            \
    KERNEL(extreme_16, FirstExtreme<u16>)                                                          \
    KERNEL(extreme_32, FirstExtreme<u32>)                                                          \
    KERNEL(extreme_64, FirstExtreme<u64>)
