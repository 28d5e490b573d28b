// What top-k's kernels and its host side share. docs/sort.md explains the method.
#pragma once
#include "abi/sort.cuh"

constexpr u32 TOP_THREADS = 256;
// A warp finds the least keys of this many items, or of one group if that is more.
constexpr u32 STRIP_ITEMS = 1024;
// The search for the kth key learns this many bits in each pass, with a thread for each digit.
constexpr u32 DIGIT_BITS = 8;

// For a small k: the first k items lie within the k groups of items whose least keys come first.
struct GroupArgs {
    Items items;
    Spans rows;
    void* bits;   // ordered bits: each group's least, and later all those of the chosen groups
    u32* chosen;  // for each row, the numbers of its k groups in increasing order
    u32* winners; // for each row, positions among its chosen groups' items, in sorted order
    u64* sifted;  // if there is a sifted list, its length
    u32 winners_pitch;
    u32 groups; // in a row
    u32 group_shift;
    u32 k;
};

// Keys that each thread sifts.
constexpr u32 SIFT_ITEMS = 16;

struct SiftArgs {
    GroupArgs groups; // whose chosen groups are in the order of their minima
    const void* sorted_minima;
    u64* list;
};

// What is known of a row's kth key.
struct Threshold {
    u64 bits;   // its leading bits
    u64 wanted; // how many of the keys with those bits are among the first k
};

// The digit counts of a row that several blocks share. All zero between launches.
struct Tally {
    u64 counts[1 << DIGIT_BITS];
    u32 arrivals;
};

// A chunk's keys before the kth key, and equal to it.
struct Standing {
    u64 less;
    u64 equal;
};

// For a large k: find the kth key digit by digit, then copy out what precedes it.
struct SelectArgs {
    Items items;
    Spans rows;
    Threshold* thresholds;
    Tally* tallies;
    Standing* standings;
    u64* outputs; // takes the number of items written
    u64 k;
    u64 chunk_items;
    u32 chunks;  // in a row, with a block for each
    u32 low_bit; // of this pass's digit
    u32 first_pass;
};
