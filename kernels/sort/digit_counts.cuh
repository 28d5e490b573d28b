// What a pass knows of each chunk's digits.
//
// An item goes after those of earlier chunks whose digit is no greater, and after those of other
// chunks whose digit is less. So each chunk says how many of its items are up to each digit. Those
// numbers are added up for groups of chunks, which leaves few for anyone to read.
#pragma once
#include "sort/lists.cuh"

class DigitCounts {
    const DigitArgs& args;
    const u32 pass;

    // Passes take turns at two tables of groups, each of which is 0 before its turn.
    DEVICE u32* up_to(u32 pass, u32 group, u32 digit) const {
        return &args.progress->groups[pass % 2 * MOST_GROUPS + group].up_to[digit];
    }

    DEVICE u32* in_chunk(u32 chunk, u32 digit) const {
        return args.chunk_counts + chunk * DIGITS + digit;
    }

public:
    DEVICE DigitCounts(const DigitArgs& args, u32 pass) : args(args), pass(pass) {}

    // The chunk has `items` with this digit, and `lesser` before them.
    DEVICE void publish(u32 chunk, u32 digit, u32 lesser, u32 items) const {
        *in_chunk(chunk, digit) = items;
        atomicAdd(up_to(pass, chunk / GROUP_CHUNKS, digit), lesser + items);
    }

    // Where the chunk's first item with this digit belongs, once all `chunks` are published.
    template <class Target> DEVICE Target first_target(u32 chunk, u32 chunks, u32 digit) const {
        constexpr u32 PITCH = sizeof(DigitGroup) / 4;
        const u32 group = chunk / GROUP_CHUNKS, groups = div_ceil(chunks, GROUP_CHUNKS);
        const u32* const mates = in_chunk(group * GROUP_CHUNKS, digit);
        const u32* const sums = up_to(pass, 0, digit);
        const auto in_group = [&](u32 i) {
            return load_if(i < groups, (i < group ? sums : sums - 1) + i * PITCH);
        };
        u32 parts[2 * GROUP_CHUNKS - 1];
        unrolled<GROUP_CHUNKS>([&](u32 i) { parts[i] = in_group(i); });
        unrolled<GROUP_CHUNKS - 1>([&](u32 i) {
            parts[GROUP_CHUNKS + i] = load_if(i < chunk % GROUP_CHUNKS, mates + i * DIGITS);
        });
        Target target = 0;
        unrolled<2 * GROUP_CHUNKS - 1>([&](u32 i) { target += parts[i]; });
#pragma unroll 8
        for (u32 i = GROUP_CHUNKS; i < groups; i++) target += in_group(i);
        return target;
    }

    // Once the pass is done with its table, the whole block clears these groups of it.
    DEVICE void clear(u32 first_group, u32 groups) const {
        clear_words(&args.progress->groups[pass % 2 * MOST_GROUPS + first_group],
                    groups * sizeof(DigitGroup));
    }
};
