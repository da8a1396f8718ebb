//! The rows that are measured in the real Codex.
//!
//! Codex starts a process for each hook, which costs time whatever the hook does. So a call with the
//! plugin is compared with the same call between two hooks that do nothing. The model's own script
//! times the call, which leaves out the round trip to the model.
//!
//! Before each hook of a plugin, Codex also hashes all of the plugin's files, to see that they are
//! still the trusted ones. So the empty hooks are timed twice: as the person's own, and in a copy of
//! the plugin. The gap between those grows with each platform's binary. This build has only one, so
//! everything is timed again with copies of it in the other platforms' places.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rig::{Codex, CodexModel, PINNED, World};
use serde_json::json;

use super::setup::Setup;
use super::table::{print_comparison, print_times};
use super::times::Times;
use crate::platform::{self, Platform};

/// The first calls are not counted, because Codex is still starting its helpers then.
const WARM_UP_CALLS: usize = 5;

/// Each call makes the conversation longer, and with it the time between two calls.
const MOST_CALLS: usize = 60;

const DO_NOTHING: &str = "exec /usr/bin/true";

/// The installed plugin, from the home folder.
const INSTALLED: &str =
    concat!(".codex/plugins/cache/collision-guard/collision-guard/", env!("CARGO_PKG_VERSION"));

/// Git is left out, because the sandbox does not let it write.
const SHELL_COMMANDS: [&str; 3] = ["ls app.js", "echo line >> notes.txt", "sh script.sh"];

/// A patch and shell commands, in a small checkout with one peer.
pub fn usual_calls(setup: &Setup) -> Result<()> {
    calls_with(setup, "one platform", &[])?;
    calls_with(setup, "all platforms", &platform::ALL)
}

/// The same in an install that also holds a binary for each of `more_platforms`.
fn calls_with(setup: &Setup, install: &str, more_platforms: &[Platform]) -> Result<()> {
    let marketplace = setup.plugin.parent().context("a plugin lies in its marketplace")?;
    let worlds = [(); 3].map(|()| World::new(PINNED));
    for world in &worlds {
        world.write("script.sh", "echo line >> made.txt\n");
    }
    let guarded = Codex::new(&worlds[0]).with_installed(&[marketplace]);
    pad(&worlds[0].home().join(INSTALLED), more_platforms)?;
    let guarded = guarded.with_trusted_hooks();
    let empty = Codex::new(&worlds[1])
        .with_own_hooks(&["PreToolUse", "PostToolUse"], DO_NOTHING)
        .with_trusted_hooks();
    let emptied = Codex::new(&worlds[2]).with_installed(&[marketplace]);
    pad(&worlds[2].home().join(INSTALLED), more_platforms)?;
    fs::write(worlds[2].home().join(INSTALLED).join("hooks/codex.sh"), DO_NOTHING)?;
    let emptied = emptied.with_trusted_hooks();
    let mut peer = guarded.exec("Be a peer");
    peer.model.patch("*** Add File: peer.js\n+peer();");

    let all = [&guarded, &empty, &emptied];
    let rounds = setup.calls.min(MOST_CALLS);
    compare(all, &format!("{install}, a patch"), rounds, patch_for_round)?;
    for command in SHELL_COMMANDS {
        let call = format!("tools.exec_command({})", json!({ "cmd": command, "login": false }));
        compare(all, &format!("{install}, `{command}`"), rounds, |_| call.clone())?;
    }
    Ok(())
}

/// Copies this machine's binary to where a release has those of `platforms`.
fn pad(plugin: &Path, platforms: &[Platform]) -> Result<()> {
    let binary = Platform::host()?.binary_in(plugin);
    for platform in platforms {
        let mut places = vec![platform.binary_in(plugin)];
        if platform.is_windows() {
            places.push(plugin.join("bin").join(platform.binary()));
        }
        for place in places.iter().filter(|place| !place.exists()) {
            fs::create_dir_all(place.parent().context("a file lies in a folder")?)?;
            fs::copy(&binary, place)?;
        }
    }
    Ok(())
}

/// Prints the time of a call with the plugin and with empty hooks. `call_for_round` is JavaScript.
fn compare(
    guarded_empty_and_emptied: [&Codex; 3],
    what: &str,
    rounds: usize,
    call_for_round: impl Fn(usize) -> String,
) -> Result<()> {
    let mut chats = guarded_empty_and_emptied.map(|codex| codex.exec(&format!("Measure {what}")));
    let mut milliseconds = [Vec::new(), Vec::new(), Vec::new()];
    // The chats take turns, so that a change in the machine's load falls on all alike.
    for round in 0..WARM_UP_CALLS + rounds {
        for (chat, times) in chats.iter_mut().zip(&mut milliseconds) {
            times.push(time_call(&mut chat.model, &call_for_round(round))?);
        }
    }
    let [guarded, empty, emptied] =
        milliseconds.map(|times| Times::new(times[WARM_UP_CALLS..].to_vec()));
    print_times(&format!("Codex, {what}: empty hooks"), &empty)?;
    print_comparison(
        &format!("Codex, {what}: an emptied plugin"),
        &emptied,
        "empty hooks",
        &empty,
    )?;
    print_comparison(&format!("Codex, {what}"), &guarded, "empty hooks", &empty)?;
    print_comparison(&format!("Codex, {what}"), &guarded, "an emptied plugin", &emptied)
}

fn time_call(model: &mut CodexModel, call: &str) -> Result<f64> {
    let code =
        format!("const start = Date.now(); await {call}; text(`took ${{Date.now() - start}}`)");
    let told = model.script(&code);
    let time = told.lines().find_map(|line| line.strip_prefix("took ")?.parse().ok());
    time.with_context(|| format!("a timed call failed: {told}"))
}

/// Switches the port back and forth, so that each patch finds the line that it replaces.
fn patch_for_round(round: usize) -> String {
    let (old, new) = if round.is_multiple_of(2) { (3000, 8080) } else { (8080, 3000) };
    let update = format!("*** Update File: index.js\n@@\n-app.listen({old});\n+app.listen({new});");
    format!("tools.apply_patch({})", json!(format!("*** Begin Patch\n{update}\n*** End Patch\n")))
}
