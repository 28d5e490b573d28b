#include "sort/digits.cuh"

#define DIGIT_KERNEL(name, B, STABLE)                                                              \
    extern "C" __global__ void __launch_bounds__(DIGIT_THREADS, 1)                                 \
        name(const __grid_constant__ DigitArgs args) {                                             \
        sort_by_digits<B, STABLE>(args);                                                           \
    }

DIGIT_KERNEL(digits_keys_32, u32, false)
DIGIT_KERNEL(digits_stable_32, u32, true)
DIGIT_KERNEL(digits_stable_64, u64, true)
