# Finds a CUDA toolkit, or fetches NVIDIA's pinned compiler. Sourced by `dev`, which sets $root.

cache=${PARPRIM_CACHE:-$root/.cache}
wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
    nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 nvidia-cuda-nvrtc==13.0.88)

# fetch_wheels FOLDER REQUIREMENT...
fetch_wheels() {
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$@" >&2
}

# The wheels have no driver library to link against, so this makes one of empty functions.
# It is for the linker alone and must never be on a run-time path.
make_driver_stub() {
    mkdir -p "$1/lib64/stubs"
    grep -ohE '\bcu[A-Z]\w*' "$1/include/cuda.h" | sort -u | sed 's/.*/extern "C" void &() {}/' |
        c++ -x c++ -shared -fPIC -Wl,-soname,libcuda.so.1 -o "$1/lib64/stubs/libcuda.so" -
}

# Points cust, cudarc and build.rs at a toolkit, and the loader at its NVRTC.
use_toolkit() {
    local toolkit fetched=$cache/toolkit/nvidia/cu13
    for toolkit in "${CUDA_LIBRARY_PATH:-}" /usr/local/cuda /opt/cuda "$fetched"; do
        [[ -n $toolkit && -x $toolkit/bin/nvcc ]] && break
    done
    if [[ $toolkit == "$fetched" && ! -f $toolkit/lib64/stubs/libcuda.so ]]; then
        echo "No CUDA toolkit found: fetching NVIDIA's compiler into $cache/toolkit" >&2
        fetch_wheels "$cache/toolkit" "${wheels[@]}"
        make_driver_stub "$toolkit"
    fi
    export CUDA_LIBRARY_PATH=$toolkit PARPRIM_KERNEL_CACHE=$cache/kernels PATH=$toolkit/bin:$PATH
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$toolkit/lib:$toolkit/lib64
}
