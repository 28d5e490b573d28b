//! The tests that every back end must pass.
//!
//! A *row* is a function that makes one kind of hard case for any list of primitives. [`conformance`]
//! crosses rows with families, so that a test has a name such as `sort::skew`.

pub mod errors;
pub mod floats;
pub mod large;
pub mod pipelines;
pub mod rows;
pub mod values;

/// Defines the suite in the current module, which must have a function `with_backend` that calls
/// its argument on a back end. Any rows that are named here join those of every family.
macro_rules! conformance {
    ($($extra:ident),*) => {
        use $crate::conformance::rows::*;

        conformance!(@family scan: scratch $($extra)*);
        conformance!(@family segmented_scan: scratch flags segments junk $($extra)*);
        conformance!(@rows shortcuts:
            every_kernel_by_length properties segments skewed_segments junk $($extra)*);
        conformance!(@family reduce: scratch $($extra)*);
        conformance!(@family segmented_reduce: scratch flags segments junk $($extra)*);
        conformance!(@family arg_extreme: scratch skew padding float_keys $($extra)*);
        conformance!(@family segmented_arg_extreme:
            scratch flags segments junk padding float_keys $($extra)*);
        conformance!(@family compact: every_kernel_by_length scratch flags $($extra)*);
        conformance!(@family runs: scratch segments $($extra)*);
        conformance!(@family operand_order: scratch flags segments junk $($extra)*);
        conformance!(@family filter: scratch flags $($extra)*);
        conformance!(@family map: every_kernel_of_glue scratch $($extra)*);
        conformance!(@family glue: every_kernel_of_glue junk $($extra)*);
        conformance!(@family sort: every_kernel_of_sort scratch
            skew padding float_keys bit_ranges methods millions long_skew $($extra)*);
        conformance!(@family segmented_sort: every_kernel_of_segments
            scratch skew padding float_keys bit_ranges segments junk size_classes giants $($extra)*);
        conformance!(@family top_k: every_kernel_of_top_k
            scratch skew padding float_keys bit_ranges methods every_k $($extra)*);
        conformance!(@family row_top_k: every_kernel_of_top_k
            scratch skew padding float_keys bit_ranges every_k $($extra)*);

        conformance!(@tests values: arithmetic scans rows segmented_scans reductions compaction
            runs sorts glue philox);
        conformance!(@tests errors: lengths capacity counts rows_and_bits sort_options offsets
            indices memory);
        conformance!(@tests floats: sums_are_within_their_bound products_are_within_their_bound
            results_repeat);
        conformance!(@tests pipelines: counts_chain one_off_calls plans_move_between_threads);
        conformance!(@tests large: sort_u16 sort_u32 sort_f32 sort_u64 sort_f64
            huge_sort_u32 huge_sort_f32 huge_sort_u64 huge_sort_f64);
    };
    (@family $family:ident: $($row:ident)*) => {
        conformance!(@rows $family:
            every_kind properties edges long reuse shifted counts bad_arguments $($row)*);
    };
    (@rows $family:ident: $($row:ident)*) => {
        mod $family {$(
            #[test]
            fn $row() {
                super::with_backend(|backend| {
                    let name = concat!(module_path!(), "::", stringify!($row));
                    let kinds = $crate::harness::primitives::$family();
                    super::$row(&mut $crate::harness::Tester::new(backend, name), &kinds);
                });
            }
        )*}
    };
    (@tests $module:ident: $($test:ident)*) => {
        mod $module {$(
            #[test]
            fn $test() {
                super::with_backend(|backend| $crate::conformance::$module::$test(backend).unwrap());
            }
        )*}
    };
}
