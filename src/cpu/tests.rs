use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    /// The level that this thread uses in place of the machine's best.
    pub static LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
}
