//! Where HEAD is and has been, however the repository keeps its refs.

use checkout::{Checkout, Mark, Since};

use crate::repo::{with_each_ref_format, with_repo};

const START: &str = "echo a > a; git add a; git commit -qm start";

#[test]
fn the_stamp_changes_with_every_move_of_head() {
    with_each_ref_format("git config core.logAllRefUpdates false", |repo| {
        let check = |git: &Checkout, script: &str| {
            let before = git.head_stamp();
            repo.sh("git status");
            assert_eq!(git.head_stamp(), before);
            repo.sh(script);
            assert_ne!(git.head_stamp(), before, "{script}");
        };
        check(&repo.git, START);
        check(&repo.git, "git commit -q --allow-empty -m two; git pack-refs --all");
        check(&repo.git, "git update-ref refs/heads/main HEAD~; git pack-refs --all");
        check(&repo.git, "git switch -qc other");
        check(&repo.git, "git switch -q --detach");
        repo.sh("git worktree add -q linked main");
        let linked = Checkout::at(&repo.path("linked"));
        check(&linked, "git -C linked commit -q --allow-empty -m three");
        check(&linked, "git update-ref refs/heads/main other");
        check(&linked, "git -C linked switch -q other");
        assert_eq!(repo.count_processes(|| _ = linked.head_stamp()), 0);
    });
}

#[test]
fn recent_heads_are_newest_first_and_show_a_return() {
    with_each_ref_format("", |repo| {
        assert_eq!(repo.git.recent_heads(9), Ok(Vec::new()));
        repo.sh("for n in 1 2 3; do git commit -q --allow-empty -m $n; git tag v$n; done
            git reset -q v1");
        let expected = ["v1", "v3", "v2", "v1"].map(|tag| repo.id(tag));
        assert_eq!(repo.git.recent_heads(9).unwrap(), expected);
        assert_eq!(repo.git.recent_heads(2).unwrap(), expected[..2]);
        repo.sh("git reflog expire --expire=all --all; rm -rf .git/logs");
        assert_eq!(repo.git.recent_heads(9).unwrap(), expected[..1]);
    });
}

#[test]
fn commits_stashes_and_switches_since_a_mark_are_found() {
    with_each_ref_format(START, |repo| {
        repo.sh("echo old >> a; git stash -q");
        let mark = repo.git.mark().unwrap();
        assert_eq!(repo.git.since(&mark), Ok(Since::default()));
        repo.sh("git commit -q --allow-empty -m two; git switch -qc topic
            git commit -q --allow-empty --amend -m three; echo new >> a; git stash -q");
        let expected = Since {
            former_stashes: Vec::new(),
            former_tips: Vec::new(),
            commits: vec![repo.id("main"), repo.id("topic")],
            plain_commits: vec![repo.id("main"), repo.id("topic")],
            heads_before: ["main", "topic"].map(|it| (repo.id(it), repo.id("main~"))).into(),
            stashes: vec![repo.id("stash")],
            switched: Some((Some("main".to_owned()), Some("topic".to_owned()))),
        };
        assert_eq!(repo.git.since(&mark).unwrap(), expected);
        assert_eq!(repo.git.stashes().unwrap(), [repo.id("stash"), repo.id("stash@{1}")]);
    });
}

#[test]
fn a_mark_survives_the_loss_of_older_reflog_entries() {
    with_each_ref_format(START, |repo| {
        repo.sh("for n in 2 3; do git commit -q --allow-empty -m $n; done");
        let mark = repo.git.mark().unwrap();
        repo.sh("git reflog delete 'HEAD@{2}'; git commit -q --allow-empty -m 4");
        assert_eq!(repo.git.since(&mark).unwrap().commits, [repo.id("HEAD")]);
    });
}

#[test]
fn a_mark_costs_no_process_and_keeps_its_stored_form() {
    with_repo(START, |repo| {
        let stored = serde_json::json!({
            "branch": "main",
            "size": repo.path(".git/logs/HEAD").metadata().unwrap().len(),
            "last": format!("{} {}", "0".repeat(40), repo.id("HEAD")),
            "stashes": [],
        });
        let mark: Mark = serde_json::from_value(stored).unwrap();
        assert_eq!(repo.count_processes(|| assert_eq!(repo.git.mark(), Ok(mark))), 0);
    });
}

#[test]
fn an_unfinished_operation_is_seen_and_keeps_its_branch() {
    with_each_ref_format(START, |repo| {
        repo.sh("git switch -qc side; echo side > a; git commit -qam side
            git switch -q main; echo main > a; git commit -qam main");
        for verb in ["merge", "cherry-pick", "revert", "rebase"] {
            assert_eq!(repo.git.unfinished(), Ok(None));
            repo.sh(&format!("git {verb} side || true"));
            assert_eq!(repo.git.unfinished(), Ok(Some(verb)));
            assert_eq!(repo.git.branch(), Ok(Some("main".to_owned())));
            repo.sh(&format!("git {verb} --abort"));
        }
        repo.sh("git switch -q --detach");
        assert_eq!(repo.git.branch(), Ok(None));
    });
}
