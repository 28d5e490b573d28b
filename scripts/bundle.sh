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
    local folder=${1:-bundle} parts=("${@:2}") part
    ((${#parts[@]})) || parts=(tests examples gpu-table cpu-table)
    use_toolkit
    for part in "${parts[@]}"; do
        case $part in
        tests) gather "$folder/tests" test --release --no-run "${gpu_features[@]}" "${gpu_tests[@]}" ;;
        examples) gather "$folder/examples" build --release "${gpu_features[@]}" --examples ;;
        gpu-table)
            build_peers "$folder/gpu"
            gather "$folder/gpu" build --release --features cuda --bench table
            ;;
        cpu-table) gather "$folder/cpu" build --release --bench table ;;
        *) echo "The parts are tests, examples, gpu-table and cpu-table." >&2 && exit 2 ;;
        esac
    done
    install scripts/run "$folder/run"
    echo "Copy $folder ($(du -sm "$folder" | cut -f1) MB) to the GPU host, and call its \`run\`."
}
