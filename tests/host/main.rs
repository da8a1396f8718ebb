//! The plugin in the real Claude Code, with a scripted model.

mod chats;
mod failing;
mod lines;
mod question;
mod shell;
mod slash;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rig::tool::{Call, edit};
use rig::{Chat, PINNED, World};

const PEER: &str = "Refactor the login flow";
const QUESTION: &str = "Edit it here too?";

/// Assembled for each run, so that no test meets an earlier build.
static MARKETPLACE: LazyLock<PathBuf> = LazyLock::new(assemble);

#[expect(clippy::disallowed_methods, reason = "the marketplace is xtask's to make")]
fn assemble() -> PathBuf {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dist");
    let mut cargo = Command::new(env!("CARGO"));
    World::run(cargo.args(["xtask", "dist", "--debug", "--out"]).arg(&out));
    out
}

fn world() -> World {
    World::new(PINNED).with_installed(&*MARKETPLACE)
}

fn login() -> Call {
    edit("index.js", "// login", "login();")
}

fn logout() -> Call {
    edit("index.js", "// logout", "logout();")
}

/// An open chat that has edited `index.js`.
fn peer(world: &World) -> Chat {
    let mut peer = world.headless(PEER);
    runs_silently(&mut peer, login());
    peer
}

/// A peer, and your chat at the question about `index.js`.
fn collide(world: &World) -> (Chat, Chat) {
    let peer = peer(world);
    let mut you = world.chat("Add a logout route");
    you.start(logout());
    you.see(QUESTION);
    (peer, you)
}

#[track_caller]
fn runs_silently(chat: &mut Chat, call: Call) {
    let told = chat.call(call);
    assert!(!told.is_error && !told.text.contains("Collision Guard"), "{told:?}");
}

/// Waits for the started call's result, which must hold each of `pieces`.
#[track_caller]
fn check_told(chat: &mut Chat, is_error: bool, pieces: &[&str]) {
    let told = chat.told();
    eprintln!("The model was told:\n{}\nThe screen:\n{}", told.text, chat.screen());
    assert_eq!(told.is_error, is_error, "{told:?}");
    for piece in pieces {
        assert!(told.text.contains(piece), "no {piece:?} in {told:?}");
    }
}
