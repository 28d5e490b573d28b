//! TEMPORARY
pub type Sorter = crate::pending::Pending;
