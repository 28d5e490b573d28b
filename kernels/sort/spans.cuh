// The caller's segments, which a run's first launch must check.
#pragma once
#include "sort/lists.cuh"

DEVICE u64 read_offset(const Spans& spans, u64 index) {
    return spans.offset_bytes == 4 ? static_cast<const u32*>(spans.offsets)[index]
                                   : static_cast<const u64*>(spans.offsets)[index];
}

// Segment `index`, cut to the first `len` items if it is a row. It may be reversed or out of range.
struct Span {
    u64 start;
    u64 end;

    DEVICE Span(const Spans& spans, u64 index, u64 len) {
        if (index >= spans.segments) {
            start = end = 0;
        } else if (!spans.offsets) {
            start = min(index * spans.row_pitch, len);
            end = min(start + spans.row_length, len);
        } else {
            start = read_offset(spans, index), end = read_offset(spans, index + 1);
        }
    }

    DEVICE u64 count() const { return end - start; }
    DEVICE bool fits(u64 len) const { return start <= end && end <= len; }
};

// Any later launches of the run then do nothing.
DEVICE void report_bad_offsets(const Lists& lists, u32* fault) {
    if (!lists.progress || atomicExch(&lists.progress->bad_offsets, 1) == 0)
        report_fault(fault, FAULT_BAD_OFFSETS);
}

// Lists a segment that is too long for a leaf. The scratch has room for buckets of `len` items in
// all. Offsets that change while they are read could pass their check and still give more.
DEVICE void list_long_segment(const Items& items, const Lists& lists, u32* fault, Span span,
                              u64 len) {
    if (atomicAdd(&lists.progress->listed_items, span.count()) + span.count() > len)
        report_bad_offsets(lists, fault);
    else
        list_bucket(lists, 0, input_bucket(items, lists, 0, span.start, span.count()));
}
