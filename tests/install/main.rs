//! Each way to install, outside this checkout and in a throwaway home, with the release build.

#![expect(clippy::disallowed_methods, reason = "installing means running programs")]

mod platforms;

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, iter};

use rig::tool::{bash, edit};
use rig::{INDEX_JS, PINNED, World};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Cargo with the developer's own environment, which holds its registries and caches.
fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(rig::project());
    cargo
}

/// A marketplace in the world's home, under a name that needs quoting.
fn dist(world: &World) -> PathBuf {
    let out = world.home().join("my plugins é");
    World::run(cargo().args(["xtask", "dist", "--out"]).arg(&out));
    out
}

/// The only platform in a marketplace, and its binary.
fn native(dist: &Path) -> (String, PathBuf) {
    let folder =
        fs::read_dir(dist.join("collision-guard/native")).unwrap().next().unwrap().unwrap();
    let binary = folder.path().join(format!("collision-guard{EXE_SUFFIX}"));
    (folder.file_name().into_string().unwrap(), binary)
}

/// Commits a folder as it is now to a repository in the world's home, and gives that repository.
fn publish(world: &World, folder: &Path) -> PathBuf {
    let repository = world.home().join("published.git");
    World::run(
        world.command("git").args(["init", "--bare", "--initial-branch=release"]).arg(&repository),
    );
    for args in [["add", "--all"], ["commit", "--message=Publish"]] {
        let mut git = world.command("git");
        git.current_dir(folder).env("GIT_DIR", &repository).env("GIT_WORK_TREE", folder);
        World::run(git.args(args));
    }
    repository
}

/// Claude Code refuses `file://`, so git is told that an `https://` URL means the local repository.
fn git_url(world: &World, dist: &Path) -> &'static str {
    let url = "https://localhost/collision-guard.git";
    let key = format!("url.{}.insteadOf", publish(world, dist).display());
    world.git(&["config", "--global", &key, url]);
    url
}

#[track_caller]
fn catches_a_collision(world: &World) {
    let mut peer = world.headless("Refactor the login flow");
    assert!(!peer.call(edit("index.js", "// login", "login();")).is_error);

    let mut you = world.chat("Add a logout button");
    let status = you.call(bash("collision-guard status")).text;
    assert!(status.contains("Refactor the login flow"), "the chat's shell printed: {status}");
    you.start(edit("index.js", "// logout", "logout();"));
    you.see("Edit it here too?");
    you.choose("Cancel");
    assert!(you.told().is_error);
    assert_eq!(world.read("index.js"), INDEX_JS.replace("// login", "login();"));
}

#[test]
fn from_the_dist_folder() {
    let world = World::new(PINNED);
    let dist = dist(&world);
    catches_a_collision(&world.with_installed(dist));
}

#[test]
fn on_the_oldest_supported_claude_code() {
    let world = World::new("2.1.287");
    let dist = dist(&world);
    catches_a_collision(&world.with_installed(dist));
}

#[test]
fn from_a_git_url_where_git_converts_line_ends() {
    let world = World::new(PINNED);
    let dist = dist(&world);
    let url = format!("{}#release", git_url(&world, &dist));
    fs::remove_dir_all(dist).unwrap();
    world.git(&["config", "--global", "core.autocrlf", "true"]);
    World::run(world.claude().args([
        "plugin",
        "install",
        "collision-guard",
        "--marketplace",
        &url,
    ]));
    catches_a_collision(&world);
}

#[test]
fn from_a_zip() {
    let world = World::new(PINNED);
    let dist = dist(&world);
    let zip = dist.join(format!("collision-guard-{}.zip", native(&dist).0));
    if cfg!(target_os = "linux") {
        World::run(world.command("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&dist));
    }
    catches_a_collision(&world.with_plugin_dir(zip));
}

#[test]
fn with_cargo_xtask_install_twice() {
    let world = World::new(PINNED);
    let claude = PathBuf::from(world.claude().get_program());
    let path = env::var_os("PATH").unwrap();
    let path = iter::once(claude.parent().unwrap().into()).chain(env::split_paths(&path));
    let path = env::join_paths(path).unwrap();
    for _ in 0..2 {
        let mut cargo = world.command(env!("CARGO"));
        let home = env::home_dir().unwrap();
        cargo.env("CARGO_HOME", home.join(".cargo")).env("RUSTUP_HOME", home.join(".rustup"));
        cargo.envs(
            env::vars().filter(|(name, _)| name.starts_with("CARGO") || name.starts_with("RUST")),
        );
        cargo.env("PATH", &path).current_dir(rig::project());
        World::run(cargo.args(["xtask", "install", "--out"]).arg(world.home().join("dist")));
    }
    catches_a_collision(&world);
}

#[test]
fn with_cargo_install_from_a_git_url() {
    let world = World::new(PINNED);
    let source = publish(&world, rig::project());
    let url = format!("file:///{}", source.to_str().unwrap().trim_start_matches('/'));
    World::run(
        cargo()
            .args(["install", "--locked", "--debug", "--git", &url, "collision-guard", "--root"])
            .arg(world.home())
            .arg("--target-dir")
            .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-install")),
    );
    let dist = dist(&world);
    let installed = world.home().join(format!("bin/collision-guard{EXE_SUFFIX}"));
    fs::rename(installed, native(&dist).1).unwrap();
    catches_a_collision(&world.with_installed(dist));
}

#[test]
fn an_update_keeps_settings_and_saved_copies() {
    let world = World::new(PINNED);
    let dist = dist(&world);
    let url = git_url(&world, &dist);
    let world = world.with_installed(url);
    {
        let mut earlier = world.chat("Set a port");
        earlier.call(edit("app.js", "express()", "express(8080)"));
        earlier.finish();
        earlier.enter("/guard window 47");
        earlier.see("47 minutes");
    }
    world.git(&["restore", "app.js"]);

    let manifest = dist.join("collision-guard/.claude-plugin/plugin.json");
    world.write(&manifest, world.read(&manifest).replace(VERSION, "999.0.0"));
    publish(&world, &dist);
    World::run(world.claude().args(["plugin", "marketplace", "update", "collision-guard"]));
    World::run(world.claude().args(["plugin", "update", "collision-guard@collision-guard"]));

    let mut later = world.headless("Bring the port back");
    let mut shell = |command| later.call(bash(command)).text;
    assert!(shell("command -v collision-guard").contains("999.0.0"));
    let status: serde_json::Value =
        serde_json::from_str(&shell("collision-guard status --json")).unwrap();
    assert_eq!(status["window_minutes"], 47);
    let restored = shell("collision-guard restore app.js");
    assert_eq!(world.read("app.js"), "export const app = express(8080);\n", "{restored}");
    catches_a_collision(&world);
}
