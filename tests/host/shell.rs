//! Shell and git commands.

use rig::tool::{bash, named};
use serde_json::json;

use crate::*;

#[test]
fn staging_a_peers_work_is_refused_until_the_person_allows_it() {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Commit my change");
    runs_silently(&mut you, bash("echo '// mine' >> app.js"));
    you.start(bash("git add -A"));
    check_told(&mut you, true, &[PEER, "index.js", "git add -- app.js", "/guard allow"]);
    assert_eq!(world.git(&["diff", "--cached", "--name-only"]), "");

    you.finish();
    you.enter("/guard allow");
    you.see("once");
    you.enter("Try again");
    runs_silently(&mut you, bash("git add -A"));
    assert_eq!(world.git(&["diff", "--cached", "--name-only"]), "app.js\nindex.js\n");
}

#[test]
fn a_shell_write_asks_and_after_cancel_so_does_a_script() {
    let world = world();
    let _peer = peer(&world);
    let mut you = world.chat("Add a logout route");
    for command in
        ["echo 'logout();' >> index.js", "node -e \"fs.appendFileSync('index.js', 'logout();')\""]
    {
        you.see_no(QUESTION);
        you.start(bash(command));
        you.see(QUESTION);
        you.choose("Cancel");
        check_told(&mut you, true, &["The person cancelled"]);
    }
    assert!(!world.read("index.js").contains("logout();"));
}

#[test]
fn a_branch_switch_asks_and_the_peer_is_told() {
    let world = world();
    let mut peer = peer(&world);
    let mut you = world.chat("Start a branch");
    you.start(bash("git switch -c logout"));
    eprintln!("{}", you.see("Switch the branch to logout for every chat here?"));
    you.choose("Proceed");
    check_told(&mut you, false, &[]);

    peer.start(bash("true"));
    check_told(&mut peer, false, &["switched this checkout from main to logout"]);
}

#[test]
fn a_background_commands_files_are_claimed_once_it_ends() {
    let world = world();
    world.write("../generate.sh", "read go < ../gate; echo made > made.js");
    let mut you = world.chat("Generate the code");
    you.call(bash("mkfifo ../gate"));
    you.call(named("Bash", json!({ "command": "sh ../generate.sh", "run_in_background": true })));
    you.finish();
    world.write("../gate", "go\n");
    assert!(you.news().contains("<task-notification>"));
    you.start(bash("collision-guard commit -m Generated"));
    check_told(&mut you, false, &["create mode 100644 made.js"]);
}
