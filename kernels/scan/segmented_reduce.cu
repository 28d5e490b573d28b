// Segmented reductions and reduce-by-key, for every form of segments.
#include "scan/segmented_reduce.cuh"

REDUCE_KERNEL(any_8, segmented_reduce, Combination<u8, BuiltIn<u8>>)
REDUCE_KERNEL(any_16, segmented_reduce, Combination<u16, BuiltIn<u16>>)
REDUCE_KERNEL(any_32, segmented_reduce, Combination<u32, BuiltIn<u32>>)
REDUCE_KERNEL(any_64, segmented_reduce, Combination<u64, BuiltIn<u64>>)

REDUCE_KERNEL(extreme_8, segmented_reduce, FirstExtreme<u8>)
REDUCE_KERNEL(extreme_16, segmented_reduce, FirstExtreme<u16>)
REDUCE_KERNEL(extreme_32, segmented_reduce, FirstExtreme<u32>)
REDUCE_KERNEL(extreme_64, segmented_reduce, FirstExtreme<u64>)

REDUCE_KERNEL(sum_32, segmented_reduce, Combination<u32, Sum<u32>>)
REDUCE_KERNEL(float_sum_32, segmented_reduce, Combination<u32, FloatSum<u32>>)
