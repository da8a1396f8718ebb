//! Cargo commands for other platforms, and the tools that they need.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::platform::Platform;

/// Its own folder, since building the standard library would invalidate the usual one's work.
const FOLDER: &str = "target/cross";

/// Fails with the command that installs a tool, unless `probe` runs.
pub fn require(probe: Cmd, tool: &str, install: &str) -> Result<()> {
    ensure!(succeeds(probe), "{tool} is missing; install it with: {install}");
    Ok(())
}

fn succeeds(command: Cmd) -> bool {
    command.quiet().ignore_stdout().ignore_stderr().run().is_ok()
}

/// `cargo build` for a platform. Zig links, since it brings every system's libraries with it.
pub fn build(sh: &Shell, platform: Platform) -> Result<Cmd<'_>> {
    require(
        cmd!(sh, "cargo-zigbuild zig cc -- --version"),
        "cargo-zigbuild or Zig",
        "pip install cargo-zigbuild==0.24.1 ziglang==0.15.2",
    )?;
    cargo(sh, "zigbuild", &[platform])
}

/// A Cargo verb for these platforms, with their standard libraries in place.
pub fn cargo<'a>(sh: &'a Shell, verb: &str, platforms: &[Platform]) -> Result<Cmd<'a>> {
    let triples: Vec<_> = platforms.iter().map(|platform| platform.triple).collect();
    let targets = triples.iter().map(|triple| format!("--target={triple}"));
    let cargo = cmd!(sh, "cargo {verb} --target-dir {FOLDER} {targets...}");
    let Some(source) = library_source(sh, &triples)? else { return Ok(cargo) };
    Ok(cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", source)
        .arg("-Zbuild-std=std,panic_unwind")
        // Zig has musl's start-up files, and a library built from source has none.
        .args(triples.iter().filter(|triple| triple.ends_with("musl")).map(|triple| {
            format!("--config=target.{triple}.rustflags=['-Clink-self-contained=no']")
        })))
}

/// The standard library's source, where rustup cannot supply it ready-built for these targets.
fn library_source(sh: &Shell, triples: &[&str]) -> Result<Option<PathBuf>> {
    let installed = |triple: &&str| {
        let folder = cmd!(sh, "rustc --print target-libdir --target {triple}").read();
        folder.is_ok_and(|folder| Path::new(&folder).exists())
    };
    let rustc = cmd!(sh, "rustc --version").read()?;
    let version = rustc.split(' ').nth(1).context("rustc names its version")?;
    let prefix = sh.current_dir().join(FOLDER).join(format!("rust-src-{version}"));
    let source = prefix.join("lib/rustlib/src/rust/library");
    if triples.iter().all(installed) {
        return Ok(None);
    }
    if !source.exists() {
        eprintln!("Fetching the standard library for {}", triples.join(", "));
        let rustup = || cmd!(sh, "rustup target add {triples...}");
        if succeeds(rustup()) {
            return Ok(None);
        }
        cmd!(sh, "micromamba create -qy --no-deps -c conda-forge -p {prefix} rust-src={version}")
            .run()
            .with_context(|| format!("a target is missing; install it with: {}", rustup()))?;
    }
    Ok(Some(source))
}
