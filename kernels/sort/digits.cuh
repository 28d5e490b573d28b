// The kernel that sorts from the lowest digit up, with a stable pass for each.
//
// A pass has two phases. Blocks count the digits of chunks of tiles, and once all counts are in,
// they move the tiles. Neighbouring tiles write the same sectors, so they move at about the same
// time.
#pragma once
#include "sort/digit_counts.cuh"
#include "sort/digit_tile.cuh"

// How the items are cut up, and where the block is among them. It is in shared memory, since a tile
// needs every register. One thread changes it, between barriers.
struct DigitWalk {
    u64 len;
    u32 tiles;
    u32 chunk_tiles;
    u32 chunks;

    Route route;
    u32 tile;
    u32 chunk;
    u16 length; // 0 once there are no more
    u16 held;
    u16 held_tiles[MOST_CHUNKS];

    DEVICE void start(const DigitArgs& args) {
        len = resolve(args.len), tiles = div_ceil<u64>(len, args.tile_items);
        chunk_tiles = max(div_ceil(tiles, args.chunks), 1), chunks = div_ceil(tiles, chunk_tiles);
        held = 0;
    }

    // The tiles that the block has counted, last first, and then none.
    DEVICE u32 next_held() { return held ? held_tiles[--held] : tiles; }

    DEVICE u32 length_of(const DigitArgs& args, u32 tile) const {
        return tile < tiles ? items_in_tile(len, u64(tile) * args.tile_items, args.tile_items) : 0;
    }

    DEVICE void go_to(const DigitArgs& args, u32 next) {
        tile = next, chunk = chunk_tiles == 1 ? next : next / chunk_tiles,
        length = length_of(args, next);
        route.start = route.first_position = u64(next) * args.tile_items;
    }
};

DEVICE DigitWalk& digit_walk() {
    __shared__ DigitWalk walk;
    return walk;
}

template <class B, bool STABLE, u32 BLOCK, u32 ITEMS> class DigitPass {
    using Tile = DigitTile<B, STABLE, BLOCK, ITEMS>;
    using Target = typename Tile::Target;

    const DigitArgs& args;
    const u32 pass;
    DigitWalk& walk = digit_walk();
    const Digit digit{args, pass};
    const DigitCounts counts{args, pass};
    Tile tile{args.items, walk.route, walk.length, digit};

    // The last pass writes OUTPUT, and the others take turns.
    DEVICE u32 place_after(u32 passes) const {
        return passes == 0 ? INPUT : (args.passes - passes) % 2 ? SCRATCH : OUTPUT;
    }

    // The thread looks after the digit of its own number.
    DEVICE bool has_digit() const { return thread_id() <= digit.last; }

    DEVICE u32* earlier_in_chunk(u32 tile) const {
        return args.tile_counts + (u64(tile) << args.digit_bits) + thread_id();
    }

    // Each tile of a batch has a tally of its own, so that no warp waits for another.
    DEVICE void count_chunk(u32 chunk) {
        constexpr u32 BATCH = DIGIT_ITEMS * BLOCK / DIGITS;
        u32* const tallies = shared_at<u32>(0);
        const u32 end = min((chunk + 1) * walk.chunk_tiles, walk.tiles);
        u32 items = 0;
#pragma unroll 1
        for (u32 first = chunk * walk.chunk_tiles; first < end; first += BATCH) {
            const u32 tiles = min(end - first, BATCH);
            clear_words(tallies, 4 * DIGITS * tiles);
            __syncthreads();
#pragma unroll 1
            for (u32 i = 0; i < tiles; i++)
                tile.tally(u64(first + i) * args.tile_items, walk.length_of(args, first + i),
                           tallies + i * DIGITS);
            __syncthreads();
            for (u32 i = 0; i < tiles && has_digit(); i++) {
                *earlier_in_chunk(first + i) = items;
                items += tallies[i * DIGITS + thread_id()];
            }
            __syncthreads();
        }
        const BlockSum<u32> sum(items);
        __syncthreads();
        const u32 lesser = sum.before();
        if (has_digit()) counts.publish(chunk, thread_id(), lesser, items);
        __syncthreads();
    }

    // Where chunks have one tile, a block moves those that it counted. The last of them is then
    // still in order in its shared memory.
    DEVICE bool holds_tiles() const { return !Tile::IS_LONGEST || walk.chunk_tiles == 1; }

    // The next ticket is on its way while a held tile is put in order.
    DEVICE void count_chunks() {
        while (phase().ticket < phase().items) {
            const u32 chunk = phase().ticket;
            if (pass > 0 && chunk % GROUP_CHUNKS == 0)
                DigitCounts(args, pass - 1).clear(chunk / GROUP_CHUNKS, 1);
            if (holds_tiles())
                tile.count([] {}, [&](u32 digit, u32 lesser,
                                      u32 items) { counts.publish(chunk, digit, lesser, items); });
            else
                count_chunk(chunk);
            phase().report_now(1, BLOCK - 1);
            const u32 next = thread_id() == 0 ? phase().take_ticket() : 0;
            if (holds_tiles()) tile.arrange();
            if (thread_id() == 0) {
                if (holds_tiles()) walk.held_tiles[walk.held++] = chunk;
                if (next < walk.chunks) walk.go_to(args, next);
                phase().ticket = next;
            }
            __syncthreads();
        }
    }

    // Where the tile's first item with the thread's digit belongs.
    DEVICE Target first_target() const {
        if (!has_digit()) return 0;
        const u32 earlier = load_if(!holds_tiles(), earlier_in_chunk(walk.tile));
        return counts.first_target<Target>(walk.chunk, walk.chunks, thread_id()) + earlier;
    }

    DEVICE void prefetch_later_tile() const {
        constexpr u32 AHEAD = 16;
        if (!holds_tiles())
            prefetch_items(args.items.keys[walk.route.from],
                           walk.route.start + AHEAD * args.tile_items,
                           walk.length_of(args, walk.tile + AHEAD), args.items.key_bytes);
    }

    // Returns how many.
    DEVICE u32 move_tiles() {
        u32 moved = 0;
        for (; walk.length; moved++) {
            const Target target = first_target();
            if (!holds_tiles() || moved > 0) {
                tile.count([&] { prefetch_later_tile(); }, [](u32, u32, u32) {});
                tile.arrange();
            }
            if (has_digit()) Tile::shifts()[thread_id()] += target;
            const u32 next = thread_id() > 0 ? 0
                             : holds_tiles() ? walk.next_held()
                                             : phase().take_ticket();
            tile.scatter();
            if (thread_id() == 0) walk.go_to(args, next);
            __syncthreads();
        }
        return moved;
    }

public:
    DEVICE DigitPass(const DigitArgs& args, u32 pass) : args(args), pass(pass) {}

    DEVICE void run() {
        Phase* const phases = args.progress->phases + 2 * pass;
        phase().open(phases[0], [&](u32 ticket) {
            if (pass == 0) walk.start(args);
            walk.route = {place_after(pass), place_after(pass + 1)};
            walk.go_to(args, ticket);
            return walk.chunks;
        });
        count_chunks();
        phase().open(phases[1], [&](u32 ticket) {
            walk.go_to(args, holds_tiles() ? walk.next_held() : ticket);
            return walk.tiles;
        });
        const u32 moved = move_tiles();
        if (pass + 1 < args.passes) phase().report_now(moved, WARP);
    }
};

