// Moves a tile's items, in stable order, to where their digit says.
#pragma once
#include "sort/permute.cuh"
#include "sort/tile_order.cuh"

// The digit of one pass.
struct Digit {
    u32 low_bit;
    u32 last;

    DEVICE Digit(const DigitArgs& args, u32 pass)
        : low_bit(pass * args.digit_bits),
          last(u32(args.items.order.mask >> low_bit) & ((1 << args.digit_bits) - 1)) {
        low_bit += args.items.order.low_bit;
    }

    // `bits` are a key's, flipped but not shifted.
    template <class B> DEVICE u32 of(B bits) const { return u32(bits >> low_bit) & last; }
};

template <bool WIDE> struct WordOf {
    using Type = u32;
};
template <> struct WordOf<true> {
    using Type = u64;
};

// The block calls `count` and `arrange`, adds to `shifts`, and calls `scatter`.
//
// Keys alone need no positions to check their order by: they came in the order of their lower
// digits, so they must leave in the order of those and this one.
template <class B, bool STABLE, u32 BLOCK, u32 ITEMS> class DigitTile {
public:
    // Only these are used for more items than the blocks can hold.
    static constexpr bool IS_LONGEST = !TUNED || BLOCK == DIGIT_THREADS;
    using Target = typename WordOf<STABLE && IS_LONGEST>::Type;

private:
    static_assert(STABLE || sizeof(B) == 4);
    static constexpr u32 BATCH = sizeof(B) == 8 ? 4 : 6;
    using Share = WarpShare<ITEMS>;
    using Counters = TileCounters<ITEMS, BATCH>;

    // Padding has a counter of its own, since among keys alone it could not be told from a key.
    static constexpr u32 PADDING_BIN = DIGITS;

    // Shared memory has the counters, which the order replaces, and then one column.
    static constexpr u32 COLUMN_AT =
        4 * (ITEMS < FEWER_DIGIT_ITEMS ? FEWER_DIGIT_ITEMS : ITEMS) * BLOCK;
    static_assert(4 * (PADDING_BIN + 1) * (BLOCK / WARP + 1) <= COLUMN_AT);

    const Items& items;
    const Route& route;
    const u16& length;
    const Digit digit;
    const StableRank rank{0, digit.last + 1};
    Counters counters;
    B keys[ITEMS];

    // Calls `f(slot, wanted)` for each of the thread's slots, but for whole batches of padding.
    template <class F> DEVICE void for_each_slot(F f) const {
        constexpr u32 ROWS = ITEMS < DIGIT_ITEMS ? 3 : 4;
        const u32 thread = thread_id(), all = length;
        unrolled<div_ceil(ITEMS, ROWS)>([&](u32 batch) {
            if (batch * ROWS * BLOCK >= all) return;
            unrolled<ROWS>([&](u32 i) {
                const u32 first = (batch * ROWS + i) * BLOCK;
                if (first < ITEMS * BLOCK) f(thread + first, i32(first) < i32(all - thread));
            });
        });
    }

    // Writes a column, of which shared memory has a `Staged` for each position.
    template <class Staged, class W, class EntryIn>
    DEVICE void write_staged(W* to, u32 stride, EntryIn entry_in) const {
        for_each_slot([&](u32 slot, bool wanted) {
            const u32 entry = entry_in(slot);
            const Target target = shifts()[StableRank::bin_at(entry >> 16) % DIGITS] + slot;
            store_if(wanted, to + u64(target) * stride,
                     W(shared_at<Staged>(COLUMN_AT)[entry & 0xffff]));
        });
    }

    DEVICE void scatter_values(const EarlyValues<ITEMS>& values) const {
        const auto entry_in = [](u32 slot) { return shared_at<u32>(0)[slot]; };
        if (values.stage({.words_at = COLUMN_AT}).values_are_staged) {
            __syncthreads();
            write_staged<u32>(static_cast<u32*>(items.values[route.to]), 1, entry_in);
            return __syncthreads();
        }
        for_each_column(items, route, false, [&]<class W>(const Column<W>& column) {
            W* const staged = shared_at<W>(COLUMN_AT);
            if (sizeof(W) < 4 || column.from)
                Adjacent().stage(staged, column, length);
            else
                for (u32 i = thread_id(); i < length; i += BLOCK) staged[i] = column.at(i);
            wait_for_copies();
            __syncthreads();
            write_staged<W>(column.to, column.stride, entry_in);
            __syncthreads();
        });
    }

    DEVICE void scatter_keys_alone() const {
        const u32 unsorted_bits = 32 - digit.low_bit - bit_width(digit.last);
        write_in_order<ITEMS>(unsorted_bits, [&](auto entry_in) {
            with_keys<B>(items, route.to, [&]<class K>(K* all) {
                for_each_slot([&](u32 slot, bool wanted) {
                    const B bits = entry_in(slot);
                    store_if(wanted, all + Target(shifts()[digit.of(bits)] + slot),
                             K(from_ordered(items.order, bits)));
                });
            });
        });
    }

public:
    // For each digit, from the slot of an item to its target. The caller adds the first's target.
    DEVICE static Target* shifts() {
        __shared__ Target shifts[DIGITS];
        return shifts;
    }

    DEVICE DigitTile(const Items& items, const Route& route, const u16& length, Digit digit)
        : items(items), route(route), length(length), digit(digit) {}

    // Only adds the digits of the `length` keys from `start` on to `counts`.
    DEVICE void tally(u64 start, u32 length, u32* counts) {
        Adjacent().read_keys(items, {.from = route.from, .start = start}, length, keys);
        to_ordered<false>(items.order, keys, keys);
        Share(length).with_test([&](auto has) {
            unrolled<ITEMS>([&](u32 i) {
                if (has(i)) atomicAdd(counts + digit.of(keys[i]), 1);
            });
        });
    }

    // Calls `meanwhile` while the keys are on their way, and `on_digit(digit, lesser, items)` with
    // how many items have each digit.
    template <class Meanwhile, class OnDigit>
    DEVICE void count(Meanwhile meanwhile, OnDigit on_digit) {
        Adjacent().read_keys(items, route, length, keys);
        rank.clear();
        meanwhile();
        __syncthreads();
        if (Counters::is_busy(length)) {
            const Share share(length);
            if (STABLE)
                unrolled<ITEMS>(
                    [&](u32 i) { shared_at<B>(COLUMN_AT)[share.position(i)] = keys[i]; });
            to_ordered<false>(items.order, keys, keys);
            if (!STABLE && share.warp_has_padding())
                unrolled<ITEMS>([&](u32 i) { keys[i] = share.has(i) ? keys[i] : ~B(0); });
            counters.add(
                length, PADDING_BIN,
                [&]<u32 N>(u32 first, u32(&digits)[N]) {
                    unrolled<N>([&](u32 i) { digits[i] = digit.of(keys[first + i]); });
                },
                [first = rank.first_counter()](u32 bin) {
                    return first + StableRank::bin_offset(bin);
                });
            __syncwarp();
            if (own_lane() == 0)
                *shared_at<u32>(rank.first_counter() + StableRank::bin_offset(PADDING_BIN)) =
                    length;
        }
        rank.add_up<BLOCK / DIGITS>([&](u32 own, u32 slot, u32 counted) {
            shifts()[own] = -Target(slot);
            on_digit(own, slot, counted);
        });
    }

    DEVICE void arrange() {
        if constexpr (STABLE)
            counters.write_order(rank, length);
        else
            counters.write_entries(length, ~0u, [&](u32 i, auto) { return keys[i]; });
    }

    DEVICE void scatter() const {
        if constexpr (STABLE) {
            EarlyValues<ITEMS> values;
            values.request(items, route, Adjacent(), length);
            __syncthreads();
            write_in_order<ITEMS>(0, [&](auto entry_in) {
                with_keys<B>(items, route.to,
                             [&](auto* all) { write_staged<B>(all, 1, entry_in); });
            });
            scatter_values(values);
        } else {
            __syncthreads();
            scatter_keys_alone();
        }
    }
};
