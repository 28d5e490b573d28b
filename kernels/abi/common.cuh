// What every kernel's arguments are made of. build/abi.rs translates this folder to Rust.
#pragma once
#include "types.cuh"

constexpr u32 WARP = 32;

// What a kernel stores in its stream's fault word, for the host's next wait to report.
constexpr u32 FAULT_BAD_OFFSETS = 1;
constexpr u32 FAULT_BAD_INDEX = 2;

// How many items a run has: `most`, or `*count` if there is one and it is less.
struct Length {
    u64 most;
    const u64* count;
};
