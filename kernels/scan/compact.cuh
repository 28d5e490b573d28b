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
DEVICE void gather_pieces(const Pass& pass, const Ranks& ranks, const Piece* items,
                          const Batch& batch) {
    constexpr u32 IN_FLIGHT = sizeof(Piece) <= 4 ? 8 : 32 / sizeof(Piece);
    const u32 pieces = u32(pass.item_bytes / sizeof(Piece));
    Piece* output = reinterpret_cast<Piece*>(batch.output) + batch.first_output * pieces;
    if (pieces == 1) return gather<IN_FLIGHT>(ranks, batch.first_rank, batch.count, items, output);

    const u32 team = min(pieces, blockDim.x), teams = blockDim.x / team;
    if (threadIdx.x >= team * teams) return;
#pragma unroll 1
    for (u32 piece = threadIdx.x % team; piece < pieces; piece += team) {
        in_batches<IN_FLIGHT / 2>(
            threadIdx.x / team, batch.count, teams,
            [&](u32 i) {
                return items[u64(ranks.position(batch.first_rank + i)) * pieces + piece];
            },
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

// Keeps the items whose flags are set. A partition needs every item, and so loads them in bulk.
template <bool PARTITION> struct ByFlags {
    static constexpr Reads READS = PARTITION ? Reads::BOTH : Reads::MARKS;
    static constexpr bool STAGES_ITEMS = PARTITION;

    static DEVICE void request(Loader& loader, const Pass& pass, const Tile& tile) {
        request_marks(loader, pass, tile, tile.end);
        if (STAGES_ITEMS) request_items(loader, pass, tile, shared_at<u8>(0));
    }

    static DEVICE void mark(const Pass& pass, const Tile& tile) { mark_staged(pass, tile.end); }
};

// Keeps the items for which a user's function holds.
template <class T, class Predicate> struct ByPredicate {
    static constexpr Reads READS = Reads::ITEMS;
    static constexpr bool STAGES_ITEMS = sizeof(T) <= MOST_STAGED_BYTES;

    static DEVICE void request(Loader& loader, const Pass& pass, const Tile& tile) {
        if (STAGES_ITEMS) request_items(loader, pass, tile, shared_at<T>(0));
    }

    static DEVICE void mark(const Pass& pass, const Tile& tile) {
        const T* items =
            STAGES_ITEMS ? shared_at<T>(0) : reinterpret_cast<const T*>(pass.input) + tile.origin;
        Bitmap(pass).fill_from(items, tile.end, [&](u32) {
            return [&](const T& item, u32 at) { return at < tile.end && Predicate{}(item); };
        });
    }
};

template <class Choice> DEVICE void compact(const Pass& pass, const CompactArgs& args) {
    // Load a tile, and mark what it keeps.
    const Schedule<Choice::READS> schedule(pass);
    if (schedule.is_spare()) return;
    Loader loader;
    const Turn turn = schedule.take_turn(Chain<Tally>::WORDS);
    const Tile tile = schedule.tile(turn);
    const Chain<Tally> tally(pass.scratch, turn);
    tally.wait_for_earlier(pass.layout.window);
    Choice::request(loader, pass, tile);
    schedule.fetch_ahead(turn);
    loader.wait();
    Choice::mark(pass, tile);
    __syncthreads();

    // Rank the marks.
    Ranks ranks(pass);
    ranks.count();
    tally.post({ranks.total});
    const Bytes items = item_bytes(pass, tile);
    // Once there is a kept item for each sector, the look-back can hide the wait for them all.
    const bool dense =
        args.rejected || u64(ranks.total) * SECTOR_BYTES >= tile.end * pass.item_bytes;
    if (pass.layout.fetches_items == FETCH_DENSE && dense && threadIdx.x == WARP) {
        prefetch_to_l2(items.start, items.count);
    }
    ranks.list_marked();
    if (args.rejected) ranks.list_unmarked(tile.end);
    const u64 earlier_marks = ranks.look_back(tally);
    if (threadIdx.x == 0 && turn.is_last()) *args.count = earlier_marks + ranks.total;

    // Write the outputs.
    if (args.indices) {
        return for_each_output<4>(
            earlier_marks, ranks.total, [&](i32 rank) { return ranks.position(rank); },
            [&](i32 rank, u32 position) {
                write_index(args, args.indices, earlier_marks + rank, tile.origin + position);
            });
    }
    const u8* source = Choice::STAGES_ITEMS ? shared_at<u8>(0) : items.start;
    Batch batch{0, ranks.total, args.kept, earlier_marks};
#pragma unroll 1
    for (u32 outputs = args.rejected ? 2 : 1; outputs > 0; outputs--) {
        with_width<VECTOR_BYTES>(args.piece_bytes, [&]<class Piece>(Piece*) {
            gather_pieces(pass, ranks, reinterpret_cast<const Piece*>(source), batch);
        });
        const u64 earlier_items =
            pass.backward ? schedule.len - tile.origin - tile.end : tile.origin;
        batch = {ranks.total, tile.end - ranks.total, args.rejected, earlier_items - earlier_marks};
    }
}

#define COMPACT_KERNEL(name, ...)                                                                  \
    extern "C" __global__ void __launch_bounds__(MOST_THREADS, 4)                                  \
        name(const __grid_constant__ CompactParams params) {                                       \
        compact<__VA_ARGS__>(params.pass, params.args);                                            \
    }
