//! A plain, sequential reference for every primitive: what each back end must return.
//!
//! Nothing here is fast, and nothing shares an algorithm with a back end. Use it to test code that
//! is built on the primitives.
//!
//! A segmented primitive is the plain one applied to each range that [`segments`] gives:
//!
//! ```
//! use parprim::{gold, op::Add};
//!
//! let items = [1, 2, 3, 4, 5];
//! let segments = gold::segments::by_offsets(&[0u32, 3, 3, 5], items.len())?;
//! let sums: Vec<_> = segments.into_iter().map(|range| gold::reduce(&Add, &items[range])).collect();
//! assert_eq!(sums, [6, 0, 9]);
//! # Ok::<(), parprim::Error>(())
//! ```

mod arg_extreme;
mod compact;
mod filter;
mod glue;
mod map;
mod order;
mod random;
mod reduce;
mod runs;
mod scan;
pub mod segments;
mod sort;
mod top_k;

pub use arg_extreme::{arg_max, arg_min};
pub use compact::{bit_flags, compact, flag_indices, partition};
pub use filter::{filter, find};
pub use glue::{fill, gather, iota, scatter};
pub use map::{map, zip};
pub use order::{Order, Ordered};
pub use random::{FromRandom, philox, random};
pub use reduce::reduce;
pub use runs::{reduce_by_key, run_lengths, unique};
pub use scan::{ScanMode, scan, scan_with_total};
pub use sort::{argsort, sort, sort_pairs};
pub use top_k::top_k;

/// Runs the examples of the page that this module is the code of.
#[cfg(doctest)]
#[doc = include_str!("../docs/semantics.md")]
struct Semantics;
