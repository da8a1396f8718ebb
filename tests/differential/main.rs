//! Asks about each command of `commands.txt`, runs it with real bash and git in a throwaway
//! repository, and expects an alarm exactly when the peer's work was touched.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use checkout::{Disk, Watch, What};
use shell::{Dialect, Start, Step};

/// The files that the peer has claims on, changed or not.
const PEER_FILES: &str = "src/mod.txt,lib/staged.txt,lib/added.txt,lib/gone.txt,both.txt,new.txt,\
    fresh/deep.txt,peer.log,app/[id]/a b.tsx,clean.txt,../theirs/both.txt";

/// Points the copied worktrees at the copied repository, and prints the peer's commits and entry.
const SETTLE: &str = r#"for tree in theirs spare; do
        echo "gitdir: $PWD/.git/worktrees/$tree" > ../$tree/.git
        echo "$HOME/$tree/.git" > .git/worktrees/$tree/gitdir
    done
    git update-index -q --refresh > /dev/null
    git rev-parse peer-main peer-side peer-stash"#;

/// Prints all that the peer would notice a change in.
const OBSERVE: &str = r#"cat .git/rebase-merge/head-name || git symbolic-ref HEAD
    grep -s WIP src/mod.txt lib/*.txt both.txt new.txt fresh/* peer.log app/*/* clean.txt ../theirs/both.txt
    ls lib/gone.txt
    git grep --cached -e WIP -e 'lib/gone.txt 1'
    git -C ../theirs grep --cached WIP
    git log -m -s --format=%s -G WIP HEAD --branches
    git branch --format='%(refname)' --contains peer-main --list main
    git branch --contains peer-side | grep -q . && echo side
    grep -c " $(git rev-parse peer-stash) " .git/logs/refs/stash"#;

/// Whether the guard would speak up about `command`.
fn ask(command: &str, repo: &Path, watch: &Watch) -> bool {
    let steps = shell::read(command, Dialect::Posix, &Start { cwd: repo, home: None }, &Disk).steps;
    let mut writes = steps.iter().flat_map(|step| match step {
        Step::Write(write) => vec![write.clone()],
        Step::Git(call) => checkout::writes(call, &Disk),
        Step::Script(_) => Vec::new(),
    });
    let holds_peer =
        |path: &Path| watch.files.iter().any(|file| file.starts_with(pathnorm::real(path)));
    let judged =
        steps.iter().any(|step| matches!(step, Step::Git(call) if checkout::plan(call).may_reach));
    let reached = checkout::reach(&steps, watch, Instant::now() + Duration::from_secs(60)).unwrap();
    writes.any(|write| holds_peer(&write.path))
        || judged
            && reached.iter().any(
                |reach| !matches!(&reach.what, What::RemoveWorktree(root) if !holds_peer(root)),
            )
}

fn bash(script: &str, folder: &Path, home: &Path) -> String {
    #[expect(clippy::disallowed_methods, reason = "real bash and git are the truth")]
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(folder).stdin(Stdio::null()).env_clear();
    bash.env("PATH", env::var_os("PATH").unwrap())
        .env("HOME", home)
        .env("GIT_CEILING_DIRECTORIES", home);
    bash.envs([
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_EDITOR", "true"),
        ("EMAIL", "test@example.com"),
    ]);
    bash.envs([("GIT_AUTHOR_NAME", "Test"), ("GIT_COMMITTER_NAME", "Test")]);
    String::from_utf8_lossy(&bash.output().unwrap().stdout).into()
}

fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => [(path.into(), fs::read(path).unwrap())].into(),
    }
}

/// Whether `command` touched the peer's work, and whether the guard said that it would.
fn check(scene: &Path, command: &str) -> (bool, bool) {
    let temp = tempfile::tempdir().unwrap();
    let home = pathnorm::real(temp.path());
    let repo = home.join("repo");
    let ids =
        bash(&format!("cp -R . \"$HOME\" && cd \"$HOME/repo\" || exit; {SETTLE}"), scene, &home);
    let ids: Vec<_> = ids.lines().map(String::from).collect();
    let files: Vec<_> =
        PEER_FILES.split(',').map(|name| pathnorm::real(&repo.join(name))).collect();
    let before = bash(OBSERVE, &repo, &home);
    let untouched = contents(&repo.join(".git"));
    let alarm =
        ask(command, &repo, &Watch { files: &files, commits: &ids[..2], stashes: &ids[2..] });
    assert!(untouched == contents(&repo.join(".git")), "asking changed the repository: {command}");
    bash(command, &repo, &home);
    (before != bash(OBSERVE, &repo, &home), alarm)
}

#[test]
fn the_guard_speaks_up_exactly_when_a_peers_work_is_touched() {
    let temp = tempfile::tempdir().unwrap();
    let scenes = pathnorm::real(temp.path());
    bash(include_str!("scenes.sh"), &scenes, &scenes);
    let (mut scene, mut cases) = ("", Vec::new());
    for line in include_str!("commands.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.strip_prefix("@ ") {
            Some(name) => scene = name,
            None => cases.push((scene, line)),
        }
    }
    let run = |first: usize| -> Vec<_> {
        let share = cases.iter().skip(first).step_by(4);
        share
            .map(|(scene, command)| (scene, command, check(&scenes.join(scene), command)))
            .collect()
    };
    let results: Vec<_> = thread::scope(|scope| {
        let workers = [0, 1, 2, 3].map(|first| scope.spawn(move || run(first)));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let mut wrong = String::new();
    for (scene, command, (touched, _)) in
        results.iter().filter(|(.., (touched, alarm))| touched != alarm)
    {
        wrong +=
            &format!("{} in {scene}: {command}\n", if *touched { "miss" } else { "false alarm" });
    }
    assert!(wrong.is_empty(), "\n{wrong}");
    let harmful = results.iter().filter(|(.., (touched, _))| *touched).count();
    assert!(
        harmful >= 130 && results.len() - harmful >= 130,
        "{harmful} of {} are harmful",
        results.len()
    );
}
