// Keys as ordered bits, and ranges of those bits as bins.
#pragma once
#include "abi/sort.cuh"
#include "common.cuh"

template <class K> struct BitsOf {
    using Type = u32;
};
template <> struct BitsOf<u64> {
    using Type = u64;
};

// The register type of a key that memory holds as the unsigned integer `K`.
template <class K> using Bits = typename BitsOf<K>::Type;

DEVICE u32 bit_width(u32 value) { return 32 - __clz(value); }
DEVICE u32 bit_width(u64 value) { return 64 - __clzll(value); }

template <class K> DEVICE Bits<K> flip_if_negative(const KeyOrder& order, Bits<K> bits) {
    constexpr u32 ABOVE_KEY = 8 * (sizeof(Bits<K>) - sizeof(K));
    const i32 top_word = i32((bits << ABOVE_KEY) >> (8 * sizeof(Bits<K>) - 32));
    return bits ^ (Bits<K>(i64(top_word >> 31)) & Bits<K>(order.negative_flip));
}

// Only a stable sort can be over part of the bits: otherwise equal bits mean equal keys.
template <class K, bool STABLE> DEVICE Bits<K> to_ordered(const KeyOrder& order, Bits<K> key) {
    const Bits<K> bits = flip_if_negative<K>(order, key) ^ Bits<K>(order.flip);
    return STABLE ? (bits >> order.low_bit) & Bits<K>(order.mask) : bits;
}

// The inverse, for an order that is not partial.
template <class K> DEVICE K from_ordered(const KeyOrder& order, Bits<K> bits) {
    return K(flip_if_negative<K>(order, bits ^ Bits<K>(order.flip)));
}

// A step has this many bits at most, so that scaling it to a bin loses next to nothing.
constexpr u32 STEP_BITS = 21;

template <class B> DEVICE u32 step_shift(B range) {
    return max(bit_width(range), STEP_BITS) - STEP_BITS;
}

// The factor that spreads steps `0..=last_step` over bins `0..bins`, leaving none empty.
DEVICE u32 step_scale(u32 last_step, u32 bins) {
    // Just under 2^32 * bins / steps, so that the last step falls just short of `bins`.
    return bins > last_step ? ~0u : u32(__fdiv_rz(bins * 0x1p32f, last_step + 1)) - 1;
}

DEVICE u32 scale_step(u32 step, u32 scale) { return __umulhi(step + 1, scale); }

// Whether `a` is less than `b`, or equal to it with the lesser tie-break.
template <class B> DEVICE bool precedes(B a, u32 a_tie, B b, u32 b_tie) {
    if constexpr (sizeof(B) == 4)
        return (u64(a) << 32 | a_tie) < (u64(b) << 32 | b_tie);
    else
        return (__uint128_t(a) << 64 | a_tie) < (__uint128_t(b) << 64 | b_tie);
}

// A well-mixed word for choosing samples. The seed changes from run to run, so no input can aim at
// them.
DEVICE u32 random_word(u32 seed, u32 index) {
    const u32 word = (seed + index) * 0x9e3779b9;
    return (word ^ word >> 15) * 0x85ebca6b;
}

template <class B> DEVICE void put_in_order(B& low, B& high) {
    const B least = min(low, high);
    high = max(low, high), low = least;
}
