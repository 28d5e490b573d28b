//! What only a GPU has: other libraries' streams and memory, graphs, and snippets.

mod cudarc_slices;
mod glue;
mod graphs;
mod operators;
mod snippets;
mod streams;
mod support;
