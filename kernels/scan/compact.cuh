// Compaction and its relatives: an output for each marked position.
#pragma once
#include "scan/ranks.cuh"
#include "scan/schedule.cuh"

// Some consecutive ranks of the list, and where their items go.
struct Batch {
    u32 first_rank, count;
    u8* output;
    u64 first_output;
};

// Copies the items of a batch from `items`, which is the place of position 0. No other item is
// read. Consecutive threads write consecutive pieces.
template <class Piece>
DEVICE void gather(const Pass& pass, const Ranks& ranks, const Piece* items, const Batch& batch) {
    constexpr u32 IN_FLIGHT = sizeof(Piece) <= 4 ? 8 : 32 / sizeof(Piece);
    const u32 pieces = u32(pass.item_bytes / sizeof(Piece));
    Piece* output = reinterpret_cast<Piece*>(batch.output) + batch.first_output * pieces;
    const u32 first_rank = batch.first_rank + (pass.backward ? batch.count - 1 : 0);
    const u32 rank_step = pass.backward ? ~0u : 1;
    const auto position = [&](u32 i) { return ranks.position(first_rank + i * rank_step); };

    if (pieces == 1) {
        // Starting early by this much makes each warp's stores fill whole sectors.
        const u32 lead = u32(u64(output) / sizeof(Piece)) % WARP;
        in_batches<IN_FLIGHT>(
            threadIdx.x - lead, batch.count, blockDim.x, [&](u32 i) { return items[position(i)]; },
            [&](u32 i, const Piece& item) { output[i] = item; });
        return;
    }
    const u32 team = min(pieces, blockDim.x), teams = blockDim.x / team;
    if (threadIdx.x >= team * teams) return;
#pragma unroll 1
    for (u32 piece = threadIdx.x % team; piece < pieces; piece += team) {
        in_batches<IN_FLIGHT / 2>(
            threadIdx.x / team, batch.count, teams,
            [&](u32 i) { return items[u64(position(i)) * pieces + piece]; },
            [&](u32 i, const Piece& part) { output[u64(i) * pieces + piece] = part; });
    }
}

DEVICE void write_index(const CompactArgs& args, u8* output, u64 at, u64 value) {
    if (args.index_bytes == 8) {
        reinterpret_cast<u64*>(output)[at] = value;
    } else {
        reinterpret_cast<u32*>(output)[at] = u32(value);
    }
}

// Keeps the items whose flags are set.
struct ByFlags {
    static constexpr Reads READS = Reads::MARKS;
    static constexpr bool STAGES_ITEMS = false;

    static DEVICE void request(const Loader& loader, const Pass& pass, const Tile& tile) {
        request_marks<2>(loader, pass, tile, tile.end);
    }

    static DEVICE u32 word(const Pass& pass, const Tile&, u32 index) {
        return staged_word(pass, index);
    }
};

// Keeps the items for which a user's function holds.
template <class T, class Predicate> struct ByPredicate {
    static constexpr Reads READS = Reads::ITEMS;
    static constexpr bool STAGES_ITEMS = sizeof(T) <= MOST_STAGED_BYTES;

    static DEVICE void request(const Loader& loader, const Pass& pass, const Tile& tile) {
        if (STAGES_ITEMS) request_items(loader, pass, tile, shared_at<T>(0));
    }

    // The function never sees padding.
    static DEVICE u32 word(const Pass& pass, const Tile& tile, u32 index) {
        const u32 first = 32 * index, count = min(tile.end - first, 32u);
        const T* items =
            first +
            (STAGES_ITEMS ? shared_at<T>(0) : reinterpret_cast<const T*>(pass.input) + tile.origin);
        if (STAGES_ITEMS && count == 32) return test_packs(items, test_pack);
        u32 marks = 0;
#pragma unroll 1
        for (u32 i = 0; i < count; i++) marks |= u32(bool(Predicate{}(items[i]))) << i;
        return marks;
    }

    static DEVICE u32 test_pack(const T* at) {
        const Pack<T> pack = Pack<T>::load(at);
        u32 marks = 0;
#pragma unroll
        for (u32 i = 0; i < Pack<T>::ITEMS; i++)
            marks |= u32(bool(Predicate{}(pack.items[i]))) << i;
        return marks;
    }
};

template <class Choice> DEVICE void compact(const Pass& pass, const CompactArgs& args) {
    // Load a tile, and mark what it keeps.
    const Schedule<Choice::READS> schedule(pass);
    if (schedule.is_spare()) return;
    Loader loader;
    const Turn turn = schedule.take_turn(Chain<Tally>::WORDS);
    const Tile tile = schedule.tile(turn);
    schedule.fetch_ahead(turn);
    Choice::request(loader, pass, tile);
    loader.wait();
    Bitmap(pass).fill(pass, tile.end, [&](u32 index) { return Choice::word(pass, tile, index); });
    __syncthreads();

    // Rank the marks.
    __shared__ u64 earlier_marks;
    const Ranks ranks(pass);
    const Chain<Tally> tally(pass.scratch, turn);
    tally.post({ranks.total});
    const Bytes items = item_bytes(pass, tile);
    // Once there is a kept item for each sector, the look-back can hide the wait for them all.
    const bool dense = args.rejected || ranks.total * 32ull >= tile.end * pass.item_bytes;
    if (!Choice::STAGES_ITEMS && dense && threadIdx.x == WARP)
        prefetch_to_l2(items.start, items.count);
    ranks.list_marked();
    if (args.rejected) ranks.list_unmarked();
    if (warp_id() == 0) {
        const u64 found = ranks.look_back(tally);
        if (lane_id() == 0) earlier_marks = found;
        if (lane_id() == 0 && turn.is_last()) *args.count = found + ranks.total;
    }
    __syncthreads();

    // Write the outputs.
    if (args.indices) {
#pragma unroll 1
        for (u32 rank = threadIdx.x; rank < ranks.total; rank += blockDim.x) {
            write_index(args, args.indices, earlier_marks + rank,
                        tile.origin + ranks.position(rank));
        }
        return;
    }
    const u8* source = Choice::STAGES_ITEMS ? shared_at<u8>(0) : items.start;
    Batch batch{0, ranks.total, args.kept, earlier_marks};
#pragma unroll 1
    for (u32 outputs = args.rejected ? 2 : 1; outputs > 0; outputs--) {
        with_width<VECTOR_BYTES>(args.piece_bytes, [&]<class Piece>(Piece*) {
            gather(pass, ranks, reinterpret_cast<const Piece*>(source), batch);
        });
        const u64 earlier_items =
            pass.backward ? schedule.len - tile.origin - tile.end : tile.origin;
        batch = {ranks.total, tile.end - ranks.total, args.rejected, earlier_items - earlier_marks};
    }
}

struct CompactParams {
    Pass pass;
    CompactArgs args;
};

#define COMPACT_KERNEL(name, ...)                                                                  \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS, TUNED ? 6 : 4)                      \
        name(const __grid_constant__ CompactParams params) {                                       \
        compact<__VA_ARGS__>(params.pass, params.args);                                            \
    }
