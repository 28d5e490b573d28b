// Segmented reductions and reduce-by-key, for every form of segments.
#include "scan/segmented_reduce.cuh"

SEGMENTED_REDUCE_KERNEL(any_8, Combination<u8, BuiltIn<u8>>)
SEGMENTED_REDUCE_KERNEL(any_16, Combination<u16, BuiltIn<u16>>)
SEGMENTED_REDUCE_KERNEL(any_32, Combination<u32, BuiltIn<u32>>)
SEGMENTED_REDUCE_KERNEL(any_64, Combination<u64, BuiltIn<u64>>)

SEGMENTED_REDUCE_KERNEL(extreme_8, FirstExtreme<u8>)
SEGMENTED_REDUCE_KERNEL(extreme_16, FirstExtreme<u16>)
SEGMENTED_REDUCE_KERNEL(extreme_32, FirstExtreme<u32>)
SEGMENTED_REDUCE_KERNEL(extreme_64, FirstExtreme<u64>)

SEGMENTED_REDUCE_KERNEL(sum_32, Combination<u32, Sum<u32>>)
SEGMENTED_REDUCE_KERNEL(float_sum_32, Combination<u32, FloatSum<u32>>)
