//! Running on the streams and memory of other CUDA libraries.

mod cust;
mod raw;
