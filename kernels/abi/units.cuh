// The units in which global memory moves.
#pragma once
#include "types.cuh"

constexpr u32 VECTOR_BYTES = 16;
constexpr u32 SECTOR_BYTES = 32;
constexpr u32 LINE_BYTES = 128;
