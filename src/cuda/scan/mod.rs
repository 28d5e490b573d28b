//! The scan family: scans, reductions, compactions and runs. `docs/scan.md` explains the method.

mod compact;
mod find;
mod marks;
mod operation;
mod pipeline;
mod prefix;
mod reduce;
mod scratch;
mod shape;
mod shortcut;
mod spares;
mod tuning;
mod work;

pub use compact::Compactor;
pub use find::Finder;
pub use prefix::Scanner;
pub use reduce::Reducer;
pub use spares::Spares;

/// The methods of [`Engine`](crate::engine::Engine) that an engine leaves to its pipeline.
macro_rules! pipeline_scratch {
    () => {
        fn scratch_bytes(&self) -> usize {
            self.0.scratch().bytes()
        }

        fn soil(&mut self, _: &Cuda) -> Result<()> {
            self.0.scratch_mut().soil()
        }
    };
}
use pipeline_scratch;
