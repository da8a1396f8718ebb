//! `cargo xtask emulate`: runs the transcript tests against another platform's release binary.
//!
//! This lets a developer on Linux try the Linux arm64 binary, under qemu, and the Windows x64
//! binary, under Wine.

use std::path::Path;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::cargo::{build_executable, cross_build};
use crate::platform::{NAME, Platform};
use crate::tools::require;

/// Names the program that the transcripts start in place of the one that Cargo built with them.
const BINARY_VARIABLE: &str = "COLLISION_GUARD_BINARY";

/// In these transcripts the guard starts itself, or prints its own path. Under qemu that path is the
/// arm64 file's, which cannot be run.
const NEED_OWN_PATH: [&str; 2] =
    ["a_script_does_not_wait_for_its_recording", "the_guards_commands_are_spelled_for_codex"];

/// What to run.

#[derive(clap::Args)]
pub struct Args {
    emulator: Emulator,
    /// Only the transcripts whose names hold this
    filter: Option<String>,
}

#[derive(clap::ValueEnum, Clone)]
enum Emulator {
    /// Linux on arm64
    Qemu,
    /// Windows on x64
    Wine,
}

/// Builds the binary as `dist` does, and runs the transcripts.
pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let transcripts = match args.emulator {
        Emulator::Qemu => transcripts_under_qemu(sh, scratch.path())?,
        Emulator::Wine => transcripts_under_wine(sh, scratch.path())?,
    };
    // Another platform's output must never become the snapshot.
    transcripts.args(&args.filter).env("INSTA_UPDATE", "no").run()?;
    Ok(())
}

/// Returns the command that runs the transcripts. Only the guard is emulated, not the tests,
/// because an arm64 program under qemu cannot start a second one.
fn transcripts_under_qemu<'a>(sh: &'a Shell, scratch: &Path) -> Result<Cmd<'a>> {
    require(cmd!(sh, "qemu-aarch64-static --version"), "qemu", "apt install qemu-user-static")?;
    let platform = Platform::parse("aarch64-unknown-linux-musl")?;
    let binary = build_executable(cross_build(sh, platform)?.arg("--release"), NAME)?;

    let launcher = scratch.join(NAME);
    sh.copy_file(binary, launcher.with_extension("arm64"))?;
    sh.write_file(&launcher, "#!/bin/sh\nexec qemu-aarch64-static \"$0.arm64\" \"$@\"\n")?;
    cmd!(sh, "chmod +x {launcher}").quiet().run()?;
    let skipped = NEED_OWN_PATH.map(|name| format!("--skip={name}"));
    Ok(cmd!(sh, "cargo test --test transcripts -- {skipped...}").env(BINARY_VARIABLE, launcher))
}

/// Returns the command that runs the transcripts. The tests are built for Windows too, so that the
/// paths and process ids which they give the guard are Windows ones.
fn transcripts_under_wine<'a>(sh: &'a Shell, scratch: &Path) -> Result<Cmd<'a>> {
    require(cmd!(sh, "wine --version"), "Wine", "apt install wine wine64")?;
    let platform = Platform::parse("x86_64-pc-windows-gnu")?;
    let build = |args: &[&str], name| build_executable(cross_build(sh, platform)?.args(args), name);
    let binary = build(&["--release"], NAME)?;
    let transcripts = build(&["--test", "transcripts"], "transcripts")?;
    let bridge = build(&["--package", "wine-bridge"], "wine-bridge")?;

    // Windows programs find the guard in this folder, and reach Linux's git and bash through it.
    let bin = sh.create_dir(scratch.join("bin"))?;
    let guard_exe = bin.join(platform.binary());
    sh.copy_file(binary, &guard_exe)?;
    sh.copy_file(&bridge, bin.join("git.exe"))?;
    sh.copy_file(&bridge, bin.join("bash.exe"))?;

    // Linux's bash reaches the guard through this script, which reads the file `prefix` beside it.
    let prefix = sh.current_dir().join("target/wine");
    sh.copy_file("tests/wine/collision-guard", &bin)?;
    sh.write_file(bin.join("prefix"), prefix.as_os_str().as_encoded_bytes())?;

    set_up_wine_prefix(sh, &prefix, scratch)?;
    Ok(wine(sh, &prefix)
        .arg(transcripts)
        .env(BINARY_VARIABLE, windows_path(&guard_exe))
        .env("WINEPATH", windows_path(&bin))
        .env("INSTA_WORKSPACE_ROOT", windows_path(&sh.current_dir())))
}

/// Prepares Wine's prefix, which is the folder that holds its Windows installation.
fn set_up_wine_prefix(sh: &Shell, prefix: &Path, scratch: &Path) -> Result<()> {
    // The bridge translates only paths on drive Z:, so temporary files have to go there. Wine takes
    // TMP from its registry, not from the environment.
    let temp_dir = sh.create_dir(scratch.join("tmp"))?;
    wine(sh, prefix)
        .args(["reg", "add", r"HKCU\Environment", "/f", "/v", "TMP", "/d"])
        .arg(windows_path(&temp_dir))
        .ignore_stdout()
        .run()?;

    // Rust programs need this library for random numbers, and Wine 8 lacks it.
    let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !library.exists() {
        let flags = ["-target", "x86_64-windows-gnu", "-shared", "-ladvapi32"];
        cmd!(sh, "cargo-zigbuild zig cc -- {flags...} tests/wine/prng.c -o {library}").run()?;
    }
    Ok(())
}

fn wine<'a>(sh: &'a Shell, prefix: &Path) -> Cmd<'a> {
    // Wine needs certain addresses for itself. If Linux lays memory out at random, it now and then
    // finds one taken, and cannot start the process.
    cmd!(sh, "setarch --addr-no-randomize wine")
        .env_remove("TMPDIR")
        .env("WINEPREFIX", prefix)
        .env("WINEDEBUG", "-all")
        .env("LC_ALL", "C.UTF-8")
}

/// Wine's drive `Z:` is Linux's root.
fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}
