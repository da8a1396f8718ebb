//! What commits, the index and the ignore rules hold.

use std::collections::HashSet;
use std::time::Instant;

use checkout::{Blob, Error, Mode, Place, Stored};
use pathnorm::Folding;

use crate::repo::with_repo;

const FILES: &str = r#"
    mkdir 'app[id]' && echo one > 'app[id]/a b' && echo run > run && chmod +x run && ln -s run link
    echo odd > 'line
end' && seq 1000 > long
    git add . && git update-index --add --cacheinfo "160000,$(printf '1%.0s' {1..40}),module"
    git commit -qm start
    echo two > 'app[id]/a b' && git add 'app[id]'
"#;

#[test]
fn stored_gives_ids_and_modes_in_order() {
    with_repo(FILES, |repo| {
        let paths = repo.paths(&["run", "absent", "link", "app[id]/a b", "module", "app[id]"]);
        for (place, prefix) in
            [(Place::Head, "HEAD"), (Place::Commit("main"), "main"), (Place::Index, ":0")]
        {
            let stored =
                |name: &str, mode| Some(Stored { id: repo.id(&format!("{prefix}:{name}")), mode });
            let expected = [
                stored("run", Mode::Executable),
                None,
                stored("link", Mode::Symlink),
                stored("app[id]/a b", Mode::File),
                None,
                None,
            ];
            assert_eq!(repo.git.stored(place, &paths).unwrap(), expected);
        }
        assert!(repo.git.stored(Place::Commit("nosuch"), &paths).is_err());

        let mut many: Vec<_> = (0..5000).map(|n| repo.path(&format!("folder{n}/file"))).collect();
        many.push(repo.path("run"));
        assert!(repo.git.stored(Place::Head, &many).unwrap()[5000].is_some());
    });
}

#[test]
fn an_unborn_head_holds_nothing_and_a_damaged_one_is_an_error() {
    with_repo("echo a > a; git add a", |repo| {
        assert_eq!(repo.git.stored(Place::Head, &repo.paths(&["a"])), Ok(vec![None]));
        assert_eq!(repo.git.blob_reader(9).read_at("HEAD", &repo.path("a")), Ok(None));
        repo.sh("git commit -qm start; echo damaged > .git/refs/heads/main");
        assert!(repo.git.stored(Place::Head, &repo.paths(&["a"])).is_err());
    });
}

#[test]
fn one_process_reads_many_blobs() {
    with_repo(FILES, |repo| {
        let (run, long) = (repo.id("HEAD:run"), repo.id("HEAD:long"));
        let processes = repo.count_processes(|| {
            let mut reader = repo.git.blob_reader(4);
            assert_eq!(reader.read(&long), Ok(Blob::TooLarge));
            assert_eq!(reader.read(&run), Ok(Blob::Bytes(b"run\n".to_vec())));
            assert_eq!(reader.read(&"2".repeat(40)), Ok(Blob::Absent));
            let found = reader.read_at("HEAD", &repo.path("long"));
            assert_eq!(found, Ok(Some((long.clone(), Blob::TooLarge))));
            for name in ["absent", "app[id]", "module"] {
                assert_eq!(reader.read_at("HEAD", &repo.path(name)), Ok(None), "{name}");
            }
        });
        assert_eq!(processes, 1);

        let mut reader = repo.git.blob_reader(4);
        assert!(reader.read_at("nosuch", &repo.path("run")).is_err());
        let (_, odd) = reader.read_at("main", &repo.path("line\nend")).unwrap().unwrap();
        assert_eq!(odd, Blob::Bytes(b"odd\n".to_vec()));
        let mut late = repo.git.clone().until(Instant::now()).blob_reader(4);
        assert_eq!(late.read(&run), Err(Error::TimedOut));
    });
}

