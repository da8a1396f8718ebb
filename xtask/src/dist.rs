//! `cargo xtask dist`: a marketplace whose one plugin holds every binary built.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use xshell::{Cmd, Shell, cmd};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::cross;
use crate::platform::{ALL, Platform};

/// The name of the plugin, the marketplace and the binary.
pub const NAME: &str = "collision-guard";

/// The workspace's version, which is written only in the root `Cargo.toml`.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Every install downloads all six binaries.
const MAX_BINARY_BYTES: u64 = 4_000_000;

const CHECKSUMS: &str = "SHA256SUMS";

/// The default is a release build for this machine, in `dist/`.
#[derive(clap::Args, Default)]
pub struct Args {
    /// Build for this target instead of this machine; may be repeated
    #[arg(long = "target", value_name = "TRIPLE", value_parser = Platform::parse)]
    pub targets: Vec<Platform>,
    /// Build for Linux, macOS and Windows, each on x64 and arm64
    #[arg(long, conflicts_with = "targets")]
    pub all: bool,
    /// Build quickly: no optimising and no zips
    #[arg(long)]
    pub debug: bool,
    /// Write the marketplace here instead of in dist/
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
}

/// Each platform's program, where Cargo left it.
type Binaries = [(Platform, PathBuf)];

/// Builds the marketplace and gives its folder.
pub fn run(sh: &Shell, args: &Args) -> Result<PathBuf> {
    let out = match &args.out {
        Some(out) => std::path::absolute(out)?,
        None => sh.current_dir().join("dist"),
    };
    let plugin = out.join(NAME);
    let replaceable = !plugin.exists() || plugin.join("native").exists();
    ensure!(replaceable, "{} is not an earlier build; choose another folder", plugin.display());
    let binaries = build(sh, args)?;

    // The plugin is made anew and renamed into place: macOS kills a binary that was overwritten,
    // and nothing of an earlier build stays behind.
    let stage = tempfile::tempdir_in(sh.create_dir(&out)?)?;
    let staged = stage.path().join(NAME);
    let manifest = assemble(sh, &staged, &binaries)?;
    if plugin.exists() {
        fs::rename(&plugin, stage.path().join("earlier"))?;
    }
    fs::rename(staged, plugin)?;
    describe(sh, &out, &manifest)?;

    for stale in ALL.map(zip_name).iter().map(String::as_str).chain([CHECKSUMS]) {
        sh.remove_path(out.join(stale))?;
    }
    if !args.debug {
        package(sh, &out, stage.path(), &binaries)?;
    }
    eprintln!("Built {}", out.display());
    Ok(out)
}

fn build(sh: &Shell, args: &Args) -> Result<Vec<(Platform, PathBuf)>> {
    let release = (!args.debug).then_some("--release");
    let mut builds = Vec::new();
    for platform in ALL.into_iter().filter(|known| args.all || args.targets.contains(known)) {
        builds.push((platform, cross::build(sh, platform)?.args(release)));
    }
    if builds.is_empty() {
        builds.push((Platform::host()?, cmd!(sh, "cargo build {release...}")));
    }
    let mut binaries = Vec::new();
    for (platform, build) in builds {
        let binary = executable(build, NAME)?;
        let (name, bytes) = (platform.name, fs::metadata(&binary)?.len());
        eprintln!("{name}: {:.2} MB", bytes as f64 / 1e6);
        let fits = args.debug || bytes < MAX_BINARY_BYTES;
        ensure!(fits, "the {name} binary has {bytes} bytes; the limit is {MAX_BINARY_BYTES}");
        binaries.push((platform, binary));
    }
    Ok(binaries)
}

/// Runs a Cargo build, and gives the program of this name, wherever Cargo keeps its output.
pub fn executable(build: Cmd, name: &str) -> Result<PathBuf> {
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == name)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("Cargo did not build {name}"))
}

/// Puts a plugin with these binaries in a new folder, and gives its manifest.
fn assemble(sh: &Shell, plugin: &Path, binaries: &Binaries) -> Result<Value> {
    copy(&sh.current_dir().join("plugin"), plugin)?;
    sh.copy_file("LICENSE", plugin.join("LICENSE"))?;
    for (platform, binary) in binaries {
        copy(binary, &plugin.join("native").join(platform.name).join(platform.binary()))?;
    }
    // PowerShell cannot run the launcher, and a batch file would read `&`, `%` and line ends in a
    // commit message as commands. So it gets the binary itself: x64 first, which arm64 also runs.
    if let Some((platform, binary)) = binaries.iter().find(|(platform, _)| platform.is_windows()) {
        copy(binary, &plugin.join("bin").join(platform.binary()))?;
    }

    let path = plugin.join(".claude-plugin/plugin.json");
    let mut manifest: Value = serde_json::from_str(&sh.read_file(&path)?)?;
    manifest["version"] = VERSION.into();
    sh.write_file(path, format!("{manifest:#}\n"))?;
    Ok(manifest)
}

/// Makes the folder a marketplace that can be committed as it is.
fn describe(sh: &Shell, out: &Path, manifest: &Value) -> Result<()> {
    let description = &manifest["description"];
    let marketplace = json!({
        "name": NAME,
        "description": description,
        "owner": manifest["author"],
        "plugins": [{ "name": NAME, "source": format!("./{NAME}"), "description": description }],
    });
    sh.write_file(out.join(".claude-plugin/marketplace.json"), format!("{marketplace:#}\n"))?;
    // Git for Windows would give the launcher CRLF line ends.
    Ok(sh.write_file(out.join(NAME).join(".gitattributes"), "* -text\n")?)
}

/// Zips a plugin for each platform, and lists the zips as `sha256sum --check` reads them.
fn package(sh: &Shell, out: &Path, stage: &Path, binaries: &Binaries) -> Result<()> {
    let mut checksums = File::create(out.join(CHECKSUMS))?;
    for binary in binaries {
        let (plugin, name) = (stage.join(binary.0.name), zip_name(binary.0));
        assemble(sh, &plugin, std::slice::from_ref(binary))?;
        let mut zip = ZipWriter::new(File::create(out.join(&name))?);
        compress(sh, &mut zip, &plugin, "")?;
        zip.finish()?;
        for byte in Sha256::digest(fs::read(out.join(&name))?) {
            write!(checksums, "{byte:02x}")?;
        }
        writeln!(checksums, "  {name}")?;
    }
    Ok(())
}

fn zip_name(platform: Platform) -> String {
    format!("{NAME}-{}.zip", platform.name)
}

fn compress(sh: &Shell, zip: &mut ZipWriter<File>, folder: &Path, prefix: &str) -> Result<()> {
    for path in sh.read_dir(folder)? {
        let name = format!("{prefix}{}", path.strip_prefix(folder)?.display());
        if path.is_dir() {
            compress(sh, zip, &path, &format!("{name}/"))?;
            continue;
        }
        // By place, since a build on Windows has no run bits to copy.
        let runs = name.starts_with("bin/") || name.starts_with("native/");
        let mode = if runs { 0o755 } else { 0o644 };
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        io::copy(&mut File::open(path)?, zip)?;
    }
    Ok(())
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