template <class B, bool STABLE, u32 BLOCK, u32 ITEMS>
DEVICE void run_passes(const DigitArgs& args) {
    require_threads(BLOCK);
    phase().start();
#pragma unroll 1
    for (u32 pass = 0; pass < args.passes; pass++)
        DigitPass<B, STABLE, BLOCK, ITEMS>(args, pass).run();
    if (!leaves_last(&args.progress->exits)) return;
    DigitCounts(args, args.passes - 1).clear(0, div_ceil(digit_walk().chunks, GROUP_CHUNKS));
    clear_words(args.progress, offsetof(DigitProgress, groups));
}

template <class B, bool STABLE> DEVICE void sort_by_digits(const DigitArgs& args) {
    if (args.partition) {
        if (thread_id() == 0) prefetch_line(&args.progress->yielded);
        wait_for_earlier_kernels();
        // Cleared here, the partition's blocks need not find out which of them is the last.
        if (blockIdx.x == 0) clear_words(args.partition, sizeof(Progress));
        if (!args.progress->yielded) return;
    }
    // A warp does the work of all its items, padding too, and much that it does for none.
    if constexpr (!TUNED)
        run_passes<B, STABLE, DIGIT_THREADS / 4, DIGIT_ITEMS>(args);
    else if (blockDim.x == DIGIT_THREADS)
        run_passes<B, STABLE, DIGIT_THREADS, sizeof(B) == 4 ? MOST_DIGIT_ITEMS : DIGIT_ITEMS>(args);
    else if (args.thread_items == DIGIT_ITEMS)
        run_passes<B, STABLE, DIGIT_THREADS / 2, DIGIT_ITEMS>(args);
    else if (args.thread_items == FEWER_DIGIT_ITEMS)
        run_passes<B, STABLE, DIGIT_THREADS / 2, FEWER_DIGIT_ITEMS>(args);
    else
        run_passes<B, STABLE, DIGIT_THREADS / 2, FEWEST_DIGIT_ITEMS>(args);
}
