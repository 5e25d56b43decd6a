//! Making and comparing secrets.

use std::io;

use subtle::ConstantTimeEq;

/// Bytes from the system's random source.
pub fn bytes<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

/// 128 random bits, as 32 hexadecimal digits.
pub fn unguessable() -> io::Result<String> {
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes()?)))
}

/// Whether `given` is `secret`. The time taken tells nothing of it but its length.
pub fn matches(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}
