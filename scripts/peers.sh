# Builds the libraries that the GPU benchmarks load. Sourced by `dev`, after toolkit.sh.

newer_cub=nvidia-cuda-cccl==13.3.5.0.6

# build_library OUTPUT FLAG... -- FILE...
# Compiles the .cu files and links them. An object is kept under a hash of all that went into it.
build_library() {
    local output=$1 objects=() headers=() file object
    local flags=(-O3 -std=c++20 "-arch=sm_${PARPRIM_PEER_ARCH:-90}" --extended-lambda
        -Werror=all-warnings -Xcompiler=-fPIC,-fvisibility=hidden,-O1)
    shift
    while [[ $1 != -- ]]; do flags+=("$1") && shift; done
    shift
    for file; do [[ $file == *.cu ]] || headers+=("$file"); done
    mkdir -p "$cache/objects" "$(dirname "$output")"
    for file; do
        [[ $file == *.cu ]] || continue
        object=$cache/objects/$({ nvcc --version && echo "${flags[@]}" && cat "$file" "${headers[@]}"; } |
            sha256sum | cut -c-24).o
        if [[ ! -f $object ]]; then
            echo "Compiling ${file#"$root"/} for $(basename "$output")" >&2
            nvcc "${flags[@]}" -c "$file" -o "$object.$$"
            mv "$object.$$" "$object"
        fi
        objects+=("$object")
    done
    c++ -shared -s "${objects[@]}" -o "$output" -Wl,--exclude-libs=ALL \
        -L"$CUDA_LIBRARY_PATH/lib" -L"$CUDA_LIBRARY_PATH/lib64" -lcudart_static -ldl -lrt -pthread
}

# build_tools FOLDER: the kernels that make, compare and time. They use no CUB.
build_tools() {
    build_library "$1/tools.so" -- "$root/benches/shared/gpu/tools.cu"
}

# build_peers FOLDER: the tools, and the same routes over the toolkit's CUB and over CUB 3.5.
build_peers() {
    local include=$cache/cub-3.5/nvidia/cu13/include/cccl
    [[ -d $include ]] || fetch_wheels "$cache/cub-3.5" "$newer_cub"
    build_tools "$1"
    build_library "$1/cub-toolkit.so" -- "$root"/benches/cub/* &
    build_library "$1/cub-3.5.so" "-I$include" -- "$root"/benches/cub/*
    wait $!
}
