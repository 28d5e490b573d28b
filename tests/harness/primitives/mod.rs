//! Each family of primitives, as a list of [`Kind`]s.

mod arg_extreme;
mod compact;
mod filter;
mod fold;
mod glue;
mod map;
mod reduce;
mod runs;
mod scan;
mod sort;
mod top_k;

use bytemuck::Zeroable;

use super::functions::last_non_zero;
use super::{Affine, Functions, Kind, Shear, Target};
use fold::Fold;

pub use arg_extreme::{arg_extreme, segmented_arg_extreme};
pub use compact::compact;
pub use filter::filter;
pub use glue::glue;
pub use map::map;
pub use reduce::{reduce, segmented_reduce};
pub use runs::runs;
pub use scan::{scan, segmented_scan};
pub use sort::{configure as configure_sort, segmented_sort, sort};
pub use top_k::{row_top_k, top_k};

pub fn families<B: Functions>() -> Vec<Vec<Kind<B>>> {
    built_in_families().into_iter().chain([operand_order(), filter(), map()]).collect()
}

/// The families that need no function of the user's.
pub fn built_in_families<B: Target>() -> Vec<Vec<Kind<B>>> {
    vec![
        scan(),
        segmented_scan(),
        reduce(),
        segmented_reduce(),
        arg_extreme(),
        segmented_arg_extreme(),
        compact(),
        runs(),
        glue(),
        sort(),
        segmented_sort(),
        top_k(),
        row_top_k(),
    ]
}

/// Scans and reductions that between them have each of a GPU's shortcuts.
pub fn shortcuts<B: Target>() -> Vec<Kind<B>> {
    let all = [scan(), segmented_scan(), reduce(), segmented_reduce()].into_iter().flatten();
    let is_wanted = |name: &str| name.contains("Add") || name.contains("Max");
    all.filter(|kind| kind.item_bytes >= 4 && is_wanted(&kind.name)).collect()
}

/// Every primitive that takes an operator, with ones that are not commutative.
pub fn operand_order<B: Functions>() -> Vec<Kind<B>> {
    let last = Fold::custom(0, |left, right| Fold::apply(last_non_zero, left, right));
    let then = Fold::custom(Affine::IDENTITY, |left, right| Fold::apply(Affine::then, left, right));
    let times = Fold::custom(Shear::zeroed(), |left, right| Fold::apply(Shear::times, left, right));
    vec![
        scan::whole(B::last_non_zero(), last),
        scan::whole(B::then(), then),
        scan::whole(B::times(), times),
        scan::segmented(B::last_non_zero(), last),
        scan::segmented(B::then(), then),
        reduce::whole(B::last_non_zero(), last),
        reduce::whole(B::times(), times),
        reduce::segmented(B::last_non_zero(), last),
        reduce::segmented(B::times(), times),
        runs::reduce_by_key::<B, u16, _, _>(B::then(), then),
    ]
}

/// Calls `$kind::<B, K>()` for every key type.
macro_rules! every_key {
    ($kind:ident) => {
        vec![
            $kind::<B, u8>(),
            $kind::<B, i8>(),
            $kind::<B, u16>(),
            $kind::<B, i16>(),
            $kind::<B, u32>(),
            $kind::<B, i32>(),
            $kind::<B, f32>(),
            $kind::<B, u64>(),
            $kind::<B, i64>(),
            $kind::<B, f64>(),
            #[cfg(feature = "half")]
            $kind::<B, half::f16>(),
            #[cfg(feature = "half")]
            $kind::<B, half::bf16>(),
        ]
    };
}
use every_key;
