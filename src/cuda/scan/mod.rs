//! The scan family: scans, reductions, compactions and runs.
