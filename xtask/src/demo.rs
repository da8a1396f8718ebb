//! `cargo xtask demo`: two chats collide in a throwaway checkout, with no account.

use std::io::{self, IsTerminal, Write};
use std::thread;

use anyhow::Result;
use rig::tool::edit;
use rig::{PINNED, World};
use xshell::Shell;

use crate::dist;

const PEER: &str = "Refactor the login flow";
const YOURS: &str = "Add a logout route";

/// Leaves the person at the question, or with no terminal answers Cancel and prints the screens.
pub fn run(sh: &Shell) -> Result<()> {
    let out = tempfile::tempdir()?;
    let args = dist::Args { debug: true, out: Some(out.path().into()), ..Default::default() };
    let world = World::new(PINNED).with_installed(dist::run(sh, &args)?);

    eprintln!("Opening another chat, which edits index.js");
    let mut peer = world.chat(PEER);
    peer.call(edit("index.js", "// login", "app.post('/login', login);"));
    peer.say("The login route is in place.");
    let peers_screen = peer.see("The login route is in place.");
    let collision = edit("index.js", "// logout", "app.post('/logout', logout);");

    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        let (mut claude, mut model) = world.unstarted();
        thread::spawn(move || {
            model.start(collision);
            loop {
                if model.is_asked() {
                    let heard = model.news();
                    model.say(&format!(
                        "This model is a script. It was told:\n\n```text\n{heard}\n```\n\nTry /guard, and leave with /exit."
                    ));
                }
            }
        });
        claude.arg(YOURS).status()?;
        return Ok(());
    }

    let show = |title: &str, text: &str| writeln!(io::stdout(), "=== {title} ===\n{text}\n");
    show("The other chat", &peers_screen)?;
    let mut you = world.chat(YOURS);
    you.start(collision);
    show("Your chat", &you.see("Type something else"))?;
    you.choose("Cancel");
    show("What the model is told after Cancel", &you.told().text)?;
    you.say("I left index.js alone. How shall I go on?");
    you.see("How shall I go on?");
    you.enter("/guard");
    Ok(show("Your chat, after /guard", &you.see("Questions:"))?)
}
