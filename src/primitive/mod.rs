//! The primitives, as the type parameters of [`Config`](crate::Config) and [`Plan`](crate::Plan).
//!
//! You need these names only to write down a plan's type, as for a field of a struct.

pub(crate) mod arg_extreme;
pub(crate) mod compact;
pub(crate) mod filter;
pub(crate) mod map;
pub(crate) mod reduce;
pub(crate) mod runs;
pub(crate) mod scan;
pub(crate) mod sort;
pub(crate) mod top_k;

pub use arg_extreme::ArgExtreme;
pub use compact::{Compact, FlagIndices};
pub use filter::{Filter, Find};
pub use map::{Map, Zip};
pub use reduce::Reduce;
pub use runs::{ReduceByKey, RunLengths, Unique};
pub use scan::Scan;
pub use sort::{Indices, KeysOnly, Payload, Sort, Values};
pub use top_k::TopK;
