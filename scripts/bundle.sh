# Gathers programs for a GPU host that has no Rust. Sourced by `dev`.

# gather FOLDER CARGO-ARG...: builds, and copies each program under the name of its target.
gather() {
    local folder=$1 messages name path
    shift
    mkdir -p "$folder"
    messages=$(cargo "$@" --message-format=json-render-diagnostics)
    while read -r name path; do
        install -s "$path" "$folder/$name"
    done < <(sed -n 's/.*"target":{[^}]*"name":"\([^"]*\)".*"executable":"\([^"]*\)".*/\1 \2/p' <<<"$messages")
}

# bundle [FOLDER [PART...]]
bundle() {
    local folder=${1:-bundle} parts=("${@:2}") part stage=$root/target/bundle
    ((${#parts[@]})) || parts=(tests examples docs gpu-table cpu-table)
    use_toolkit
    rm -rf "$stage"
    for part in "${parts[@]}"; do
        case $part in
        tests) gather "$stage/tests" test --release --no-run "${gpu_features[@]}" "${gpu_tests[@]}" ;;
        examples) gather "$stage/examples" build --release "${gpu_features[@]}" --examples ;;
        docs)
            # rustdoc hands its test program to the runner, and then deletes it.
            cargo test --release --doc "${gpu_features[@]}" --config \
                "target.'cfg(all())'.runner = ['install', '-s', '-D', '--backup=numbered', '-t', '$stage/doc-tests']"
            check_package "$stage/dependents"
            ;;
        gpu-table)
            build_peers "$stage/gpu"
            gather "$stage/gpu" build --release "${gpu_features[@]}" --bench table
            ;;
        cpu-table) gather "$stage/cpu" build --release --bench table ;;
        *) echo "The parts are tests, examples, docs, gpu-table and cpu-table." >&2 && exit 2 ;;
        esac
    done
    install -D scripts/run "$folder/run"
    if ((${#parts[@]} == 1)); then
        rm -f "$folder/programs.tar.xz"
        cp -r "$stage"/. "$folder"
    else
        # Most programs embed the same kernels, which an archive with a wide window holds once.
        tar -C "$stage" -c . | xz -T1 --lzma2=preset=1,dict=64MiB >"$folder/programs.tar.xz"
    fi
    echo "Copy $folder ($(du -sm "$folder" | cut -f1) MB) to the GPU host, and call its \`run\`."
}
