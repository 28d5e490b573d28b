//! TEMPORARY
pub type Selector = crate::pending::Pending;
