//! Turns a seed into a call of any primitive on any back end, and compares the outcome with `gold`.
//!
//! A [`Kind`] is a primitive with its types, and a [`Case`] is everything else about a call. The two
//! give a [`Script`]: each buffer before and after. A [`Tester`] lays the script out among canaries,
//! runs it, and compares every byte. So a test is a loop over cases, and serves every primitive.

mod args;
mod case;
#[cfg(feature = "cuda")]
pub mod driver;
mod effort;
mod flags;
pub mod functions;
mod keys;
mod kind;
mod number;
pub mod primitives;
mod rng;
mod script;
mod segments;
#[cfg(feature = "cuda")]
mod snippets;
mod stage;
mod target;
mod tester;
pub mod word;

pub use args::Args;
pub use case::{Case, Options};
pub use effort::{Effort, variable};
pub use flags::{FlagFormat, Pattern};
pub use functions::{Affine, Functions, Shear};
pub use keys::Keys;
pub use kind::{Kind, Runner, Scratch};
pub use number::{Described, Number};
pub use rng::{Rng, mix};
pub use script::{Role, Script};
pub use segments::{Cut, Form, Shape};
pub use stage::{Due, Stage};
pub use target::Target;
pub use tester::Tester;
pub use word::{LEFT_ALONE, Word};
