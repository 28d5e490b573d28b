//! Users' own functions, as CUDA C++.

use crate::op::BuiltIn;

/// An operator or function in the form that a GPU runs.
#[derive(Clone, Debug)]
pub enum Code {
    BuiltIn(BuiltIn),
}
