#include "scan/short_sums.cuh"

SHORT_SUM_KERNELS(short_scan, ScanArgs, OffsetCuts)
