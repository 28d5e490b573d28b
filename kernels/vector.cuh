// The 16 bytes that one thread moves at a time.
#pragma once
#include "abi/units.cuh"

using Vector = uint4;

// The vector that starts `skew` bytes into `low`, which `high` follows.
DEVICE Vector shifted(const Vector& low, const Vector& high, u32 skew) {
    const u32 words[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    u32 by_two[6], by_one[5];
#pragma unroll
    for (u32 i = 0; i < 6; i++) by_two[i] = skew & 8 ? words[i + 2] : words[i];
#pragma unroll
    for (u32 i = 0; i < 5; i++) by_one[i] = skew & 4 ? by_two[i + 1] : by_two[i];
    const auto word = [&](u32 i) { return __funnelshift_r(by_one[i], by_one[i + 1], 8 * skew); };
    return {word(0), word(1), word(2), word(3)};
}

DEVICE u8 byte_of(const Vector& vector, u32 index) { return u8(shifted(vector, {}, index).x); }
