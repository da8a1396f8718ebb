//! Asks the real binary about each command of `commands.txt`, runs it with real bash and git in a
//! throwaway repository, and expects a question or a refusal exactly when the peer's work was touched.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use serde_json::json;
use story::Story;

const WORKERS: usize = 3;

/// The files that the peer has claims on, changed or not.
const PEER_FILES: &str = "src/mod.txt,lib/staged.txt,lib/added.txt,lib/gone.txt,both.txt,new.txt,\
    fresh/deep.txt,peer.log,app/[id]/a b.tsx,clean.txt,../theirs/both.txt";

/// Points the copied worktrees at the copied repository.
const SETTLE: &str = r#"for tree in theirs spare; do
        echo "gitdir: $PWD/.git/worktrees/$tree" > ../$tree/.git
        echo "$HOME/$tree/.git" > .git/worktrees/$tree/gitdir
    done"#;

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

/// Whether `script` succeeds, and what it prints.
fn bash(story: &Story, script: &str) -> (bool, String) {
    let output = story
        .command("bash")
        .args(["-c", script])
        .env("GIT_CEILING_DIRECTORIES", &story.home)
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stdout).into())
}

fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => [(path.into(), fs::read(path).unwrap())].into(),
    }
}

/// A copy of `scene`, in which a peer has gone from each file's committed version to its present one.
fn stage(scene: &Path) -> Story {
    let story = Story::bare();
    bash(&story, &format!("cp -R '{}/.' ~ && {SETTLE}", scene.display()));
    let mut peer = story.chat("peer", "The peer");
    for name in PEER_FILES.split(',') {
        let stored = |layer| {
            Some(bash(
                &story,
                &format!("f='{name}'; git -C \"$(dirname \"$f\")\" show \"{layer}:./${{f##*/}}\""),
            ))
            .filter(|(found, _)| *found)
            .map(|(_, text)| text)
        };
        let (head, staged, now) =
            (stored("HEAD"), stored(":0"), fs::read_to_string(story.repo.join(name)).ok());
        fs::remove_file(story.repo.join(name)).ok();
        head.iter().for_each(|text| story.put(name, text));
        staged.iter().chain(&now).for_each(|text| drop(peer.write(name, text)));
        if now.is_none() {
            peer.sh(&format!("rm -f '{name}'"));
        }
    }
    drop(peer);
    let mut log = fs::File::options().append(true).open(story.ledger().join("log.jsonl")).unwrap();
    for (at, oid) in
        bash(&story, "git rev-parse peer-main peer-side peer-stash").1.lines().enumerate()
    {
        writeln!(log, "{}", json!({ "made": ["peer", { "oid": oid, "stash": at == 2 }] })).unwrap();
    }
    story
}

/// Whether `command` touched the peer's work, and whether the guard said that it would.
fn check(story: &Story, command: &str) -> (bool, bool) {
    let before = bash(story, &format!("git update-index -q --refresh > /dev/null; {OBSERVE}"));
    let untouched = contents(&story.repo.join(".git"));
    let mut chat = story.resume("me", "my-session");
    let reply =
        chat.request(json!({ "check": { "call": "1", "tool": "Bash", "command": command } }));
    chat.beat();
    assert!(reply["failure"].is_null(), "{command}: {reply}");
    assert!(
        untouched == contents(&story.repo.join(".git")),
        "asking changed the repository: {command}"
    );
    bash(story, command);
    (before != bash(story, OBSERVE), reply["ask"].is_object() || reply["deny"].is_string())
}

#[test]
fn the_guard_speaks_up_exactly_when_a_peers_work_is_touched() {
    let scenes = Story::bare();
    bash(&scenes, &format!("cd ~; {}", include_str!("scenes.sh")));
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
    let home = &scenes.home;
    let run = |first: usize| -> Vec<_> {
        let share: Vec<_> = cases.iter().skip(first).step_by(WORKERS).collect();
        let in_scene = |cases: &[&(&'static str, &'static str)]| -> Vec<_> {
            // The ledger names files by their full paths, so each fresh copy goes to the same place.
            let (story, pristine) = (stage(&home.join(cases[0].0)), tempfile::tempdir().unwrap());
            let pristine = pristine.path().display();
            bash(&story, &format!("cp -R ~/. '{pristine}'"));
            let case = |(scene, command): &&(&'static str, &'static str)| {
                let result = check(&story, command);
                assert!(
                    bash(&story, &format!("cd ~ && rm -rf ./* .claude && cp -R '{pristine}/.' ."))
                        .0
                );
                (*scene, *command, result)
            };
            cases.iter().map(case).collect()
        };
        share.chunk_by(|a, b| a.0 == b.0).flat_map(in_scene).collect()
    };
    let results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..WORKERS).map(|first| scope.spawn(move || run(first))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let wrong = results.iter().filter(|(.., (touched, alarm))| touched != alarm);
    let wrong: String = wrong
        .map(|(scene, command, (touched, _))| {
            format!("{} in {scene}: {command}\n", if *touched { "miss" } else { "false alarm" })
        })
        .collect();
    assert!(wrong.is_empty(), "\n{wrong}");
    let harmful = results.iter().filter(|(.., (touched, _))| *touched).count();
    assert!(
        harmful >= 150 && results.len() - harmful >= 150,
        "{harmful} of {} are harmful",
        results.len()
    );
}
