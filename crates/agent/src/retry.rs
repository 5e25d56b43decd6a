//! When to try a request again, by the rules of the official SDKs.

use std::time::{Duration, SystemTime};

use reqwest::{StatusCode, header::HeaderMap};

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(8);

/// Whether a failure may pass. `status` is `None` if no whole response came.
pub fn is_worthwhile(status: Option<StatusCode>, headers: &HeaderMap) -> bool {
    match header(headers, "x-should-retry") {
        Some("true") => true,
        Some("false") => false,
        _ => status.is_none_or(|status| matches!(status.as_u16(), 408 | 409 | 429 | 500..)),
    }
}

/// The wait before the next try, after `retries` earlier retries.
pub fn delay(retries: u32, headers: &HeaderMap) -> Duration {
    requested(headers).filter(|delay| !delay.is_zero()).unwrap_or_else(|| {
        let random = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
        let doubled = FIRST_DELAY.saturating_mul(2u32.saturating_pow(retries));
        doubled.min(LONGEST_DELAY).mul_f64(1.0 - random / 4.0)
    })
}

fn requested(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    match number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        None => {
            let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).ok()
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn the_status_decides_unless_the_server_says() {
        let retried =
            |status, pairs: &[_]| is_worthwhile(StatusCode::from_u16(status).ok(), &headers(pairs));
        assert!([408, 409, 429, 500, 529].iter().all(|&status| retried(status, &[])));
        assert!(![307, 400, 401, 404, 413].iter().any(|&status| retried(status, &[])));
        assert!(retried(400, &[("x-should-retry", "true")]));
        assert!(!retried(529, &[("x-should-retry", "false")]));
    }

    #[test]
    fn the_wait_is_what_the_server_asks_or_else_doubles() {
        let soon = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        for (retries, pairs, range) in [
            (0, &[][..], 0.375..=0.5),
            (2, &[], 1.5..=2.0),
            (u32::MAX, &[], 6.0..=8.0),
            (0, &[("retry-after", "90")], 90.0..=90.0),
            (0, &[("retry-after", "90"), ("retry-after-ms", "250")], 0.25..=0.25),
            (0, &[("retry-after", &soon)], 3000.0..=3600.0),
            (0, &[("retry-after", "0")], 0.375..=0.5),
            (0, &[("retry-after", "-1")], 0.375..=0.5),
            (0, &[("retry-after", "NaN")], 0.375..=0.5),
        ] {
            let seconds = delay(retries, &headers(pairs)).as_secs_f64();
            assert!(range.contains(&seconds), "{seconds} after {retries} with {pairs:?}");
        }
    }
}
