// Whole scans.
#include "scan/scan.cuh"

FOR_EACH_BUILT_IN(SCAN_KERNEL, WHOLE)
