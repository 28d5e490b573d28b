// Segmented scans, for every form of segments.
#include "scan/scan.cuh"

SCAN_KERNEL(any_8, u8, BuiltIn<u8>, SEGMENTED)
SCAN_KERNEL(any_16, u16, BuiltIn<u16>, SEGMENTED)
SCAN_KERNEL(any_32, u32, BuiltIn<u32>, SEGMENTED)
SCAN_KERNEL(any_64, u64, BuiltIn<u64>, SEGMENTED)

SCAN_KERNEL(sum_32, u32, Sum<u32>, SEGMENTED)
SCAN_KERNEL(float_sum_32, u32, FloatSum<u32>, SEGMENTED)
