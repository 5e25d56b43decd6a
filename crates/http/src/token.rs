//! The bearer token that lets a client in.

use std::{fmt, io, str::FromStr};

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::IntoResponse,
};
use deskhand_core::secret;

use crate::{Invalid, hang_up};

/// The secret that lets a client in. `Debug` does not show it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// A new random token.
    pub fn generate() -> io::Result<Self> {
        secret::unguessable().map(Self)
    }

    /// The token itself.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    fn is_in(&self, headers: &HeaderMap) -> bool {
        let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        value.and_then(|value| value.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && secret::matches(token.trim(), &self.0)
        })
    }
}

/// Space around it does not count: a token often comes from a file that ends in a newline.
impl FromStr for Token {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let token = text.trim();
        if !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(Self(token.into()))
        } else {
            Err(Invalid("a token is printable ASCII with no spaces"))
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// Answers 401 to a request for any of `routes` that does not carry `token`.
pub fn require_token(routes: Router, token: Token) -> Router {
    routes.route_layer(middleware::from_fn(move |request: Request, next: Next| {
        let is_welcome = token.is_in(request.headers());
        async move {
            if is_welcome {
                return next.run(request).await;
            }
            let why = "send the server's token in the header `Authorization: Bearer TOKEN`";
            let refusal = hang_up(StatusCode::UNAUTHORIZED, why);
            ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
        }
    }))
}
