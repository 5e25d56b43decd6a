//! Deskhand's keys.
