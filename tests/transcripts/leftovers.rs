//! What `commit` and `revert` must not pass over in silence.

use story::Story;

#[test]
fn a_removal_from_the_index_is_listed_and_is_committed_by_name() {
    for ignoring in ["true", "echo src/util.js >> .gitignore"] {
        let story = Story::default();
        let mut a = story.chat("a", "A");
        a.sh(&format!("git rm -q --cached src/util.js && {ignoring}"));
        let output = a.sh("collision-guard commit -m a").output;
        assert!(output.contains("Left out src/util.js: the guard does not record"), "{output}");
        a.sh("collision-guard commit -m untrack src/util.js");
        assert!(!story.run("git cat-file -e HEAD:src/util.js").succeeded, "{}", story.transcript());
        assert!(story.run("test -f src/util.js && git diff --cached --quiet").succeeded);
    }
}

#[test]
fn a_plain_edit_of_a_secret_or_its_template_is_known() {
    let story = Story::default();
    let mut a = story.chat("a", "A");
    story.run("seq 9 | tee .env.example > .npmrc; git add -A; git commit -qm base");
    a.edit(".env.example", "1", "A");
    a.edit(".npmrc", "1", "A");
    let output = a.sh("collision-guard revert .").output;
    assert!(!output.contains("presumed") && output.contains("named like a secret"), "{output}");
    assert!(story.get(".env.example").starts_with('1'));
}

#[test]
fn revert_does_not_suggest_naming_a_secret() {
    let story = Story::default();
    let mut a = story.chat("a", "A");
    story.put("../login.sh", "echo token > .npmrc");
    a.sh("bash ../login.sh");
    let output = a.sh("collision-guard revert .").output;
    assert!(output.contains("presumed") && !output.contains("revert .npmrc"), "{output}");
}

#[test]
fn a_refusal_does_not_suggest_reverting_a_secret() {
    let story = Story::default();
    let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
    story.run("seq 9 > .npmrc; git add -A; git commit -qm base");
    a.edit(".npmrc", "1", "A");
    b.edit("index.js", "one", "B");
    let refusal = a.sh("git checkout .").refused.unwrap();
    assert!(refusal.contains(".npmrc by editing") && !refusal.contains("revert"), "{refusal}");
}

#[test]
fn revert_passes_over_a_backup_that_is_gone() {
    let story = Story::default();
    let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
    b.edit("index.js", "two", "PEER");
    for command in ["cp index.js index.bak", "rm index.js", "mv index.bak index.js"] {
        a.sh(command);
    }
    a.write("new.js", "new\n");
    assert!(!a.sh("collision-guard revert .").failed, "{}", story.transcript());
    assert!(story.run("test ! -e new.js && test ! -e index.bak && grep PEER index.js").succeeded);
}

#[test]
fn revert_lists_a_backup_with_a_peers_line_and_goes_on() {
    let story = Story::default();
    let (mut a, mut b) = (story.chat("a", "A"), story.chat("b", "B"));
    b.edit("index.js", "two", "PEER");
    a.sh("cp index.js index.bak && echo new > new.js");
    let output = a.sh("collision-guard revert .").output;
    assert!(output.contains("Left out index.bak"), "{output}");
    assert!(story.run("test ! -e new.js && grep PEER index.bak").succeeded);
}

#[test]
fn revert_says_when_it_undid_presumed_changes() {
    let story = Story::default();
    let mut a = story.chat("a", "A");
    a.sh_while("perl -e 1", || drop(story.person("echo mine >> index.js")));
    let output = a.sh("collision-guard revert index.js").output;
    assert!(output.contains("That includes presumed changes in index.js"), "{output}");
}

#[test]
fn revert_removes_emptied_folders_and_names_the_ignored_files_that_stay() {
    let story = Story::default();
    let mut a = story.chat("a", "A");
    story.person("echo .env >> .git/info/exclude; echo K=1 > src/.env");
    a.write("n/e/w.js", "new\n");
    a.sh("mv src lib");
    let output = a.sh("collision-guard revert .").output;
    assert!(output.contains("Left lib/.env in a folder"), "{output}");
    assert!(story.run("test ! -e n && test -f lib/.env").succeeded);
}

#[cfg(unix)]
#[test]
fn a_link_that_was_pointed_elsewhere_is_known() {
    let story = Story::default();
    let mut a = story.chat("a", "A");
    story.run("ln -s index.js link; git add -A; git commit -qm base");
    a.sh("ln -sfn src link");
    a.sh("collision-guard revert .");
    assert_eq!(story.run("readlink link").output.trim(), "index.js", "{}", story.transcript());
}
