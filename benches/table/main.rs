//! TEMPORARY
fn main() {}
