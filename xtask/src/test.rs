//! `cargo xtask test`: the lints and all tests.

use anyhow::Result;
use rig::{PINNED, World, npm};
use serde_json::json;
use xshell::{Shell, cmd};

use crate::dist::{self, NAME};

const TYPESCRIPT: &str = "5.9.3";

/// The quickest checks come first.
pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    check_types(sh)?;
    cmd!(sh, "cargo clippy --locked --workspace --all-targets -- --deny=warnings").run()?;
    crate::systems::run(sh)?;
    validate(sh)?;
    Ok(cmd!(sh, "cargo test --locked --workspace --no-fail-fast").run()?)
}

/// Checks every hooks module against the API that the pinned Claude Code declares.
fn check_types(sh: &Shell) -> Result<()> {
    // Claude Code writes the declarations beside any mod that an interactive chat loads.
    let folder = tempfile::tempdir()?;
    let empty = folder.path();
    sh.write_file(empty.join(".claude-plugin/plugin.json"), r#"{"name": "empty"}"#)?;
    sh.write_file(empty.join("hooks/hooks.json"), r#"{"modules": ["./register.ts"]}"#)?;
    sh.write_file(empty.join("hooks/register.ts"), "export function register() {}")?;
    World::new(PINNED).with_plugin_dir(empty).chat("Write the declarations").finish();

    let config = json!({
        "extends": "./.claude-plugin/types/tsconfig.json",
        "compilerOptions": {
            "allowImportingTsExtensions": true,
            "noUnusedLocals": true,
        },
        "include": (["plugin/hooks", "xtask"].map(|source| sh.current_dir().join(source))),
    });
    sh.write_file(empty.join("tsconfig.json"), config.to_string())?;
    let tsc = npm::package("typescript", TYPESCRIPT)?.join("bin/tsc");
    Ok(cmd!(sh, "node {tsc} --project {empty}").run()?)
}

/// Has Claude Code check the plugin as its directory would. A `dist/` that is installed stays as it is.
fn validate(sh: &Shell) -> Result<()> {
    let out = tempfile::tempdir()?;
    let args = dist::Args { debug: true, out: Some(out.path().into()), ..Default::default() };
    let plugin = dist::run(sh, &args)?.join(NAME);
    let validate = ["plugin", "validate", "--strict", "--profile", "directory"];
    eprint!("{}", World::run(World::new(PINNED).claude().args(validate).arg(plugin)));
    Ok(())
}
