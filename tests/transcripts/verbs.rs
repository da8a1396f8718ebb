//! What the tests of the commands share, and what holds for all commands.

use story::{Chat, Story};

/// Prints `index.js` as committed, as staged and as on disk.
pub const STATE: &str = "git status --short; echo HEAD: $(git show HEAD:index.js); echo staged: $(git show :index.js); echo disk: $(cat index.js)";

/// Both chats and the person change `index.js`, side by side.
pub fn share_a_file(story: &Story, a: &mut Chat, b: &mut Chat) {
    a.edit("index.js", "one", "ONE");
    a.edit("index.js", "five\n", "");
    b.will("Proceed").edit("index.js", "two", "TWO");
    story.person("sed -i s/ten/TEN/ index.js");
}

/// A test in a new repository, with the chats `a` and `b` open.
macro_rules! case {
    ($(#[$attribute:meta])* $name:ident, |$story:ident, $a:ident, $b:ident| $body:block) => {
        #[test]
        $(#[$attribute])*
        #[allow(unused_mut, unused_variables)]
        fn $name() {
            let $story = &story::Story::default();
            let mut $a = $story.chat("a", "Refactor the login flow");
            let mut $b = $story.chat("b", "Fix the typos");
            $body
        }
    };
}
pub(crate) use case;

/// The chat runs `collision-guard <arguments>`, which must succeed. Returns what it prints.
#[track_caller]
pub fn succeeds(story: &Story, chat: &mut Chat, arguments: &str) -> String {
    let outcome = chat.sh(&format!("collision-guard {arguments}"));
    assert!(!outcome.failed && outcome.refused.is_none(), "it failed:\n{}", story.transcript());
    outcome.output
}

/// Like [`succeeds`], for a command that must fail.
#[track_caller]
pub fn fails(story: &Story, chat: &mut Chat, arguments: &str) -> String {
    let outcome = chat.sh(&format!("collision-guard {arguments}"));
    assert!(outcome.failed, "it succeeded:\n{}", story.transcript());
    outcome.output
}

/// The person runs `script`, which must print exactly `expected`.
#[track_caller]
pub fn prints(story: &Story, script: &str, expected: &str) {
    assert_eq!(story.person(script), expected, "\n{}", story.transcript());
}

#[track_caller]
pub fn holds(story: &Story, path: &str, expected: &str) {
    assert_eq!(story.get(path), expected, "\n{}", story.transcript());
}

#[track_caller]
pub fn mentions(output: &str, expected: &str) {
    assert!(output.contains(expected), "{expected:?} is not in:\n{output}");
}

/// The command that `output` suggests on a line of its own.
#[track_caller]
pub fn suggested_command(output: &str) -> &str {
    let is_command =
        |line: &&str| line.starts_with("  collision-guard ") || line.starts_with("  git ");
    output.lines().find(is_command).expect("no command is suggested").trim()
}

/// The saved copy that `output` names at its end.
#[track_caller]
pub fn saved_copy(output: &str) -> Vec<u8> {
    let (_, path) = output.rsplit_once("saved at ").expect("no copy is named");
    std::fs::read(path.trim().trim_matches('"').replace("\\\\", "\\")).unwrap()
}

/// A script that changes files without naming them, so that its changes are only presumed.
pub fn put_script(story: &Story, commands: &str) {
    story.put("../script.sh", commands);
}

/// The command that runs that script.
pub const RUN_SCRIPT: &str = "perl -e 'system qq(bash $ENV{HOME}/script.sh)'";

story!(the_verbs_work_where_the_ledger_can_only_be_read, |story, a, b| {
    share_a_file(story, &mut a, &mut b);
    story.tell("a copy of the ledger, in which no lock can be taken and no folder made, stands for the sandbox");
    let sandbox = "rm -rf ~/box; cp -R ~/.claude/mods-data/collision-guard ~/box; export COLLISION_GUARD_DIR=~/box; (cd ~/box/v2; rm -r locks log.lock; mkdir log.lock; perl -e 'open F, q(>locks)')";
    b.sh(&format!("{sandbox}; collision-guard commit -m Typos"));
    a.sh(&format!("{sandbox}; collision-guard revert index.js > /dev/null"));
    story.person(STATE);
    a.sh("git commit --amend -m Mine");
});

case!(
    #[cfg(unix)]
    doctor_finds_fault_with_a_git_that_always_fails,
    |story, a, b| {
        story.put("../broken/git", "#!/bin/sh\nexit 1\n");
        let report = story.person(
            "chmod +x ~/broken/git; PATH=~/broken:$PATH collision-guard doctor; echo exit $?",
        );
        mentions(&report, "FAULT Git: ");
        mentions(&report, "exit 1\n");
    }
);

case!(
    #[cfg(unix)]
    git_is_not_started_once_for_each_file,
    |story, a, b| {
        const FILES: usize = 60;
        story.person(&format!("mkdir many; for n in $(seq {FILES}); do cp index.js many/$n; done"));
        story.person("git add -A; git commit -qm More; mkdir ~/bin");
        let real_git = story.person("command -v git");
        let counting_git = format!("#!/bin/sh\necho >> ~/runs\nexec {} \"$@\"\n", real_git.trim());
        story.put("../bin/git", counting_git);
        story.person("chmod +x ~/bin/git");
        let check = |arguments: &str| {
            story.put("../runs", "");
            story.person(&format!("PATH=~/bin:$PATH collision-guard {arguments}"));
            assert!(story.get("../runs").lines().count() < FILES, "{arguments}");
        };

        a.sh("sed -i s/one/ONE/ many/*");
        b.sh("sed -i s/ten/TEN/ many/*");
        story.person("git checkout -q .");
        check("restore --all");
        check("--chat a commit -m One");
        check("--chat b revert .");
        b.sh("sed -i s/ten/TEN/ many/*");
        a.sh("mv many moved");
        story.person("git reset -q --hard; git clean -fdq");
        check("restore --all");
        prints(story, "test ! -e many/1 && grep -c TEN moved/1", "1\n");
        check("--chat a revert .");
        check("--chat b revert .");
        prints(
            story,
            "git status --short; git show HEAD:many/1",
            &story::INDEX.replace("one", "ONE"),
        );
    }
);

case!(
    #[cfg(target_os = "linux")]
    #[ignore = "takes two minutes without --release"]
    many_large_files_fit_in_little_memory,
    |story, a, b| {
        // Together they are half as much again as the commands may use.
        story.person("mkdir big; for n in $(seq 48); do seq -f \"$n %0999g\" 2000 > big/$n; done");
        story.person("git add -A; git commit -qm Big");
        a.sh("sed -i '1i first' big/*");
        b.sh("sed -i '$a last' big/*");
        story.person("git checkout -q .");
        // The limit is a soft one, which the stand-in for git lifts again.
        let real_git = story.person("command -v git");
        let git = format!("#!/bin/bash\nulimit -S -d unlimited\nexec {} \"$@\"\n", real_git.trim());
        story.put("../bin/git", git);
        let commands = "collision-guard restore --all && collision-guard --chat a commit -m First && collision-guard --chat b revert .";
        story.person(&format!(
            "chmod +x ~/bin/git; PATH=~/bin:$PATH; ulimit -S -d 65536; {commands}"
        ));
        prints(story, "git status --short; head -1 big/48", "first\n");
    }
);
