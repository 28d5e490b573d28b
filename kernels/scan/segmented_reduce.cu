// Segmented reductions and reduce-by-key, for every form of segments.
#include "scan/segmented_reduce.cuh"

FOR_EACH_FOLD(SEGMENTED_REDUCE_KERNEL)
