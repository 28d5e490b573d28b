// Sums of integers into a wider type.
//
// The frame keeps the narrow items, so that a tile can be as long as in a scan of their type. Each
// warp then widens its part a row at a time, and writes the sums straight from registers.
#include "scan/operators.cuh"
#include "scan/schedule.cuh"

// What one lane widens at a time: the items of one vector of sums.
template <class Narrow, class Wide> struct alignas(Pack<Wide>::ITEMS * sizeof(Narrow)) NarrowPack {
    Narrow items[Pack<Wide>::ITEMS];
};

template <class Narrow, class Wide>
DEVICE void widening_scan(const WithOperands<ScanArgs, Wide>& params) {
    constexpr u32 ITEMS = Pack<Wide>::ITEMS, ROW = WARP * ITEMS;
    using C = Carry<Wide, false>;
    const Pass& pass = params.pass;
    const ScanArgs& args = params.args;
    const Sum<Wide> add;
    const auto widen = [sign = Wide(args.sign_bit)](Narrow item) { return (item ^ sign) - sign; };

    // Load a tile.
    const Schedule<Reads::ITEMS> schedule(pass);
    if (schedule.is_spare()) return;
    Loader loader;
    const Turn turn = schedule.take_turn(Chain<C>::WORDS);
    const Tile tile = schedule.tile(turn);
    Chain<C>(pass.scratch, turn).wait_for_earlier(pass.layout.window);
    request_items(loader, pass, tile, shared_at<Narrow>(0));
    pad_frame(pass, tile, Narrow(0));
    schedule.fetch_ahead(turn);
    loader.wait();

    // Find what comes before this warp's part.
    const Stretch stretch = Stretch::of_thread(pass, pass.backward);
    C mine{0};
    stretch.for_each_pack<Narrow>([&](u32, const Pack<Narrow>& pack) {
#pragma unroll
        for (const Narrow item : pack.items) mine.value += widen(item);
    });
    const C initial{params.initial.get()};
    const C before = carry_before_thread(add, pass.scratch, turn, C{0}, initial, mine);
    if (args.total && turn.is_last() && threadIdx.x == blockDim.x - 1) {
        *reinterpret_cast<Wide*>(args.total) = before.value + mine.value;
    }

    // Scan the part. Going backward, lane 0 has the end of each row.
    Wide* output = reinterpret_cast<Wide*>(args.output) + tile.origin;
    const u32 start = shuffle(stretch.first, 0), lanes_before = lane_id() * ITEMS;
    u32 at = pass.backward ? start + stretch.count - ITEMS - lanes_before : start + lanes_before;
    Wide before_row = shuffle(before.value, 0);
#pragma unroll 2
    for (u32 row = 0; row < stretch.count / ITEMS; row++, at += pass.backward ? 0 - ROW : ROW) {
        const auto narrow = shared_at<NarrowPack<Narrow, Wide>>(0)[at / ITEMS];
        Pack<Wide> pack;
#pragma unroll
        for (u32 i = 0; i < ITEMS; i++) pack.items[i] = widen(narrow.items[i]);
        const Wide sum = fold_pack(add, Wide(0), pack), through = warp_scan(add, C{sum}).value;
        Wide run = before_row + through - sum;
        before_row += shuffle(through, WARP - 1);

        pack = pack.reversed_if(pass.backward);
        scan_pack(add, run, pack, args.exclusive);
        PackPlace<Wide>{at, 0, tile.end}.store(output, pack.reversed_if(pass.backward));
    }
}

#define WIDENING_KERNEL(FROM, TO)                                                                  \
    OPERATOR_KERNEL(u##TO)                                                                         \
    sum_##FROM##_to_##TO(const __grid_constant__ WithOperands<ScanArgs, u##TO> params) {           \
        widening_scan<u##FROM>(params);                                                            \
    }

WIDENING_KERNEL(8, 32)
WIDENING_KERNEL(16, 32)
WIDENING_KERNEL(8, 64)
WIDENING_KERNEL(16, 64)
WIDENING_KERNEL(32, 64)
