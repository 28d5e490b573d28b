// Compaction, partition and the indices of set flags, for items of any size.
#include "scan/compact.cuh"

COMPACT_KERNEL(compact_by_flags, ByFlags<false>)
COMPACT_KERNEL(partition_by_flags, ByFlags<true>)
