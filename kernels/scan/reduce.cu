// Whole reductions.
#include "scan/reduce.cuh"

REDUCE_KERNEL(any_8, Combination<u8, BuiltIn<u8>>)
REDUCE_KERNEL(any_16, Combination<u16, BuiltIn<u16>>)
REDUCE_KERNEL(any_32, Combination<u32, BuiltIn<u32>>)
REDUCE_KERNEL(any_64, Combination<u64, BuiltIn<u64>>)

REDUCE_KERNEL(extreme_8, FirstExtreme<u8>)
REDUCE_KERNEL(extreme_16, FirstExtreme<u16>)
REDUCE_KERNEL(extreme_32, FirstExtreme<u32>)
REDUCE_KERNEL(extreme_64, FirstExtreme<u64>)

REDUCE_KERNEL(sum_32, Combination<u32, Sum<u32>>)
REDUCE_KERNEL(float_sum_32, Combination<u32, FloatSum<u32>>)
