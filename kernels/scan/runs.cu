// The key of each run of equal keys, and its length if that is wanted.
#include "scan/compact.cuh"

// The carry whose value is the index at which the latest run starts.
using RunStart = Carry<u64, true>;

extern "C" __global__ void __launch_bounds__(MOST_THREADS, TUNED ? 5 : 4)
    runs(const __grid_constant__ CompactParams params) {
    const Pass& pass = params.pass;
    const CompactArgs& args = params.args;

    // Load a tile, and mark where runs start.
    const Schedule<Reads::MARKS> schedule(pass);
    if (schedule.is_spare()) return;
    Loader loader;
    const Turn turn =
        schedule.take_turn(Chain<Tally>::WORDS + (args.lengths ? Chain<RunStart>::WORDS : 0));
    const Tile tile = schedule.tile(turn);
    schedule.fetch_ahead(turn);
    request_marks<2>(loader, pass, tile, tile.end);
    loader.wait();
    Bitmap(pass).fill(pass, tile.end, [&](u32 index) {
        return staged_word(pass, index) | (tile.origin + index == 0);
    });
    __syncthreads();

    // Rank the marks.
    __shared__ u64 earlier_runs, open_run_start;
    const Ranks ranks(pass);
    const Chain<Tally> tally(pass.scratch, turn);
    tally.post({ranks.total});
    ranks.list_marked();
    const auto start_of = [&](u32 rank) { return tile.origin + ranks.position(rank); };
    if (args.lengths) __syncthreads();
    if (warp_id() == 0 && args.lengths) {
        const Chain<RunStart> starts(pass.scratch, turn, Chain<Tally>::WORDS);
        const RunStart latest{ranks.total ? start_of(ranks.total - 1) : 0, ranks.total};
        starts.post(latest);
        const u64 found = starts.look_back(Sum<u64>(), {}, {}, latest).value;
        if (lane_id() == 0) open_run_start = found;
    } else if (warp_id() == 1) {
        const u64 found = ranks.look_back(tally);
        if (lane_id() == 0) earlier_runs = found;
        if (lane_id() == 0 && turn.is_last()) *args.count = found + ranks.total;
    }
    __syncthreads();

    write_marked_keys(pass, ranks, args.kept, earlier_runs);
    if (!args.lengths) return;
    // Each mark ends the run before it, and the end of the keys ends the last.
#pragma unroll 1
    for (u32 rank = threadIdx.x; rank < ranks.total + turn.is_last(); rank += blockDim.x) {
        if (earlier_runs + rank == 0) continue;
        const u64 start = rank ? start_of(rank - 1) : open_run_start;
        const u64 end = rank < ranks.total ? start_of(rank) : schedule.len;
        write_index(args, args.lengths, earlier_runs + rank - 1, end - start);
    }
}
