// Rust's names for the number types. No header here includes the standard library, so that NVRTC
// can compile them all.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;

// Whether this is the build for compute capability 9.0 with 227 KiB of shared memory.
constexpr bool TUNED = PARPRIM_TUNED;

#define DEVICE __device__ __forceinline__
