// The kernel that splits buckets, level by level, and sorts the leaves that come of them.
//
// Each level has three phases: divide the last level's splits, survey the buckets that this leaves,
// and do the jobs that those two list.
#pragma once
#include "sort/divide.cuh"
#include "sort/jobs.cuh"
#include "sort/survey.cuh"

template <class B, bool STABLE> DEVICE void run_levels(const PartitionArgs& args) {
    __shared__ u32 next_level; // 0 if it has no work
    const auto none = [](u32) { return 0; };
    phase().start();
    u32 level = 0;
    do {
        Level* const work = args.lists.progress->levels + level;
        if (level > 0) {
            phase().open(work->divide, none);
            phase().run([&](u32 index) { divide<STABLE>(args, level, index); });
        }
        phase().open(work->survey, [&](u32) { return is_root(args, level); });
        phase().run([&](u32 index) { survey<B, STABLE>(args, level, index); });

        phase().open(work->jobs, none);
        if (thread_id() == WARP)
            next_level = has_items(work[1].divide) | has_items(work[1].jobs) ? level + 1 : 0;
        const u32 done = run_jobs<B, STABLE>(args, level);
        if (next_level) phase().report(done);
    } while ((level = next_level));
}

template <class B, bool STABLE> DEVICE void partition(const PartitionArgs& args) {
    // With wide keys, the compiler would make use of it in ways that spill.
    if (sizeof(B) == 4) require_threads(THREADS);
    wait_for_earlier_kernels();
    let_next_kernel_start();
    Progress* const progress = args.lists.progress;
    if (!args.segmented || (progress->listed_items && !progress->bad_offsets))
        run_levels<B, STABLE>(args);
    if (!args.yielded) end_run(progress);
}
