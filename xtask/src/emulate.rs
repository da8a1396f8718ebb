//! `cargo xtask emulate`: the transcripts against another platform's release binary, on Linux.

use std::path::Path;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::cross::{self, require};
use crate::dist::{NAME, executable};
use crate::platform::Platform;

/// The program that the transcripts start in place of the one that Cargo built with them.
const BINARY: &str = "COLLISION_GUARD_BINARY";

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
        Emulator::Qemu => qemu(sh, scratch.path())?,
        Emulator::Wine => wine(sh, scratch.path())?,
    };
    // Another platform's output must never become the snapshot.
    Ok(transcripts.args(&args.filter).env("INSTA_UPDATE", "no").run()?)
}

/// The transcripts run natively: qemu cannot start a second arm64 program from the first.
fn qemu<'a>(sh: &'a Shell, scratch: &Path) -> Result<Cmd<'a>> {
    require(cmd!(sh, "qemu-aarch64-static --version"), "qemu", "apt install qemu-user-static")?;
    let platform = Platform::parse("aarch64-unknown-linux-musl")?;
    let binary = executable(cross::build(sh, platform)?.arg("--release"), NAME)?;
    let launcher = scratch.join(NAME);
    sh.copy_file(binary, launcher.with_extension("arm64"))?;
    sh.write_file(&launcher, "#!/bin/sh\nexec qemu-aarch64-static \"$0.arm64\" \"$@\"\n")?;
    cmd!(sh, "chmod +x {launcher}").quiet().run()?;
    Ok(cmd!(sh, "cargo test --test transcripts").env(BINARY, launcher))
}

/// The transcripts are a Windows program too, so that paths and process ids are Windows's.
fn wine<'a>(sh: &'a Shell, scratch: &Path) -> Result<Cmd<'a>> {
    require(cmd!(sh, "wine --version"), "Wine", "apt install wine wine64")?;
    let platform = Platform::parse("x86_64-pc-windows-gnu")?;
    let build = |args: &[&str], name| executable(cross::build(sh, platform)?.args(args), name);
    let binary = build(&["--release"], NAME)?;
    let transcripts = build(&["--test", "transcripts"], "transcripts")?;
    let bridge = build(&["--package", "wine-bridge"], "wine-bridge")?;

    let (bin, temporary) =
        (sh.create_dir(scratch.join("bin"))?, sh.create_dir(scratch.join("tmp"))?);
    for program in ["git.exe", "bash.exe"] {
        sh.copy_file(&bridge, bin.join(program))?;
    }
    let exe = bin.join(platform.binary());
    sh.copy_file(binary, &exe)?;
    sh.copy_file("tests/wine/collision-guard", &bin)?;
    let prefix = sh.current_dir().join("target/wine");
    sh.write_file(bin.join("prefix"), prefix.as_os_str().as_encoded_bytes())?;
    let wine = || {
        cmd!(sh, "wine")
            .env_remove("TMPDIR")
            .env("WINEPREFIX", &prefix)
            .env("WINEDEBUG", "-all")
            .env("LC_ALL", "C.UTF-8")
    };
    let windows = |path: &Path| format!("Z:{}", path.display()).replace('/', "\\");
    // The bridge knows only drive Z:, and Wine takes this variable from its registry.
    let variable = ["reg", "add", r"HKCU\Environment", "/f", "/v", "TMP", "/d"];
    wine().args(variable).arg(windows(&temporary)).ignore_stdout().run()?;
    let prng = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !prng.exists() {
        let flags = ["-target", "x86_64-windows-gnu", "-shared", "-ladvapi32"];
        cmd!(sh, "cargo-zigbuild zig cc -- {flags...} tests/wine/prng.c -o {prng}").run()?;
    }

    Ok(wine()
        .arg(transcripts)
        .env(BINARY, windows(&exe))
        .env("WINEPATH", windows(&bin))
        .env("INSTA_WORKSPACE_ROOT", windows(&sh.current_dir())))
}
