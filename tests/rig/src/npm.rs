//! Pinned npm packages, fetched once into `target/npm/`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The `claude` program of this version, for this machine.
pub fn claude(version: &str) -> Result<PathBuf> {
    let os = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = if ARCH == "aarch64" { "arm64" } else { "x64" };
    let libc = if cfg!(target_env = "musl") { "-musl" } else { "" };
    let name = format!("@anthropic-ai/claude-code-{os}-{arch}{libc}");
    Ok(package(&name, version)?.join(format!("claude{EXE_SUFFIX}")))
}

/// The folder of this package.
pub fn package(name: &str, version: &str) -> Result<PathBuf> {
    let store = crate::project().join("target/npm");
    let spec = format!("{name}@{version}");
    let prefix = store.join(spec.replace('/', "+"));
    fs::create_dir_all(&store)?;
    let lock = File::create(store.join("lock"))?;
    lock.lock()?;
    if !prefix.exists() {
        eprintln!("Fetching {spec}");
        // Only a whole download gets the final name.
        let partial = tempfile::tempdir_in(&store)?;
        let output = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
            .args(["install", "--ignore-scripts", "--no-audit", "--no-fund"])
            .args([&spec, "--prefix"])
            .arg(partial.path())
            .stdin(Stdio::null())
            .output()
            .context("cannot run npm, which fetches Claude Code; install Node.js")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "npm cannot fetch {spec}:\n{errors}");
        fs::rename(partial.path(), &prefix)?;
    }
    Ok(prefix.join("node_modules").join(name))
}
