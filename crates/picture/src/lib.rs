//! Deskhand's picture.
