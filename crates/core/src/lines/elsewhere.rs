//! Other systems tell nothing about the pipe behind standard output, and leave its size as it is.

pub async fn reader_has_gone() -> bool {
    false
}

pub fn widen() {}

/// Always true here.
pub fn log_has_room() -> bool {
    true
}
