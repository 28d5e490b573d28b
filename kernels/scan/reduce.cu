// Whole reductions.
#include "scan/reduce.cuh"

REDUCE_KERNEL(any_8, reduce, Combination<u8, BuiltIn<u8>>)
REDUCE_KERNEL(any_16, reduce, Combination<u16, BuiltIn<u16>>)
REDUCE_KERNEL(any_32, reduce, Combination<u32, BuiltIn<u32>>)
REDUCE_KERNEL(any_64, reduce, Combination<u64, BuiltIn<u64>>)

REDUCE_KERNEL(extreme_8, reduce, FirstExtreme<u8>)
REDUCE_KERNEL(extreme_16, reduce, FirstExtreme<u16>)
REDUCE_KERNEL(extreme_32, reduce, FirstExtreme<u32>)
REDUCE_KERNEL(extreme_64, reduce, FirstExtreme<u64>)

REDUCE_KERNEL(sum_32, reduce, Combination<u32, Sum<u32>>)
REDUCE_KERNEL(float_sum_32, reduce, Combination<u32, FloatSum<u32>>)
