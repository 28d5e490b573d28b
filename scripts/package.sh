# Uses the crate as a stranger would. Sourced by `dev`, after toolkit.sh.

# readme_program N: the Nth block of Rust in the README.
readme_program() {
    awk -v wanted="$1" '/^```/ { inside = /^```rust/ && ++block == wanted; next } inside' "$root/README.md"
}

# check_dependent FOLDER SOURCE [KEEP]: runs the CPU program without `cuda`, and builds both programs
# with it. The folder KEEP gets a copy of those.
check_dependent() (
    mkdir -p "$1/src/bin"
    cd "$1"
    printf '[package]\nname = "dependent"\nedition = "2024"\n[dependencies]\nparprim = { %s }\n' "$2" >Cargo.toml
    cp "$root/Cargo.lock" .
    readme_program 1 >src/bin/cpu.rs
    readme_program 2 >src/bin/gpu.rs
    cargo run --bin cpu
    use_toolkit
    cargo build --bins --features parprim/cuda
    for program in cpu gpu; do
        if [[ ${3:-} ]]; then
            install -s -D "$CARGO_TARGET_DIR/debug/$program" "$3/readme-$program-${1##*/}"
        elif has_gpu; then
            "$CARGO_TARGET_DIR/debug/$program"
        fi
    done
)

# check_package [KEEP]: the git URL gives the last commit, and the package the working tree.
check_package() (
    outside=$(mktemp -d)
    trap 'rm -rf "$outside"' EXIT
    export CARGO_TARGET_DIR=$root/target/dependent
    rm -rf "$CARGO_TARGET_DIR/package"
    cargo package --allow-dirty --no-verify
    mkdir "$outside/parprim"
    tar -xf "$CARGO_TARGET_DIR"/package/parprim-*.crate -C "$outside/parprim" --strip-components=1
    check_dependent "$outside/by-package" 'path = "../parprim"' "$@"
    check_dependent "$outside/by-git" "git = \"file://$root\", rev = \"$(git rev-parse HEAD)\"" "$@"
    # A folder of its own, so that no build script has seen the toolkit.
    env -u CUDA_LIBRARY_PATH DOCS_RS=1 CARGO_TARGET_DIR="$root/target/docs-rs" \
        cargo doc --no-deps --all-features --manifest-path "$outside/parprim/Cargo.toml"
)
