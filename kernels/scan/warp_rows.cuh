// Scans of items in registers. Each warp has some consecutive rows, of one pack for each lane.
#pragma once
#include "scan/block.cuh"

template <class T, u32 ROWS> class WarpRows {
public:
    using C = Carry<T, false>;

    DEVICE WarpRows(const T& identity, bool backward) : identity(identity), backward(backward) {}

    // Returns all the warp's items combined. `pack_of(row)` loads this lane's pack.
    template <class Op, class PackOf> DEVICE C load(const Op& op, PackOf pack_of) {
#pragma unroll
        for (u32 row = 0; row < ROWS; row++) packs[row] = pack_of(row);
        C total{identity};
#pragma unroll
        for (u32 row = 0; row < ROWS; row++) {
            packs[row] = packs[row].reversed_if(backward);
            const C through = warp_scan(op, C{fold_pack(op, identity, packs[row])});
            before[row] = join(op, total, exclusive_of(through, C{identity})).value;
            total = join(op, total, shuffle(through, WARP - 1));
        }
        return total;
    }

    // Writes the scan from `start`, and returns its value after this lane's last pack.
    // `place(row)` is that of the pack in `output`.
    template <class Op, class Place>
    DEVICE T store(const Op& op, const T& start, bool exclusive, T* output, Place place) {
        T run;
#pragma unroll
        for (u32 row = 0; row < ROWS; row++) {
            run = op(start, before[row]);
            scan_pack(op, run, packs[row], exclusive);
            place(row).store(output, packs[row].reversed_if(backward));
        }
        return run;
    }

private:
    T identity;
    bool backward;
    Pack<T> packs[ROWS];
    T before[ROWS];
};
