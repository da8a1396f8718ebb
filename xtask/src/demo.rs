//! `cargo xtask demo`: two chats collide in a throwaway checkout, with no account.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use rig::tool::edit;
use rig::{PINNED, World};
use xshell::Shell;

use crate::dist;

const PEER: &str = "Refactor the login flow";
const YOURS: &str = "Add a logout route";

#[derive(clap::Args)]
pub struct Args {
    /// Answer Cancel, and save the question as an SVG picture in this file
    #[arg(long)]
    picture: Option<PathBuf>,
}

/// Leaves the person at the question, or with no terminal answers Cancel and prints the screens.
pub fn run(sh: &Shell, Args { picture }: &Args) -> Result<()> {
    let out = tempfile::tempdir()?;
    let args = dist::Args { debug: true, out: Some(out.path().into()), ..Default::default() };
    let world = World::new(PINNED).with_installed(dist::run(sh, &args)?);

    eprintln!("Opening another chat, which edits index.js");
    let mut peer = world.chat(PEER);
    peer.call(edit("index.js", "// login", "app.post('/login', login);"));
    peer.say("The login route is in place.");
    let peers_screen = peer.see("The login route is in place.");
    let collision = edit("index.js", "// logout", "app.post('/logout', logout);");

    if picture.is_none() && io::stdin().is_terminal() && io::stdout().is_terminal() {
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
    let question = you.see("Type something else");
    show("Your chat", &question)?;
    picture.iter().try_for_each(|file| sh.write_file(file, svg(&question)))?;
    you.choose("Cancel");
    show("What the model is told after Cancel", &you.told().text)?;
    you.say("I left index.js alone. How shall I go on?");
    you.see("How shall I go on?");
    you.enter("/guard");
    Ok(show("Your chat, after /guard", &you.see("Questions:"))?)
}

/// The screen from the prompt on, with runs of empty rows closed up.
fn svg(screen: &str) -> String {
    let mut rows: Vec<&str> = screen
        .trim_end()
        .lines()
        .skip_while(|row| !row.contains(YOURS))
        .map(str::trim_end)
        .collect();
    rows.dedup();
    let (width, height) = (
        rows.iter().map(|row| row.chars().count()).max().unwrap_or(0) * 8 + 32,
        rows.len() * 18 + 24,
    );
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-family='monospace' font-size='13'>\n\
         <rect width='100%' height='100%' rx='8' fill='#1e1e1e'/>\n"
    );
    for (at, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
        let (y, colour) =
            (26 + at * 18, if row.trim_start().starts_with('❯') { "#b1b9f9" } else { "#dddddd" });
        let x = 16 + 8 * (row.len() - row.trim_start().len());
        let text =
            row.trim_start().replace('&', "&amp;").replace('<', "&lt;").replace(' ', "\u{a0}");
        svg += &format!("<text x='{x}' y='{y}' fill='{colour}'>{text}</text>\n");
    }
    svg + "</svg>\n"
}
