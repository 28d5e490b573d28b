//! Plain sequential references for every primitive.
