//! Every command that a message suggests is run exactly as it is printed, and must do the job.
//!
//! The files have names that a shell or git would misread, and each refusal is also provoked from a
//! subfolder and from another checkout. Windows does not allow such names.
#![cfg(unix)]

use story::{Chat, INDEX, Outcome, Story};

/// The pattern in the last name matches [`PEERS_FILE`].
const AWKWARD_NAMES: [&str; 5] =
    ["my notes.md", "it's \"$HOME\" `id`.txt", "-rf", ":colon é.txt", "pe[e]r*.js"];
const PEERS_FILE: &str = "peer.js";

/// Where the chat's shell is, and how it runs git in the repository from there.
struct Place {
    folder: &'static str,
    git: &'static str,
}

const PLACES: [Place; 3] = [
    Place { folder: ".", git: "git" },
    Place { folder: "src", git: "git" },
    Place { folder: "../other checkout", git: "git -C ../repo" },
];

/// How many of the [`PLACES`] lie in the checkout itself.
const IN_THE_CHECKOUT: usize = 2;

/// Two chats with uncommitted work. `b` has changed each of the [`AWKWARD_NAMES`].
struct Scene<'a> {
    story: &'a Story,
    a: Chat<'a>,
    b: Chat<'a>,
}

impl<'a> Scene<'a> {
    fn new(story: &'a Story, place: &Place) -> Scene<'a> {
        for name in AWKWARD_NAMES.into_iter().chain([PEERS_FILE]) {
            story.put(name, INDEX);
        }
        story.run("git add -A && git commit -qm Files");
        story.run("git worktree add -q --detach '../other checkout'");
        let mut a = story.chat("a", "Refactor the login flow");
        let mut b = story.chat("b", "Fix the typos");
        a.edit(PEERS_FILE, "one", "BY-A");
        for name in AWKWARD_NAMES {
            b.edit(name, "ten", "BY-B");
        }
        b.cd(place.folder);
        Scene { story, a, b }
    }

    /// The commands that the refusal of `command` suggests to `b`.
    #[track_caller]
    fn refuse(&mut self, command: &str) -> Vec<String> {
        let refusal = self.b.sh(command).refused;
        indented_commands(&refusal.unwrap_or_else(|| panic!("{}", self.story.transcript())))
    }

    #[track_caller]
    fn run(&mut self, command: &str) -> String {
        succeed(self.story, self.b.sh(command))
    }

    /// Checks how many files have a change by each chat in the output of `git_diff`.
    #[track_caller]
    fn assert_changes(&self, git_diff: &str, by_a: usize, by_b: usize) {
        let diff = self.story.run(git_diff).output;
        let found = [diff.matches("+BY-A").count(), diff.matches("+BY-B").count()];
        assert_eq!(found, [by_a, by_b], "{git_diff}\n{}", self.story.transcript());
    }
}

const ALL: usize = AWKWARD_NAMES.len();

fn in_each_place(check: impl Fn(&mut Scene, &str)) {
    for place in &PLACES {
        let story = Story::default();
        check(&mut Scene::new(&story, place), place.git);
    }
}

fn indented_commands(message: &str) -> Vec<String> {
    message.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
}

/// The command between backticks that starts with `program`, and that `ending` follows.
#[track_caller]
fn command_in_sentence(messages: &[String], program: &str, ending: &str) -> String {
    let text = messages.join("\n");
    let start = text.find(&format!("`{program}")).unwrap_or_else(|| panic!("{text}")) + 1;
    let length = text[start..].find(&format!("`{ending}")).unwrap_or_else(|| panic!("{text}"));
    text[start..start + length].to_owned()
}

#[track_caller]
fn succeed(story: &Story, outcome: Outcome) -> String {
    assert!(outcome.refused.is_none() && !outcome.failed, "{}", story.transcript());
    outcome.output
}

#[test]
fn in_place_of_a_commit() {
    in_each_place(|scene, git| {
        let suggested = scene.refuse(&format!("{git} commit -am \"-It's \\$1 done\""));
        scene.run(&suggested[0]);
        scene.assert_changes("git show", 0, ALL);
        assert_eq!(scene.story.run("git log -1 --format=%s").output, "-It's $1 done\n");
    });
}

#[test]
fn in_place_of_staging() {
    in_each_place(|scene, git| {
        let suggested = scene.refuse(&format!("{git} add -A"));
        scene.run(&suggested[0]);
        scene.assert_changes("git diff --cached", 0, ALL);
        scene.run(&suggested[1]);
        scene.assert_changes("git show", 0, ALL);
    });
}

#[test]
fn in_place_of_unstaging() {
    in_each_place(|scene, git| {
        scene.story.run("git add -A");
        let suggested = scene.refuse(&format!("{git} reset"));
        scene.run(&suggested[0]);
        scene.assert_changes("git diff --cached", 1, 0);
    });
}

#[test]
fn in_place_of_discarding() {
    in_each_place(|scene, git| {
        let suggested = scene.refuse(&format!("{git} reset --hard"));
        scene.run(&suggested[0]);
        scene.assert_changes("git diff HEAD", 1, 0);
    });
}

#[test]
fn in_place_of_discarding_only_a_peers_work() {
    in_each_place(|scene, git| {
        let suggested = scene.refuse(&format!("{git} checkout -- :/{PEERS_FILE}"));
        assert!(scene.run(&suggested[0]).contains(PEERS_FILE));
    });
}

#[test]
fn in_place_of_stashing() {
    in_each_place(|scene, git| {
        let suggested = scene.refuse(&format!("{git} stash"));
        let output = scene.run(&format!("cd \"$( {} )\" && cat {PEERS_FILE}", suggested[0]));
        assert!(output.contains(INDEX) && output.contains("delete that folder"), "{output}");
        scene.assert_changes("git diff HEAD", 1, ALL);
    });
}

#[test]
fn in_place_of_a_pull_that_would_stash() {
    in_each_place(|scene, git| {
        scene.story.run(
            "git clone -q . ~/up && git -C ~/up commit -q --allow-empty -m Upstream
             git remote add origin ~/up && git fetch -q && git branch -qu origin/main",
        );
        let suggested = scene.refuse(&format!("{git} pull --rebase --autostash"));
        scene.run(&suggested[0]);
        assert_eq!(scene.story.run("git log -1 --format=%s").output, "Upstream\n");
        scene.assert_changes("git diff HEAD", 1, ALL);
    });
}

#[test]
fn in_place_of_taking_a_peers_commit_or_stash_entry() {
    in_each_place(|scene, git| {
        scene.a.sh("collision-guard commit -m Login");
        let suggested = scene.refuse(&format!("{git} reset --soft HEAD~"));
        assert!(scene.run(&suggested[0]).contains("Login"));

        scene.a.edit(PEERS_FILE, "two", "TWO");
        scene.a.sh(&format!("git stash push -qm Aside -- {PEERS_FILE}"));
        let suggested = scene.refuse(&format!("{git} stash drop"));
        assert!(scene.run(&suggested[0]).contains("Aside"));
    });
}

#[test]
fn in_place_of_removing_a_peers_worktree() {
    let story = Story::default();
    let mut scene = Scene::new(&story, &PLACES[1]);
    scene.a.cd("../other checkout");
    scene.a.edit("index.js", "one", "ONE");
    let suggested = scene.refuse("git worktree remove --force '../../other checkout'");
    assert!(scene.run(&suggested[0]).contains("Refactor the login flow"));
}

#[test]
fn the_person_lets_a_refused_command_through() {
    let story = Story::default();
    let mut scene = Scene::new(&story, &PLACES[0]);
    assert!(scene.b.sh("git add -A").refused.unwrap().contains("run it again unchanged"));
    // Nobody answers the question, and that leaves the other way.
    assert!(scene.b.sh("git add -A").refused.unwrap().ends_with("type /guard allow."));
    scene.b.guard("allow");
    scene.run("git add -A");
}

#[test]
fn after_the_loss_of_one_file() {
    in_each_place(|scene, _| {
        for name in AWKWARD_NAMES {
            let with_work = scene.story.get(name);
            scene.story.put(name, INDEX);
            let notes = scene.b.prompt("Go on").notes;
            scene.run(&command_in_sentence(&notes, "collision-guard", " brings"));
            assert_eq!(scene.story.get(name), with_work);

            scene.story.put(name, INDEX);
            let logs = scene.b.prompt("Go on").logs;
            let slash = command_in_sentence(&logs, "/guard", " brings");
            scene.b.guard(slash.strip_prefix("/guard ").unwrap());
            assert_eq!(scene.story.get(name), with_work, "{}", scene.story.transcript());
        }
    });
}

#[test]
fn after_the_loss_of_several_files() {
    for place in &PLACES[..IN_THE_CHECKOUT] {
        let story = Story::default();
        let mut scene = Scene::new(&story, place);
        story.person("git checkout -q .");
        let notes = scene.b.prompt("Go on").notes;
        let list = scene.run(&command_in_sentence(&notes, "collision-guard", " lists"));
        for entry in indented_commands(&list).iter().filter(|it| it.contains("of this chat")) {
            let (argument, _) = entry.rsplit_once(": ").unwrap();
            scene.run(&format!("collision-guard restore {argument}"));
        }
        scene.assert_changes("git diff HEAD", 0, ALL);
    }
}

#[test]
fn after_the_loss_of_several_files_in_another_checkout() {
    let story = Story::default();
    let mut scene = Scene::new(&story, &PLACES[2]);
    story.person("git checkout -q .");
    let notes = scene.b.prompt("Go on").notes;
    scene.run(&command_in_sentence(&notes, "collision-guard", " brings"));
    scene.assert_changes("git diff HEAD", 1, ALL);
}

#[test]
fn after_a_second_loss_in_one_file() {
    let story = Story::default();
    let mut a = story.chat("a", "Refactor the login flow");
    a.edit("index.js", "one", "ONE");
    story.person("git checkout -q .");
    a.edit("index.js", "ten", "TEN");
    story.person("git checkout -q .");
    let notes = a.prompt("Go on").notes;
    let said = succeed(&story, a.sh(&command_in_sentence(&notes, "collision-guard", " brings")));
    assert!(said.starts_with("Restored 1 line"), "{said}");
    assert_eq!(story.get("index.js"), INDEX.replace("ten", "TEN"));

    succeed(&story, a.sh(&command_in_sentence(&[said], "collision-guard", " brings")));
    assert_eq!(story.get("index.js"), INDEX.replace("one", "ONE").replace("ten", "TEN"));
}

#[test]
fn after_the_person_chose_a_worktree() {
    for place in &PLACES[..IN_THE_CHECKOUT] {
        let story = Story::default();
        let mut scene = Scene::new(&story, place);
        let peers_file = format!("~/repo/{PEERS_FILE}");
        let told = scene.b.will("Move to a worktree").edit(&peers_file, "ten", "TEN").refused;
        let mut told = told.unwrap();
        // The guard makes the worktree itself where it can.
        if told.contains("Run `") {
            told = scene.run(&command_in_sentence(&[told], "collision-guard", ", then"));
        }
        let worktree = told.lines().last().unwrap();
        scene.assert_changes(&format!("git -C '{worktree}' diff HEAD"), 0, ALL);
        scene.assert_changes("git diff HEAD", 1, 0);
    }
}

#[test]
fn after_changes_that_cannot_be_parted() {
    for place in &PLACES[..IN_THE_CHECKOUT] {
        for name in AWKWARD_NAMES {
            let story = Story::default();
            let mut scene = Scene::new(&story, place);
            scene.a.edit(name, "BY-B", "rewritten");
            let error = scene.b.sh("collision-guard commit -m Typos").output;
            let who = scene.run(&command_in_sentence(&[error], "collision-guard", " shows"));
            assert!(who.contains("(a): line 10"), "{who}");
        }
    }
}

#[test]
fn after_a_revert_that_left_presumed_changes() {
    for place in &PLACES[..IN_THE_CHECKOUT] {
        let story = Story::default();
        let mut scene = Scene::new(&story, place);
        scene.b.sh_while("perl -e 1", || {
            for name in AWKWARD_NAMES {
                story.put(name, story.get(name).replace("one", "BY-B"));
            }
        });
        let output = scene.b.sh("collision-guard revert ~/repo").output;
        scene.run(&indented_commands(&output)[0]);
        scene.assert_changes("git diff HEAD", 1, 0);
    }
}

#[test]
fn after_a_command_that_names_no_chat() {
    let story = Story::default();
    let scene = Scene::new(&story, &PLACES[0]);
    for command in ["collision-guard revert .", "collision-guard --chat nobody revert ."] {
        let error = story.person(command);
        let status = story.person(&command_in_sentence(&[error], "collision-guard", " lists"));
        assert!(status.contains("Open chat b,"), "{status}");
    }
    story.person("collision-guard --chat b revert .");
    scene.assert_changes("git diff HEAD", 1, 0);
}

#[test]
fn the_suggested_commit_keeps_the_options_of_the_refused_one() {
    let table = [
        ("--amend --no-edit --no-verify", "First\n"),
        ("--amend -n -F ../../message", "From a file\n"),
        ("--amend -n -F - <<'END'\nFrom the input\nEND", "From the input\n"),
        ("--amend -qsn -m Signed", "Signed\n\nSigned-off-by: "),
    ];
    for (options, message) in table {
        let story = &Story::default();
        let mut scene = Scene::new(story, &PLACES[1]);
        scene.run("collision-guard commit -q -m First -- '../my notes.md'");
        story.put("../message", "From a file\n");
        story.put(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
        story.run("chmod +x .git/hooks/pre-commit");
        let suggested = scene.refuse(&format!("git commit -a {options}"));
        scene.run(&suggested[0]);
        let committed = story.run("git log -1 --format=%B").output;
        assert!(committed.starts_with(message), "{}", story.transcript());
        scene.assert_changes("git show", 0, AWKWARD_NAMES.len());
    }
}
