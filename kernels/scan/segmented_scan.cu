// Segmented scans, for every form of segments.
#include "scan/scan.cuh"

FOR_EACH_BUILT_IN(SCAN_KERNEL, SEGMENTED)
