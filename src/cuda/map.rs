//! TEMPORARY
pub type Mapper = crate::pending::Pending;
