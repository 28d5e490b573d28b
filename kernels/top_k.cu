#include "top_k/select.cuh"
#include "top_k/sift.cuh"

#define TOP_KERNEL(name, Args, bits)                                                               \
    extern "C" __global__ void __launch_bounds__(TOP_THREADS)                                      \
        name##_##bits(const __grid_constant__ Args args) {                                         \
        name<u##bits>(args);                                                                       \
    }

#define NARROW_KERNELS(name, Args)                                                                 \
    TOP_KERNEL(name, Args, 8) TOP_KERNEL(name, Args, 16) TOP_KERNEL(name, Args, 32)
#define TOP_KERNELS(name, Args) NARROW_KERNELS(name, Args) TOP_KERNEL(name, Args, 64)

TOP_KERNELS(find_minima, GroupArgs)
TOP_KERNELS(gather_candidates, GroupArgs)
TOP_KERNELS(emit_winners, GroupArgs)
TOP_KERNELS(find_digit, SelectArgs)
TOP_KERNELS(find_standing, SelectArgs)
TOP_KERNELS(emit_selected, SelectArgs)
NARROW_KERNELS(sift_candidates, SiftArgs)
NARROW_KERNELS(emit_sifted, SiftArgs)
