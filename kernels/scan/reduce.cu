// Whole reductions.
#include "scan/reduce.cuh"

FOR_EACH_FOLD(REDUCE_KERNEL)