#[test]
fn ignored_files_are_found_even_when_their_folder_is_gone() {
    let script = "printf '%s\\n' '*.log' '!keep.log' build/ > .gitignore
        touch tracked.log && git add -f tracked.log";
    with_repo(script, |repo| {
        let ignored = repo.paths(&["a.log", "gone/a.log", "build/deep/a", ":a.log", "t*.log"]);
        let kept = repo.paths(&["keep.log", "tracked.log", "gone/a"]);
        let found = repo.git.ignored(&[kept.clone(), ignored.clone()].concat());
        assert_eq!(found, Ok(HashSet::from_iter(ignored)));
        assert_eq!(repo.git.ignored(&kept[2..]), Ok(HashSet::new()));
        assert!(repo.git.ignored(&["/elsewhere/a.log".into()]).is_err());
    });
}

#[test]
fn a_file_is_found_under_another_case_or_unicode_form() {
    let script = "mkdir Docs; echo a | tee Docs/README.md Docs/caf\u{e9}
        git add . && git commit -qm start; echo b | tee Docs/*";
    with_repo(script, |repo| {
        let mac = repo.git.clone().with_folding(Folding { case: true, unicode: true });
        for name in ["docs/Readme.md", "Docs/cafe\u{301}", "docs/CAF\u{c9}"] {
            let paths = repo.paths(&[name]);
            assert!(mac.tracks(&paths[0]).unwrap(), "{name}");
            assert!(mac.stored(Place::Head, &paths).unwrap()[0].is_some(), "{name}");
            assert!(mac.blob_reader(9).read_at("HEAD", &paths[0]).unwrap().is_some(), "{name}");
            let dirty = mac.survey_of(&paths).unwrap().dirty;
            assert_eq!(dirty.into_iter().map(|file| file.path).collect::<Vec<_>>(), paths);
        }
        let linux = repo.git.clone().with_folding(Folding::default());
        assert!(!linux.tracks(&repo.path("docs/Readme.md")).unwrap());
    });
}

#[test]
fn merges_are_gits_own() {
    with_repo("", |repo| {
        let merge = |ours: &[u8], theirs: &[u8]| repo.git.merge_file(b"a\nb\nc\n", ours, theirs);
        assert_eq!(merge(b"A\nb\nc\n", b"a\nb\nC\n"), Ok(Some(b"A\nb\nC\n".to_vec())));
        assert_eq!(merge(b"A\nb\nc\n", b"a\nB\nc\n"), Ok(None));
        assert_eq!(merge(b"a\nb\nc\n", b"\0"), Ok(None));
    });
}

/// Git is not run for every merge. The lines here repeat, so that a diff has many ways to match them.
#[test]
fn changes_above_and_below_a_line_merge_as_in_git() {
    with_repo("", |repo| {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut lines = |end: &str| {
                let mut pick =
                    || ["a\n", "b\n", "a\n", "b\n", "\n", "c\r\n", "x\n"][random.usize(..7)];
                let text: String = (0..4).map(|_| pick()).collect();
                text.replacen("b\n", "", 1) + end
            };
            let (above, below) = (lines("x\n"), lines(""));
            let base = format!("{above}{below}");
            let ours = format!("{}{below}", lines("x\n"));
            let theirs = format!("{above}{}", lines("no line end"));
            for (name, text) in [("base", &base), ("ours", &ours), ("theirs", &theirs)] {
                std::fs::write(repo.root.join(name), text).unwrap();
            }
            let by_git = repo.sh("git merge-file ours base theirs && echo clean || true");
            let expected = std::fs::read(repo.root.join("ours")).unwrap();
            let expected = if by_git.contains("clean") { Some(expected) } else { None };
            let merged = repo.git.merge_file(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
            assert_eq!(merged, Ok(expected), "{base:?} {ours:?} {theirs:?}");
        }
    });
}

#[test]
fn file_modes_are_trusted_unless_that_is_turned_off() {
    with_repo("git config --unset core.fileMode", |repo| {
        assert_eq!(repo.git.trusts_file_modes(), Ok(true));
        repo.sh("git config core.fileMode no");
        assert_eq!(repo.git.trusts_file_modes(), Ok(false));
    });
}
