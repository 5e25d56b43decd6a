//! `deskhand run`.

use std::io::{self, Write};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use deskhand_agent::{Agent, Api, DEFAULT_MAX_TURNS, DEFAULT_MODEL, Error};
use deskhand_core::{Driver, toolset::Toolset};

use crate::{flags::DesktopFlags, process, prompt, signals::stop_requested, steps};

const REMEDY: &str = "The user can run `deskhand run` in a terminal, answer in the live view \
                      (--view), or start it with --confirm never";

#[derive(Args)]
#[command(after_help = "The key comes from ANTHROPIC_API_KEY, and another address for the API \
                        from ANTHROPIC_BASE_URL.")]
pub struct Run {
    /// What to do, in plain words
    task: String,

    /// The model, which must support computer_toolset_20260801
    #[arg(long, env = "DESKHAND_MODEL", default_value = DEFAULT_MODEL, value_name = "NAME")]
    model: String,

    /// The replies after which to give up
    #[arg(long, env = "DESKHAND_MAX_TURNS", default_value_t = DEFAULT_MAX_TURNS, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_turns: u32,

    /// How often to try a failed request again
    #[arg(long, env = "DESKHAND_MAX_RETRIES", value_name = "N")]
    #[arg(default_value_t = Api::DEFAULT_MAX_RETRIES)]
    max_retries: u32,

    #[command(flatten)]
    desktop: DesktopFlags,
}

impl Run {
    pub async fn run(self, key: &str) -> Result<()> {
        process::guard_memory()?;
        ensure!(!self.task.trim().is_empty(), Error::EmptyTask);
        let api = Api::with_key(key)?.max_retries(self.max_retries);
        let stop = stop_requested()?;
        let mut setup = self.desktop.setup()?;
        setup.gate.remedy = Some(REMEDY);
        let toolset = Toolset::from_session(setup.session(), prompt::on_terminal())?;

        let agent = Agent::new(api, &toolset).model(self.model.trim()).max_turns(self.max_turns);
        let mut shown = steps::Steps::new();
        let mut agent = agent.on_event(move |event| shown.show(event));
        let work = async {
            // A desktop that cannot start should cost no tokens.
            steps::tell(format_args!("Working on {}", toolset.driver().start().await?));
            let answer = agent.run(&self.task).await;
            // This waits for a person who is using the desktop, which a signal does not.
            toolset.close().await;
            anyhow::Ok(answer?)
        };
        let answer = tokio::select! {
            biased;
            () = stop => Err(anyhow!("interrupted")),
            answer = work => answer,
        };
        toolset.driver().close().await;

        let told = answer.and_then(|it| Ok(writeln!(io::stdout(), "{}", steps::printable(&it))?));
        steps::tell(format_args!("Tokens: {}", agent.usage()));
        told
    }
}
