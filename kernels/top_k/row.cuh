// One row of a top-k.
#pragma once
#include "abi/top_k.cuh"
#include "sort/columns.cuh"
#include "sort/spans.cuh"

template <class K> class Row {
    const Items& items;
    const Span span;

public:
    DEVICE Row(const Items& items, const Spans& rows, u64 index)
        : items(items), span(rows, index, resolve(rows.len)) {}

    DEVICE u64 length() const { return span.count(); }

    // The ordered bits of columns `first`, `first + WARP` and so on. From `end` on they are the
    // greatest.
    template <u32 N> DEVICE void load(Bits<K> (&bits)[N], u64 first, u64 end) const {
        const K* const keys = static_cast<const K*>(items.keys[INPUT]) + span.start + first;
        const u32 left = min(end - min(end, first), u64(N * WARP));
        // Known here, which saves a shift for each key.
        KeyOrder order = items.order;
        order.unused_bits = 8 * (sizeof(Bits<K>) - sizeof(K));
        const auto load = [&](auto has) {
            unrolled<N>([&](u32 i) { bits[i] = has(i) ? keys[i * WARP] : 0; });
            unrolled<N>(
                [&](u32 i) { bits[i] = has(i) ? to_ordered<true>(order, bits[i]) : K(~K(0)); });
        };
        if (left > (N - 1) * WARP)
            load([](u32) { return true; });
        else
            load([&](u32 i) { return i * WARP < left; });
    }

    // Copies the key and value in `column` to item `target` of the output.
    DEVICE void emit(u64 column, u64 target) const {
        for_each_column(items, {INPUT, OUTPUT, span.start + column, target, column}, true,
                        []<class W>(const Column<W>& words) { *words.to = words.at(0); });
    }
};
