//! Runs Claude on a [`Toolset`](deskhand_core::toolset::Toolset): the Messages API loop.
//!
//! ```no_run
//! use deskhand_agent::{Agent, Api};
//! use deskhand_core::{Desktop, toolset::Toolset};
//!
//! # async fn example(desktop: Desktop) -> Result<(), Box<dyn std::error::Error>> {
//! let toolset = Toolset::builder(desktop)
//!     .confirm(|question| async move { Ok(!question.is_dangerous()) })
//!     .build()?;
//! let answer = Agent::new(Api::from_env()?, &toolset).run("Work out 17 * 23.").await;
//! toolset.close().await;
//! println!("{}", answer?);
//! # Ok(())
//! # }
//! ```

mod agent;
mod api;
mod error;
mod history;
mod reply;
mod request;
mod retry;

pub use agent::{Agent, Event};
pub use api::Api;
pub use error::Error;
pub use reply::Usage;

/// The model that is asked unless another is named.
pub const DEFAULT_MODEL: &str = "claude-sonnet-5";
/// The replies after which a run ends, unless another limit is set.
pub const DEFAULT_MAX_TURNS: u32 = 100;
/// The environment variable that holds the API key.
pub const KEY_VARIABLE: &str = "ANTHROPIC_API_KEY";
