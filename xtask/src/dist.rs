//! `cargo xtask dist`: a marketplace whose one plugin holds every binary built.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Cmd, Shell, cmd};

use crate::platform::Platform;

/// The name of the plugin, the marketplace and the binary.
pub const NAME: &str = "collision-guard";

/// The workspace's version, which is written only in the root `Cargo.toml`.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The default is a release build for this machine, in `dist/`.
#[derive(clap::Args, Default)]
pub struct Args {
    /// Build quickly, without optimising
    #[arg(long)]
    pub debug: bool,
    /// Write the marketplace here instead of in dist/
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
}

/// Builds the marketplace and gives its folder.
pub fn run(sh: &Shell, args: &Args) -> Result<PathBuf> {
    let out = match &args.out {
        Some(out) => std::path::absolute(out)?,
        None => sh.current_dir().join("dist"),
    };
    let release = (!args.debug).then_some("--release");
    let binary = executable(cmd!(sh, "cargo build {release...}"))?;
    assemble(sh, &out, &[(Platform::host()?, binary)])?;
    eprintln!("Built {}", out.display());
    Ok(out)
}

/// Runs a Cargo build, and gives the program that it made, wherever Cargo keeps its output.
fn executable(build: Cmd) -> Result<PathBuf> {
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    messages
        .lines()
        .rev()
        .find_map(|line| {
            Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into())
        })
        .context("Cargo built no program")
}

fn assemble(sh: &Shell, out: &Path, binaries: &[(Platform, PathBuf)]) -> Result<()> {
    // The plugin is made anew and renamed into place: macOS kills a binary that was overwritten,
    // and nothing of an earlier build stays behind.
    let stage = tempfile::tempdir_in(sh.create_dir(out)?)?;
    let plugin = stage.path().join(NAME);
    let source = sh.current_dir().join("plugin");
    copy(&source, &plugin)?;
    sh.copy_file("LICENSE", plugin.join("LICENSE"))?;
    for (platform, binary) in binaries {
        copy(binary, &plugin.join("native").join(platform.name).join(platform.binary()))?;
    }

    let manifest_path = plugin.join(".claude-plugin/plugin.json");
    let mut manifest: Value = serde_json::from_str(&sh.read_file(&manifest_path)?)?;
    manifest["version"] = VERSION.into();
    sh.write_file(manifest_path, format!("{manifest:#}\n"))?;

    let installed = out.join(NAME);
    if installed.exists() {
        let ours = installed.join("native").exists();
        ensure!(ours, "{} is not an earlier build; choose another folder", installed.display());
        fs::rename(&installed, stage.path().join("earlier"))?;
    }
    fs::rename(plugin, installed)?;
    let marketplace = json!({
        "name": NAME,
        "description": manifest["description"],
        "owner": manifest["author"],
        "plugins": [{ "name": NAME, "source": format!("./{NAME}"), "description": manifest["description"] }],
    });
    Ok(sh.write_file(out.join(".claude-plugin/marketplace.json"), format!("{marketplace:#}\n"))?)
}

/// Copies a file or a folder, leaving out the binary's source and what only type checks need.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        fs::create_dir_all(to.parent().context("a file lies in a folder")?)?;
        fs::copy(from, to)?;
        return Ok(());
    }
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if !["src", "types", "tsconfig.json"].iter().any(|left_out| name == *left_out) {
            copy(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
