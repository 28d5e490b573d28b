//! What only a GPU has: other libraries' streams and memory, graphs, and snippets.

mod cudarc_slices;
#[allow(dead_code, reason = "some of it serves only the other binaries")]
#[path = "../harness/driver.rs"]
mod driver;
mod glue;
mod graphs;
mod operators;
mod snippets;
mod streams;
mod support;
