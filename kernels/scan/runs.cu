// The key of each run of equal keys, and its length if that is wanted.
#include "scan/compact.cuh"

// The carry whose value is the index at which the latest run starts.
using RunStart = Carry<u64, true>;

extern "C" __global__ void __launch_bounds__(MOST_THREADS, 4)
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
    const Chain<Tally> tally(pass.scratch, turn);
    tally.wait_for_earlier(pass.layout.window);
    request_marks(loader, pass, tile, tile.end);
    schedule.fetch_ahead(turn);
    loader.wait();
    mark_staged_starts(pass, tile, tile.end);
    __syncthreads();

    // Rank the marks, and find where the run that reaches into this tile starts.
    Ranks ranks(pass);
    ranks.count();
    tally.post({ranks.total});
    const bool finds_start = args.lengths && warp_id() == 0;
    const Chain<RunStart> starts(pass.scratch, turn, Chain<Tally>::WORDS);
    RunStart latest{};
    if (finds_start) {
        if (ranks.total) latest = {tile.origin + Bitmap(pass).last_mark(), true};
        starts.post(latest);
    }
    ranks.list_marked();
    const u64 open_run_start =
        finds_start ? starts.look_back_to_mark(Sum<u64>(), {}, {}, latest).value : 0;
    const u64 earlier_runs = ranks.look_back(tally);
    if (threadIdx.x == 0 && turn.is_last()) *args.count = earlier_runs + ranks.total;

    write_marked_keys(pass, ranks, args.kept, earlier_runs);
    if (!args.lengths) return;

    const auto write_inner = [&]<class Index>(Index* lengths) {
        for_each_output<4>(
            u64(lengths) / sizeof(Index), max(ranks.total, 1u) - 1,
            [&](i32 rank) { return ranks.position(rank + 1) - ranks.position(rank); },
            [&](i32 rank, u32 length) { lengths[rank] = length; });
    };
    if (args.index_bytes == 8) {
        write_inner(reinterpret_cast<u64*>(args.lengths) + earlier_runs);
    } else {
        write_inner(reinterpret_cast<u32*>(args.lengths) + earlier_runs);
    }

    // The first mark ends a run from an earlier tile, and the end of the keys ends the last run.
    if (threadIdx.x != 0) return;
    if (ranks.total > 0 && earlier_runs > 0) {
        const u64 end = tile.origin + ranks.position(0);
        write_index(args, args.lengths, earlier_runs - 1, end - open_run_start);
    }
    if (turn.is_last() && schedule.len > 0) {
        const u64 start = latest.closed ? latest.value : open_run_start;
        write_index(args, args.lengths, earlier_runs + ranks.total - 1, schedule.len - start);
    }
}
