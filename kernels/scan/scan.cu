// Whole scans. Sums of 32 bits have kernels of their own, which wait less on each join.
#include "scan/scan.cuh"

SCAN_KERNEL(any_8, u8, BuiltIn<u8>, WHOLE)
SCAN_KERNEL(any_16, u16, BuiltIn<u16>, WHOLE)
SCAN_KERNEL(any_32, u32, BuiltIn<u32>, WHOLE)
SCAN_KERNEL(any_64, u64, BuiltIn<u64>, WHOLE)

SCAN_KERNEL(sum_32, u32, Sum<u32>, WHOLE)
SCAN_KERNEL(float_sum_32, u32, FloatSum<u32>, WHOLE)
