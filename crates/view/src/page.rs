//! The two pages, each put together from its files into one that needs no other.

use base64_simd::STANDARD as BASE64;
use deskhand_core::protocol::Tool;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

macro_rules! web {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../web/", $file))),+) };
}

/// A page, and the content security policy that lets only its own script and style run.
pub struct Page {
    pub html: String,
    pub policy: String,
}

impl Page {
    pub fn live() -> Self {
        let script = web!("dom.js", "words.js", "timeline.js", "link.js", "input.js", "live.js");
        Self::assemble(web!("live.html"), script, "connect-src 'self'; img-src data:")
    }

    /// It ends inside its body, where the recorder appends the events.
    pub fn replay() -> Self {
        let script = web!("dom.js", "words.js", "timeline.js", "replay.js");
        Self::assemble(web!("replay.html"), script, "img-src 'self' file: data:")
    }

    fn assemble(html: &str, modules: &str, sources: &str) -> Self {
        // Joined, the modules share one scope. Browsers hash text with plain line ends.
        let join = |text: &str| {
            text.lines().filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n")
        };
        let (script, style) = (tools_module() + &join(modules), join(web!("style.css")));
        let hash = |text: &str| BASE64.encode_to_string(Sha256::digest(text));
        let policy = format!(
            "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; {sources}; \
             base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
            hash(&script),
            hash(&style),
        );
        let head = format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
             <style>{style}</style>\n<script type=\"module\">{script}</script>"
        );
        let html = html.replace("<!-- icons -->", web!("icons.svg"));
        Self { html: html.replace("<!-- head -->", &head), policy }
    }
}

/// What `web/tools.d.ts` declares, from the tools' definitions.
fn tools_module() -> String {
    let entry = |tool: &Tool| (tool.name(), json!({"label": tool.label(), "icon": tool.icon()}));
    format!("const TOOLS = {};\n", Tool::ALL.iter().map(entry).collect::<Value>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_has_an_icon_that_exists() {
        for tool in Tool::ALL {
            assert!(web!("icons.svg").contains(&format!("id=\"i-{}\"", tool.icon())), "{tool}");
        }
    }
}
