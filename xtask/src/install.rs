//! `cargo xtask install`: builds the marketplace and installs its plugin in Claude Code.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::cross::require;
use crate::dist::{self, NAME};

/// Both of Claude Code's commands may be repeated, so this also updates.
pub fn run(sh: &Shell, args: &dist::Args) -> Result<()> {
    // On Windows npm's `claude` is a batch file, which only `cmd` finds by that name.
    let claude = || if cfg!(windows) { cmd!(sh, "cmd /c claude") } else { cmd!(sh, "claude") };
    require(claude().arg("--version"), "Claude Code", "npm install -g @anthropic-ai/claude-code")?;
    let marketplace = dist::run(sh, args)?;
    claude().args(["plugin", "marketplace", "add"]).arg(&marketplace).run()?;
    claude().args(["plugin", "install", &format!("{NAME}@{NAME}")]).run()?;
    eprintln!("New chats load it from {}, so keep that folder.", marketplace.display());
    Ok(())
}
