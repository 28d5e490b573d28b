// Finds a block's next tile, and starts to bring it in, while the block works on the current one.
#pragma once
#include "sort/split.cuh"

// A tile, with all that the workers would otherwise each work out.
struct TileWork {
    Split split;
    Tile tile; // of no items if there are no more tiles
    u32 split_index;
    u64* group_row;
    const u32* chunk_row;
    const u32* tile_row;
};

// The fetcher goes from a ticket to its split to its tile, each time during some phase of the
// workers' that it would otherwise sit out. The whole block makes every call.
template <class K, bool STABLE> class TileFeed {
    static constexpr u32 KEYS = 0, VALUES = 1;

    struct Queue {
        TileWork works[3]; // a slow warp may still be on the last tile when the next is described
        u32 ticket;        // of the tile after those
        u32 split_index;
        u32 tickets;
    };

    const PartitionArgs& args;
    Phase& phase;
    Landings& landings;
    u32 turn = 0;

    DEVICE static Queue& queue() {
        __shared__ Queue queue;
        return queue;
    }

    DEVICE TileWork& next() const { return queue().works[(turn + 1) % 3]; }
    DEVICE bool next_scatters() const {
        return next().tile.count &&
               (next().split.action == SCATTER || next().split.action == GUESS);
    }

    DEVICE void hold(u32 ticket) const {
        queue().ticket = ticket;
        if (ticket < queue().tickets) queue().split_index = args.split_of_tile[ticket];
    }

public:
    DEVICE TileFeed(const PartitionArgs& args, Phase& phase, u32 tickets, u32 first_ticket,
                    Landings& landings)
        : args(args), phase(phase), landings(landings) {
        if (threadIdx.x == WORKERS) queue().tickets = tickets, hold(first_ticket);
    }

    // After `describe_next`.
    DEVICE void take_ticket() const {
        if (threadIdx.x == WORKERS && next().tile.count) hold(atomicAdd(&phase.taken, 1));
    }

    // Turns the ticket into the next tile. A barrier must come before the requests.
    DEVICE void describe_next() const {
        if (!is_fetcher()) return;
        __syncwarp();
        TileWork& work = next();
        const u32 ticket = queue().ticket;
        const bool exists = ticket < queue().tickets;
        if (exists) put_split_word(work.split, fetch_split_word(args, queue().split_index));
        __syncwarp();
        if (lane_id() > 0) return;
        work.tile.count = 0;
        if (!exists) return;
        const Split& split = work.split;
        Tile tile(args, split, ticket - split.first_tile);
        if (split.action == SCATTER || split.action == GUESS) {
            tile.route.to = next_place(args.items, split);
            tile.route.target = 0;
        }
        const Counts<STABLE> counts(args, split);
        const u64 chunk = STABLE && split.chunks ? tile.index / split.chunk_tiles : 0;
        work.tile = tile, work.split_index = queue().split_index;
        work.group_row = counts.groups + chunk / GROUP_CHUNKS * counts.bins;
        work.chunk_row = counts.chunks + chunk * counts.bins;
        work.tile_row = counts.tiles + u64(tile.index) * counts.bins;
    }

    DEVICE void request_keys() const {
        if ((TUNED && !is_fetcher()) || !next_scatters()) return;
        landings.request(KEYS, 0, [&] { return next().tile.template keys<K>(args.items); });
    }

    DEVICE u32 values_at() const { return args.tile_items * sizeof(K) + 16; }
    DEVICE bool lands_values(u32 place) const {
        return args.landed_value_bytes && !values_are_positions(args.items, place);
    }

    DEVICE void request_values() const {
        const Tile& tile = next().tile;
        if (!STABLE || (TUNED && !is_fetcher()) || !next_scatters() ||
            !lands_values(tile.route.from))
            return;
        landings.request(VALUES, values_at(), [&] {
            const u8* const values = static_cast<const u8*>(args.items.values[tile.route.from]);
            return Landings::Range{values + tile.route.start * args.landed_value_bytes,
                                   tile.count * args.landed_value_bytes};
        });
    }

    DEVICE const K* receive_keys() { return landings.receive<K>(KEYS); }
    DEVICE const u8* receive_values() { return landings.receive<u8>(VALUES); }

    // Every step at once, for where there is no work to hide them behind.
    DEVICE void catch_up() const {
        describe_next();
        __syncthreads();
        request_keys(), request_values(), take_ticket();
    }

    // Makes the next tile the current one, and returns whether there is one.
    DEVICE bool advance() { return queue().works[++turn % 3].tile.count; }

    DEVICE const TileWork& work() const { return queue().works[turn % 3]; }
    DEVICE u32 tiles_taken() const { return turn - 1; }
};
