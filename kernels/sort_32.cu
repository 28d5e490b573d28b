#include "sort/kernels.cuh"

SORT_KERNELS(u32)
