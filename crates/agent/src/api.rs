//! `POST /v1/messages`.

use std::{env, net::IpAddr, time::Duration};

use deskhand_core::protocol::mark_broken_text;
use reqwest::{
    Client, RequestBuilder, Response, Url,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue},
    redirect,
};
use serde_json::Value;

use crate::{
    Error, Event, KEY_VARIABLE,
    reply::Reply,
    request::{BETAS, Request},
    retry,
};

const VERSION: &str = "2026-10-21";
const ANTHROPIC: &str = "https://api.anthropic.com";
/// Bytes in a response: many times the longest reply.
const RESPONSE_LIMIT: usize = 32 << 20;

/// The Messages API at some address, and a key to it.
#[derive(Clone)]
pub struct Api {
    client: Client,
    url: Url,
    key: String,
    authorization: HeaderValue,
    max_retries: u32,
}

struct Failure {
    error: Error,
    may_pass: bool,
    headers: HeaderMap,
}

impl Api {
    /// How often a failed request is tried again, unless that is changed.
    pub const DEFAULT_MAX_RETRIES: u32 = 2;

    /// The API with the key in `ANTHROPIC_API_KEY`; see [`with_key`](Self::with_key).
    pub fn from_env() -> Result<Self, Error> {
        Self::with_key(&env::var(KEY_VARIABLE).unwrap_or_default())
    }

    /// The API at `ANTHROPIC_BASE_URL`, or else Anthropic's own.
    pub fn with_key(key: &str) -> Result<Self, Error> {
        let base_url = env::var("ANTHROPIC_BASE_URL").ok().filter(|url| !url.trim().is_empty());
        Self::new(base_url.as_deref().unwrap_or(ANTHROPIC), key)
    }

    /// The API at `base_url`, through the system's proxy unless that is this machine.
    pub fn new(base_url: &str, key: &str) -> Result<Self, Error> {
        let key = Some(key.trim()).filter(|key| !key.is_empty()).ok_or(Error::MissingKey)?;
        let mut authorization =
            HeaderValue::try_from(format!("Bearer {key}")).map_err(|_| Error::MalformedKey)?;
        authorization.set_sensitive(true);
        let url = Url::parse(&format!("{}/v1/messages", base_url.trim().trim_end_matches('/')));
        let url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(Error::MalformedUrl)?;
        let (client, max_retries) = (client(&url)?, Self::DEFAULT_MAX_RETRIES);
        Ok(Self { client, url, key: key.into(), authorization, max_retries })
    }

    /// Sets how often a failed request is tried again.
    #[must_use]
    pub fn max_retries(self, max_retries: u32) -> Self {
        Self { max_retries, ..self }
    }

    pub(crate) async fn send(
        &self,
        request: &Request<'_>,
        report: &mut (dyn FnMut(Event) + Send),
    ) -> Result<Reply, Error> {
        let post = (self.client.post(self.url.clone()))
            .header(AUTHORIZATION, &self.authorization)
            .header(CONTENT_TYPE, "application/json")
            .header("anthropic-version", VERSION)
            .header("anthropic-beta", BETAS)
            .body(serde_json::to_vec(request).expect("a request is plain JSON"));
        let mut retries = 0;
        loop {
            match self.attempt(post.try_clone().expect("the body is in memory")).await {
                Ok(body) => {
                    return serde_json::from_slice(&mark_broken_text(&body))
                        .or(Err(Error::MalformedReply));
                }
                Err(failure) if failure.may_pass && retries < self.max_retries => {
                    let delay = retry::delay(retries, &failure.headers);
                    report(Event::Retrying { error: &failure.error, delay });
                    tokio::time::sleep(delay).await;
                    retries += 1;
                }
                Err(failure) => return Err(failure.error),
            }
        }
    }

    async fn attempt(&self, post: RequestBuilder) -> Result<Vec<u8>, Box<Failure>> {
        let failure = |error, status, headers| {
            Box::new(Failure { error, may_pass: retry::is_worthwhile(status, &headers), headers })
        };
        let response = post.send().await;
        let mut response = response.map_err(|error| failure(cut(error), None, HeaderMap::new()))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let message = match read(&mut response).await {
            Ok(body) if status.is_success() => return Ok(body),
            Err(error) if status.is_success() => return Err(failure(error, None, headers)),
            _ if status.is_redirection() => "a redirect, which the key does not follow".into(),
            body => explanation(&body.unwrap_or_default())
                .unwrap_or_else(|| status.canonical_reason().unwrap_or("no reason").into()),
        };
        // Some gateways repeat the key that they reject.
        let message = message.replace(&self.key, "[key]");
        Err(failure(Error::Status { status: status.as_u16(), message }, Some(status), headers))
    }
}

fn client(url: &Url) -> Result<Client, Error> {
    // It fails only if the program has already chosen a provider, which then serves.
    #[cfg(not(any(windows, target_vendor = "apple")))]
    #[allow(deprecated, reason = "it lacks post-quantum key exchange, but builds in seconds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .user_agent(concat!("deskhand/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(600));
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if is_local { builder.no_proxy() } else { builder }.build().map_err(cut)
}

async fn read(response: &mut Response) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(cut)? {
        if body.len() + chunk.len() > RESPONSE_LIMIT {
            return Err(Error::MalformedReply);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn explanation(body: &[u8]) -> Option<String> {
    Some(serde_json::from_slice::<Value>(body).ok()?["error"]["message"].as_str()?.into())
}

/// The address stays out, since it may hold a password.
fn cut(error: reqwest::Error) -> Error {
    Error::Connection(error.without_url().into())
}
