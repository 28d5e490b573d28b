// Keys as ordered bits, and ranges of those bits as bins.
#pragma once
#include "abi/sort.cuh"
#include "sort/block.cuh"

template <class K> struct BitsOf {
    using Type = u32;
};
template <> struct BitsOf<u64> {
    using Type = u64;
};

// The register type of a word that memory holds as the unsigned integer `K`. Elsewhere it is `B`.
template <class K> using Bits = typename BitsOf<K>::Type;

DEVICE u32 bit_width(u32 value) { return 32 - __clz(value); }
DEVICE u32 bit_width(u64 value) { return 64 - __clzll(value); }

template <class B> DEVICE B flip_if_negative(const KeyOrder& order, B bits) {
    const i32 top_word = sizeof(B) == 8 ? u64(bits) >> 32 : bits << order.unused_bits;
    return bits ^ (B(i64(top_word >> 31)) & B(order.negative_flip));
}

// Only a stable sort can be over part of the bits: otherwise equal bits mean equal keys.
template <bool STABLE, class B> DEVICE B to_ordered(const KeyOrder& order, B key) {
    const B bits = flip_if_negative(order, key) ^ B(order.flip);
    return STABLE ? (bits >> order.low_bit) & B(order.mask) : bits;
}

// The inverse, for an order that is not partial.
template <class B> DEVICE B from_ordered(const KeyOrder& order, B bits) {
    return flip_if_negative(order, bits ^ B(order.flip));
}

// The same two for `N` keys, where one branch spares whole integers all but the flip.
template <bool STABLE, class B, u32 N>
DEVICE void to_ordered(const KeyOrder& order, const B* keys, B (&bits)[N]) {
    if (order.negative_flip || (STABLE && order.partial))
        unrolled<N>([&](u32 i) { bits[i] = to_ordered<STABLE>(order, fresh(keys[i])); });
    else
        unrolled<N>([&](u32 i) { bits[i] = keys[i] ^ B(order.flip); });
}

template <class B, u32 N> DEVICE void restore_keys(const KeyOrder& order, B (&bits)[N]) {
    unrolled<N>([&](u32 i) { bits[i] ^= B(order.flip); });
    if (order.negative_flip)
        unrolled<N>([&](u32 i) { bits[i] = flip_if_negative(order, fresh(bits[i])); });
}

// Calls `f` with the keys of a place, as a pointer to words of their own size. Keys of up to 32
// bits share their kernels, and differ only in such loads and stores.
template <class B, class F> DEVICE void with_keys(const Items& items, u32 place, F f) {
    if constexpr (sizeof(B) == 4) {
        if (items.key_bytes == 1) return f(static_cast<u8*>(items.keys[place]));
        if (items.key_bytes == 2) return f(static_cast<u16*>(items.keys[place]));
    }
    f(static_cast<B*>(items.keys[place]));
}

template <class B> DEVICE B key_at(const Items& items, u32 place, u64 position) {
    B key;
    with_keys<B>(items, place, [&](const auto* keys) { key = keys[position]; });
    return key;
}

// A step has this many bits at most, so that scaling it to a bin loses next to nothing.
constexpr u32 STEP_BITS = 21;

template <class B> DEVICE u32 step_shift(B range) {
    return max(bit_width(range), STEP_BITS) - STEP_BITS;
}

// The factor that spreads steps `0..=last_step` over bins `0..bins`, leaving none empty.
DEVICE u32 step_scale(u32 last_step, u32 bins) {
    // Just under 2^32 * bins / steps, so that the last step falls just short of `bins`.
    return bins > last_step ? ~0u : u32(__fdividef(bins * 0x1.ffffep31f, last_step + 1));
}

DEVICE u32 scale_step(u32 step, u32 scale) { return fresh(u32((u64(step) * scale + scale) >> 32)); }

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
