// The block's dynamic shared memory.
#pragma once
#include "types.cuh"

// The part that starts at byte `at`.
template <class T> DEVICE T* shared_at(u32 at) {
    extern __shared__ __align__(128) u8 dynamic_shared[];
    return reinterpret_cast<T*>(dynamic_shared + at);
}
