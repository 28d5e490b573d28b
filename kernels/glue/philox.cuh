// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).
#pragma once
#include "common.cuh"

DEVICE uint4 philox(u64 seed, u64 counter_low, u64 counter_high) {
    uint2 key = bit_cast<uint2>(seed);
    uint4 state = bit_cast<uint4>(ulonglong2{counter_low, counter_high});
#pragma unroll
    for (u32 round = 0; round < 10; round++) {
        const u64 first = u64(state.x) * 0xD2511F53u, second = u64(state.z) * 0xCD9E8D57u;
        state = {u32(second >> 32) ^ state.y ^ key.x, u32(second),
                 u32(first >> 32) ^ state.w ^ key.y, u32(first)};
        key = {key.x + 0x9E3779B9u, key.y + 0xBB67AE85u};
    }
    return state;
}

// Each word as a fraction in [0, 1), from as many of its top bits as the float type holds exactly.

DEVICE uint4 as_f32_fractions(uint4 bits) {
    const auto fraction = [](u32 word) { return __float_as_uint(f32(word >> 8) * 0x1p-24f); };
    return {fraction(bits.x), fraction(bits.y), fraction(bits.z), fraction(bits.w)};
}

DEVICE uint4 as_f64_fractions(uint4 bits) {
    const auto words = bit_cast<ulonglong2>(bits);
    return bit_cast<uint4>(double2{f64(words.x >> 11) * 0x1p-53, f64(words.y >> 11) * 0x1p-53});
}
