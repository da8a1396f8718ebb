//! A command is stopped halfway, by a kill or a full disk. Nobody else's work suffers meanwhile, and
//! running it again gives what an undisturbed run would have.

use std::time::Instant;

use fastrand::Rng;
use story::{Chat, INDEX, Story, Tool};

use crate::support::rounds;

const FILES: usize = 6;

const COMMIT: &str = "collision-guard --chat a commit -m Mine";
const RESTORE: &str = "collision-guard --chat a restore --all";
const REVERT: &str = "collision-guard --chat a revert .";
const SYNC: &str = "collision-guard --chat a sync";

/// What no command may change at any moment: the others' lines on disk, and what they have staged.
const OTHERS_WORK: &str = "grep -c -e PEER -e PERSON index.js; git show :index.js | grep -c PERSON
    git log -p | grep -c -e PEER -e PERSON; cat files/* | wc -l";

/// The commits, the index, the files, who wrote what, and whether git still works.
const STATE: &str = "git log --format='%T %s'; git status --porcelain; git diff; git diff --cached
    for file in index.js files/*; do collision-guard who $file; done
    git fsck --no-dangling; git commit -q --allow-empty -m Later && echo usable";

/// `a` has changed every file, and staged one. A peer and the person have changed `index.js` too.
/// The upstream has moved on.
fn set_up<'a>(story: &'a Story, command: &str) -> [Chat<'a>; 2] {
    for number in 0..FILES {
        story.put(&format!("files/{number}"), INDEX);
    }
    story.run(
        "git add -A; git commit -qm Files; git switch -qc incoming
         perl -pi -e s/three/3/ index.js files/*; git commit -qam Incoming; git switch -q main
         git branch -qu incoming; echo ours > ours.js; git add -A; git commit -qm Ours
         perl -pi -e s/seven/PERSON/ index.js; git add index.js",
    );
    let mut a = story.chat("a", "The first chat");
    let mut b = story.chat("b", "The second chat");
    b.edit("index.js", "ten", "PEER");
    a.edit("index.js", "one", "MINE");
    for number in 0..FILES {
        a.edit(&format!("files/{number}"), "one", &format!("MINE {number}"));
    }
    a.sh("git add files/0");
    if command == RESTORE {
        story.run("git checkout -q HEAD files; perl -pi -e s/MINE/one/ index.js");
        a.prompt("Go on");
    }
    [a, b]
}

/// Looks at the others' work, runs `command` again, and looks at everything.
fn recovery(command: &str) -> String {
    // What a killed `revert` undid without recording it passes for a loss, which does no harm.
    let losses = if command == REVERT { "true" } else { "collision-guard restore" };
    format!("{OTHERS_WORK}; {command} > /dev/null 2>&1; {losses}; {STATE}")
}

fn state_after(command: &str, interrupt: impl FnOnce(&Story)) -> String {
    let story = Story::default();
    let _chats = set_up(&story, command);
    interrupt(&story);
    story.run(&recovery(command)).output
}

fn check_kills(command: &str, seed: u64, signs: &[fn(&Story) -> bool]) {
    let mut duration = None;
    let expected = state_after(command, |story| {
        let start = Instant::now();
        assert!(story.run(command).succeeded);
        duration = Some(start.elapsed());
    });
    assert!(expected.starts_with("2\n1\n0\n") && expected.contains("usable"), "{expected}");

    // The steps that change something are short, so each of them is aimed at.
    for (number, sign) in signs.iter().enumerate() {
        let state = state_after(command, |story| story.run_and_kill(command, || sign(story)));
        assert_eq!(state, expected, "killed at sign {number}");
    }
    let mut random = Rng::with_seed(seed);
    for _ in 0..rounds(2, 100) {
        let delay = duration.unwrap().mul_f64(random.f64());
        let state = state_after(command, |story| {
            let start = Instant::now();
            story.run_and_kill(command, || start.elapsed() >= delay);
        });
        assert_eq!(state, expected, "killed after {delay:?}");
    }
}

fn has_draft(story: &Story) -> bool {
    let mut entries = std::fs::read_dir(story.repo.join("files")).unwrap();
    entries.any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with('.'))
}

#[test]
fn a_killed_commit() {
    let holds_index = |story: &Story| story.repo.join(".git/index.lock").exists();
    let is_committed = |story: &Story| story.get(".git/logs/HEAD").contains("Mine");
    check_kills(COMMIT, 20, &[holds_index, is_committed]);
}

#[test]
fn a_killed_restore() {
    check_kills(RESTORE, 21, &[has_draft, |story| story.get("files/2").contains("MINE")]);
}

#[test]
fn a_killed_revert() {
    check_kills(REVERT, 22, &[has_draft, |story| !story.get("index.js").contains("MINE")]);
}

/// `a` has moved a folder, with a line of its own and a line of `b`'s in each file. It runs `command`,
/// which is killed at `sign`, and runs it again. Returns what each chat then commits.
fn commits_after_move(command: &str, sign: fn(&Story) -> bool) -> String {
    let story = Story::default();
    for number in 0..FILES {
        story.put(&format!("files/{number}"), format!("{INDEX}{number}\n"));
    }
    story.run("git add -A; git commit -qm Files");
    let mut a = story.chat("a", "The first chat");
    let mut b = story.chat("b", "The second chat");
    a.sh("perl -pi -e s/one/MINE/ files/* src/util.js");
    b.will("Proceed").sh("perl -pi -e s/ten/PEER/ files/* src/util.js");
    a.will("Proceed").sh("git mv files moved");
    if command == RESTORE {
        story.run("git reset -q --hard");
        a.prompt("Go on");
    }

    let call = a.start(Tool::bash(command));
    story.run_and_kill(command, || sign(&story));
    a.end(call);
    b.beat();
    a.sh(command);
    let commits = format!(
        "git status --porcelain; {COMMIT} | grep Left; git show --format= --no-renames
         collision-guard --chat b commit -m Peer | grep Left; git show --format= --no-renames
         git status --porcelain; ls -A .git/collision-guard-notes"
    );
    story.run(&commits).output
}

fn check_kills_in_move(command: &str, signs: &[fn(&Story) -> bool]) {
    let expected = commits_after_move(command, |_| false);
    assert_eq!(expected.matches("PEER").count(), FILES + 1, "{expected}");
    for (number, sign) in signs.iter().enumerate() {
        assert_eq!(commits_after_move(command, *sign), expected, "killed at sign {number}");
    }
}

fn has(story: &Story, path: &str) -> bool {
    story.repo.join(path).exists()
}

fn is_undone(story: &Story, path: &str) -> bool {
    std::fs::read_to_string(story.repo.join(path)).is_ok_and(|text| !text.contains("MINE"))
}

#[test]
fn a_killed_revert_of_a_move() {
    let signs: [fn(&Story) -> bool; 3] = [
        |story| is_undone(story, "moved/1") || has(story, "files/1"),
        |story| has(story, "files/2"),
        |story| is_undone(story, "src/util.js"),
    ];
    check_kills_in_move(REVERT, &signs);
}

#[test]
fn a_killed_restore_of_a_move() {
    check_kills_in_move(RESTORE, &[|story| has(story, "moved/1"), |story| !has(story, "files/1")]);
}

/// Git removes a file before it runs the filter that gives the new content, and may be killed then.
#[test]
fn a_file_that_revert_takes_from_git_is_never_missing() {
    let story = Story::default();
    story.run(
        "printf '\\0old' > picture; echo 'picture filter=watch' > .gitattributes
         git add -A; git commit -qm Picture; git config filter.watch.clean cat
         git config filter.watch.smudge 'test -e picture || touch ~/was-missing; cat'
         echo 'printf new >> picture' > ~/draw.sh",
    );
    let mut a = story.chat("a", "The first chat");
    a.sh("sh ~/draw.sh");
    assert!(!a.sh("collision-guard revert picture").failed);
    assert!(!story.home.join("was-missing").exists());
    assert_eq!(story.run("git status --porcelain --ignored").output, "");
}

/// Gives `command` more and more room, until that is enough.
fn check_full_disk(command: &str, seed: u64) {
    let story = Story::default();
    if !story.can_mount() {
        return;
    }
    let _chats = set_up(&story, command);
    let with_room = story.on_full_disk(1_000, command, &recovery(command));
    assert!(with_room.succeeded && with_room.afterwards.contains("usable"), "{with_room:?}");

    let mut random = Rng::with_seed(seed);
    let mut free_pages = 0;
    loop {
        let full = story.on_full_disk(free_pages, command, &recovery(command));
        assert_eq!(full.afterwards, with_room.afterwards, "{free_pages} pages: {}", full.output);
        if full.succeeded {
            assert!(free_pages > 0, "the disk was not full");
            return;
        }
        free_pages += random.usize(1..=rounds(8, 1));
    }
}

#[test]
fn a_full_disk_in_a_commit() {
    check_full_disk(COMMIT, 30);
}

#[test]
fn a_full_disk_in_a_restore() {
    check_full_disk(RESTORE, 31);
}

#[test]
fn a_full_disk_in_a_revert() {
    check_full_disk(REVERT, 32);
}

#[test]
fn a_full_disk_in_a_sync() {
    check_full_disk(SYNC, 33);
}
