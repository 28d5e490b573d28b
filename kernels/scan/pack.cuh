// The units in which a thread reads and writes items: packs in shared memory, words between lanes.
#pragma once
#include "abi/scan.cuh"
#include "common.cuh"
#include "shared.cuh"
#include "vector.cuh"

// A word whose low `count` bits are set. `count` may be 32 or more.
DEVICE u32 low_bits(u32 count) { return __funnelshift_lc(~0u, 0, count); }

template <class T, bool IS_VECTOR> struct PackBits {
    using Type = T;
};

template <class T> struct PackBits<T, true> {
    using Type = Vector;
};

// As many items as fill a vector exactly, or else one.
template <class T> struct Pack {
    static constexpr bool IS_VECTOR = VECTOR_BYTES % sizeof(T) == 0;
    static constexpr u32 ITEMS = IS_VECTOR ? VECTOR_BYTES / sizeof(T) : 1;

    // The form in which a pack is moved, and kept from one turn of a loop to the next.
    using Bits = typename PackBits<T, IS_VECTOR>::Type;

    T items[ITEMS];

    static DEVICE Pack of(Bits bits, bool reversed) {
        return bit_cast<Pack>(reverse_if(reversed, bits));
    }

    static DEVICE Pack all(const T& item) {
        Pack pack;
#pragma unroll
        for (T& place : pack.items) place = item;
        return pack;
    }

    static DEVICE Pack load(const T* from) {
        return of(*reinterpret_cast<const Bits*>(from), false);
    }

    DEVICE void store(T* to) const { *reinterpret_cast<Bits*>(to) = bit_cast<Bits>(*this); }

    DEVICE Pack reversed_if(bool reversed) const { return of(bit_cast<Bits>(*this), reversed); }

private:
    // One byte permutation a word does either direction, which saves compiling each loop twice.
    static DEVICE Bits reverse_if(bool reversed, Bits v) {
        if constexpr (ITEMS == 1) {
            return v;
        } else if constexpr (ITEMS == 2) {
            return reversed ? Vector{v.z, v.w, v.x, v.y} : v;
        } else if constexpr (ITEMS == 4) {
            return reversed ? Vector{v.w, v.z, v.y, v.x} : v;
        } else {
            const u32 order = !reversed ? 0x3210 : sizeof(T) == 1 ? 0x4567 : 0x5476;
            return {__byte_perm(v.x, v.w, order), __byte_perm(v.y, v.z, order),
                    __byte_perm(v.z, v.y, order), __byte_perm(v.w, v.x, order)};
        }
    }
};

// The pack at index `at` of global memory, of which only the items in `begin..end` may be touched.
template <class T> struct PackPlace {
    u32 at, begin, end;

    DEVICE bool is_vector(const T* items) const {
        return at >= begin && at + Pack<T>::ITEMS <= end && u64(items) % VECTOR_BYTES == 0;
    }

    DEVICE bool has(u32 i) const { return at + i >= begin && at + i < end; }

    DEVICE Pack<T> load(const T* items, T padding) const {
        return is_vector(items) ? Pack<T>::load(items + at) : load_singly(items, padding);
    }

    // Quicker where many warps have a partial pack, since `load` would take its two ways in turn.
    DEVICE Pack<T> load_singly(const T* items, T padding) const {
        Pack<T> pack;
#pragma unroll
        for (u32 i = 0; i < Pack<T>::ITEMS; i++) pack.items[i] = has(i) ? items[at + i] : padding;
        return pack;
    }

    DEVICE void store(T* items, const Pack<T>& pack) const {
        if (is_vector(items)) return pack.store(items + at);
#pragma unroll
        for (u32 i = 0; i < Pack<T>::ITEMS; i++) {
            if (has(i)) items[at + i] = pack.items[i];
        }
    }
};

// The bytes of any value, as the words that shuffles and the look-back move.
template <class T> struct Words {
    static constexpr u32 COUNT = (sizeof(T) + 3) / 4;

    u32 words[COUNT];

    static DEVICE Words of(const T& value) {
        Words result{};
        memcpy(result.words, &value, sizeof(T));
        return result;
    }

    DEVICE T value() const {
        T result;
        memcpy(&result, words, sizeof(T));
        return result;
    }
};

// The `value` of lane `source`, modulo the warp's size.
template <class T> DEVICE T shuffle(const T& value, u32 source) {
    Words<T> moved = Words<T>::of(value);
#pragma unroll
    for (u32& word : moved.words) word = __shfl_sync(ALL_LANES, word, source);
    return moved.value();
}

// Calls `use(i, load(i))` for each `i` of `first, first + step, ..` that is in `0..end`, with
// BATCH loads in flight at once. Spare loads repeat the last, which costs less than a branch.
template <u32 BATCH, class Load, class Use>
DEVICE void in_batches(i32 first, u32 end, u32 step, Load load, Use use) {
    if (end == 0) return;
#pragma unroll 1
    for (i32 start = first; start < i32(end); start += BATCH * step) {
        decltype(load(0u)) loaded[BATCH];
#pragma unroll
        for (u32 k = 0, i = start; k < BATCH; k++, i += step) loaded[k] = load(min(i, end - 1));
#pragma unroll
        for (u32 k = 0, i = start; k < BATCH; k++, i += step) {
            if (i < end) use(i, loaded[k]);
        }
    }
}
