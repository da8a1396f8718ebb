//! Tests each way to install the plugin.
//!
//! Each test installs the release build in a throwaway home, outside this checkout, and then has
//! two real chats collide. That catches what the other tests cannot, such as a file that is missing
//! from the package, or an executable bit that is lost on the way.

#![expect(clippy::disallowed_methods, reason = "installing means running programs")]

mod platforms;
mod support;

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rig::tool::{bash, edit};
use rig::{PINNED, World};

use crate::support::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn from_the_dist_folder() {
    let world = World::new(PINNED);
    let marketplace = build_marketplace(&world);
    assert_catches_a_collision(&world.with_installed(marketplace));
}

#[test]
fn on_the_oldest_supported_claude_code() {
    let world = World::new("2.1.287");
    let marketplace = build_marketplace(&world);
    assert_catches_a_collision(&world.with_installed(marketplace));
}

#[test]
fn from_a_git_url_where_git_converts_line_ends() {
    let world = World::new(PINNED);
    let marketplace = build_marketplace(&world);
    let url = format!("{}#release", publish_at_git_url(&world, &marketplace));
    // With the folder gone, the plugin can only have come through git.
    fs::remove_dir_all(marketplace).unwrap();
    world.git(&["config", "--global", "core.autocrlf", "true"]);
    let install = ["plugin", "install", "collision-guard", "--marketplace", &url];
    World::run(world.claude().args(install));
    assert_catches_a_collision(&world);
}

#[test]
fn from_a_zip() {
    let world = World::new(PINNED);
    let marketplace = build_marketplace(&world);
    let zip = marketplace.join(format!("collision-guard-{}.zip", platform_of(&marketplace)));
    if cfg!(target_os = "linux") {
        World::run(
            world.command("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&marketplace),
        );
    }
    assert_catches_a_collision(&world.with_plugin_dir(zip));
}

#[test]
fn with_cargo_xtask_install_twice() {
    let world = World::new(PINNED);
    for _ in 0..2 {
        let mut cargo = cargo_in_world(&world);
        World::run(cargo.args(["xtask", "install", "--out"]).arg(world.home().join("dist")));
    }
    assert_catches_a_collision(&world);
}

/// Cargo with the world's home and Claude Code, so that `xtask install` installs there. From the
/// developer's environment it gets only what it needs to find the toolchain and build.
fn cargo_in_world(world: &World) -> Command {
    let mut cargo = world.command(env!("CARGO"));
    cargo.current_dir(rig::project());

    let developers_home = env::home_dir().unwrap();
    cargo.env("CARGO_HOME", developers_home.join(".cargo"));
    cargo.env("RUSTUP_HOME", developers_home.join(".rustup"));
    for (name, value) in env::vars() {
        if name.starts_with("CARGO") || name.starts_with("RUST") {
            cargo.env(name, value);
        }
    }

    let claude = PathBuf::from(world.claude().get_program());
    let mut search_path = vec![claude.parent().unwrap().to_owned()];
    search_path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    cargo.env("PATH", env::join_paths(search_path).unwrap());
    cargo
}

#[test]
fn with_cargo_install_from_a_git_url() {
    let world = World::new(PINNED);
    let source = publish(&world, rig::project());
    let url = format!("file:///{}", source.to_str().unwrap().trim_start_matches('/'));
    // Cargo takes code from git for unchanging, and would use this project's crates from an earlier run.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-install");
    World::run(cargo().args(["clean", "--workspace", "--target-dir"]).arg(&target));
    World::run(
        cargo()
            .args(["install", "--locked", "--debug", "--git", &url, "collision-guard", "--root"])
            .arg(world.home())
            .arg("--target-dir")
            .arg(&target),
    );

    // `cargo install` gives only the binary. Put that in a plugin, to try it in a chat.
    let marketplace = build_marketplace(&world);
    let installed = world.home().join(format!("bin/collision-guard{EXE_SUFFIX}"));
    fs::rename(installed, binary_in(&marketplace)).unwrap();
    assert_catches_a_collision(&world.with_installed(marketplace));
}

#[test]
#[cfg(target_os = "linux")]
fn in_codex_from_a_git_url_with_one_platforms_binary() {
    let world = World::new(PINNED);
    let marketplace = build_marketplace(&world);
    world.write(marketplace.join("collision-guard/native/other/collision-guard"), "");
    let url = publish_at_git_url(&world, &marketplace);
    // As in the real repository, the default branch holds no marketplace.
    let in_repository = |args: &[&str]| {
        World::run(world.command("git").current_dir(world.home().join("published.git")).args(args))
    };
    in_repository(&["fetch", world.checkout().to_str().unwrap(), "main:main"]);
    in_repository(&["symbolic-ref", "HEAD", "refs/heads/main"]);

    let native = format!("native/{}", platform_of(&marketplace));
    let mut source =
        [url, "--ref", "release", "--sparse=.claude-plugin"].map(String::from).to_vec();
    for folder in [".codex-plugin", "hooks", &native] {
        source.push(format!("--sparse=collision-guard/{folder}"));
    }
    let codex = rig::Codex::new(&world).with_installed(&source).with_trusted_hooks();
    let versions = world.home().join(".codex/plugins/cache/collision-guard/collision-guard");
    let installed = versions.join(env!("CARGO_PKG_VERSION"));
    assert!(installed.join(native).exists() && !installed.join("native/other").exists());

    let mut peer = codex.exec("Refactor the login flow");
    peer.model.patch("*** Update File: index.js\n@@\n-// login\n+login();");
    let told = codex.exec("Tidy up").model.shell("git checkout .");
    assert!(told.contains("Refactor the login flow"), "{told}");
}

#[test]
fn an_update_keeps_settings_and_saved_copies() {
    let world = World::new(PINNED);
    let marketplace = build_marketplace(&world);
    let url = publish_at_git_url(&world, &marketplace);
    let world = world.with_installed(url);

    // Change a setting, and lose an edit so that only a saved copy holds it.
    let mut earlier = world.chat("Set a port");
    earlier.call(edit("app.js", "express()", "express(8080)"));
    earlier.finish();
    earlier.enter("/guard window 47");
    earlier.see("47 minutes");
    drop(earlier);
    world.git(&["restore", "app.js"]);

    // Publish a newer version, and update to it.
    let manifest = marketplace.join("collision-guard/.claude-plugin/plugin.json");
    world.write(&manifest, world.read(&manifest).replace(VERSION, "999.0.0"));
    publish(&world, &marketplace);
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
    assert_catches_a_collision(&world);
}
