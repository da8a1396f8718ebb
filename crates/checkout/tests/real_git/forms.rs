//! Conversions between a file on disk and its blob give what `git add` and `git checkout` give.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::Path;

use checkout::Form;

use crate::repo::{Repo, with_repo};

/// The attributes are not committed, and the filter's script is found only from the top folder.
const CONVERSIONS: &str = r#"
    printf 'a\r\nb\r\n' | tee old.auto old.both > /dev/null
    printf 'a\r\n\0' > was-binary.auto
    git add . && git commit -qm start
    printf '%s\n' '*.auto text=auto' '*.crlf eol=crlf' '*.id ident' '*.both text=auto ident' \
        '*.wide text working-tree-encoding=UTF-16LE' '*.up filter=upper' '*.off filter=unknown' \
        '*.lf text eol=lf' '*.input crlf=input' '*.bin binary eol=crlf' '.gitattributes text' > .gitattributes
    mkdir deep && echo '*.auto -text' > deep/.gitattributes
    echo 'tr a-z A-Z; echo "$1"' > clean.sh
    git config filter.upper.clean 'sh clean.sh %f'
    git config filter.upper.smudge 'tr A-Z a-z'
"#;

const SAMPLES: [(&str, &[u8]); 24] = [
    ("plain", b"a\nb"),
    ("plain", b"a\rb\r\n"),
    ("new.auto", b"\x01\x02\r\n"),
    ("a.crlf", b"\x01\r\r\n\n"),
    ("a.lf", b"a\r\n\r\n"),
    ("a.input", b"a\r\nb\n"),
    ("a.bin", b"a\r\nb\n"),
    ("plain", b"a\r\nb\n"),
    ("new.auto", b"a\r\nb\r\n"),
    ("new.auto", b"a\r\nb\nc"),
    ("new.auto", b"a\r\n\0"),
    ("old.auto", b"a\nb\n"),
    ("old.auto", b"a\r\nc\r\n"),
    ("old.both", b"$Id: 1 $\r\n"),
    ("was-binary.auto", b"a\r\n"),
    ("deep/new.auto", b"a\r\n"),
    ("gone/[a] \"b\"*.crlf", b"a\r\nb\n"),
    (" blank.crlf", b"a\r\n"),
    ("line\nend.crlf", b"a\r\n"),
    ("a.id", b"$Id: 1234 $\n"),
    ("a.wide", b"a\0\r\0\n\0"),
    ("deep/a.up", b"one\n"),
    ("deep/a.up", b""),
    ("a.off", b"one\n"),
];

fn to_git_form(repo: &Repo, name: &str, content: &[u8]) -> Vec<u8> {
    repo.git.to_git_form(&[(&repo.path(name), content)]).unwrap().remove(0)
}

#[test]
fn forms_follow_attributes_and_settings() {
    with_repo(CONVERSIONS, |repo| {
        let check = |names: &[&str], expected: Form| {
            let forms = repo.git.forms(&repo.paths(names)).unwrap();
            assert_eq!(forms, vec![expected; names.len()], "{names:?}");
        };
        check(&["plain", "a.bin", "a.off", "deep/a.auto"], Form::AsOnDisk);
        check(&["a.auto", "a.crlf", "a.id", "gone/a.wide"], Form::Converted);
        check(&["a.up"], Form::Filtered);
        repo.sh("git config core.autocrlf input");
        check(&["plain"], Form::Converted);
        check(&["a.bin"], Form::AsOnDisk);
    });
}

#[test]
fn both_directions_agree_with_git_and_write_nothing() {
    with_repo(CONVERSIONS, |repo| {
        let settings = [
            ("false", "native"),
            ("true", "native"),
            ("true", "lf"),
            ("input", "native"),
            ("false", "crlf"),
        ];
        for (autocrlf, eol) in settings {
            repo.sh(&format!("git config core.eol {eol}"));
            repo.sh(&format!("git config core.autocrlf {autocrlf}; git config core.safecrlf true"));
            let untouched = repo.git_files();
            let paths = SAMPLES.map(|(name, _)| repo.path(name));
            let files: Vec<(&Path, &[u8])> =
                paths.iter().zip(SAMPLES).map(|(path, (_, content))| (&**path, content)).collect();
            let blobs = repo.git.to_git_form(&files).unwrap();
            let files: Vec<(&Path, &[u8])> =
                paths.iter().zip(&blobs).map(|(path, blob)| (&**path, &**blob)).collect();
            let on_disk = repo.git.to_disk_form(&files).unwrap();
            assert_eq!(repo.git_files(), untouched);

            for (position, (name, content)) in SAMPLES.into_iter().enumerate() {
                let path = &paths[position];
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, content).unwrap();
                let blob = repo.sh_bytes(&format!(
                    "export GIT_LITERAL_PATHSPECS=1; git -c core.safecrlf=false add '{name}'
                    git cat-file blob ':0:{name}'
                    rm '{name}'; git checkout -q -- '{name}'; git read-tree HEAD"
                ));
                assert_eq!(blobs[position], blob, "{name}, autocrlf={autocrlf}");
                assert_eq!(on_disk[position], fs::read(path).unwrap(), "{name}");
                fs::remove_file(path).unwrap();
            }
        }
    });
}

#[test]
fn the_attributes_file_can_be_converted_among_other_files() {
    with_repo(CONVERSIONS, |repo| {
        let (attributes, other) = (repo.path(".gitattributes"), repo.path("a.auto"));
        let files: [(&Path, &[u8]); 2] = [(&attributes, b"* -text\r\n"), (&other, b"a\r\n")];
        assert_eq!(repo.git.to_git_form(&files).unwrap(), [&b"* -text\n"[..], b"a\n"]);
    });
}

#[test]
fn the_number_of_processes_does_not_grow_with_the_files() {
    with_repo(CONVERSIONS, |repo| {
        let count = |files: usize, content: &[u8]| {
            let paths: Vec<_> = (0..files).map(|n| repo.path(&format!("{}.auto", n / 3))).collect();
            let files: Vec<(&Path, &[u8])> = paths.iter().map(|path| (&**path, content)).collect();
            repo.count_processes(|| drop(repo.git.to_git_form(&files).unwrap()))
        };
        assert_eq!(count(1, b"a\r\n"), count(2000, b"a\r\n"));
        let lookup = repo.count_processes(|| drop(repo.git.forms(&repo.paths(&["a"])).unwrap()));
        assert_eq!(count(2000, b"a\n"), lookup);
    });
}

#[test]
fn remembered_files_with_crlf_share_their_processes() {
    with_repo(CONVERSIONS, |repo| {
        repo.sh("for n in 1 2 3 4; do echo $n > $n.txt; done; git add *.txt");
        repo.sh("git config core.autocrlf true");
        let count = |names: &[&str]| {
            let (mut git, paths) = (repo.git.clone(), repo.paths(names));
            git.remember_conversions(&paths).unwrap();
            repo.count_processes(|| {
                for path in &paths {
                    assert_eq!(git.to_git_form(&[(path, b"a\r\n")]).unwrap(), [b"a\n"]);
                    assert_eq!(git.to_disk_form(&[(path, b"a\n")]).unwrap(), [b"a\r\n"]);
                }
                drop(git);
            })
        };
        assert_eq!(count(&["1.txt"]), count(&["2.txt", "3.txt", "4.txt"]));
    });
}

#[test]
fn remembered_conversions_need_no_process_where_line_ends_stay() {
    with_repo(CONVERSIONS, |repo| {
        let (mut git, path) = (repo.git.clone(), repo.path("new.auto"));
        git.remember_conversions(std::slice::from_ref(&path)).unwrap();
        let processes = repo.count_processes(|| {
            assert_eq!(git.to_git_form(&[(&path, b"a\n")]).unwrap(), [b"a\n"]);
            assert_eq!(git.to_disk_form(&[(&path, b"a\n")]).unwrap(), [b"a\n"]);
        });
        assert_eq!(processes, 0);
    });
}

#[test]
fn a_required_filter_that_fails_is_an_error() {
    let script = "echo '* filter=bad' > .gitattributes; git config filter.bad.required true
        git config filter.bad.clean false; git config filter.bad.smudge false";
    with_repo(script, |repo| {
        assert!(repo.git.to_git_form(&[(&repo.path("a"), b"a")]).is_err());
        assert!(repo.git.to_disk_form(&[(&repo.path("a"), b"a")]).is_err());
    });
}

const LFS: &str = "git lfs install --skip-repo; echo '*.big filter=lfs -text' > .gitattributes";

#[test]
fn lfs_content_comes_back_from_the_local_store() {
    with_repo(LFS, |repo| {
        let pointer = to_git_form(repo, "a.big", b"content");
        assert_eq!(pointer, repo.sh_bytes("printf content | git lfs pointer --file=/dev/stdin"));
        let on_disk = repo.git.to_disk_form(&[(&repo.path("a.big"), &pointer)]).unwrap();
        assert_eq!(on_disk, [b"content"]);
        assert!(!repo.path(".git/hooks").exists());
    });
}

#[test]
fn lfs_content_that_is_not_here_is_an_error_and_is_not_downloaded() {
    with_repo(LFS, |repo| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let url = format!("http://{}/repo", server.local_addr().unwrap());
        repo.sh(&format!("git remote add origin {url}; git config lfs.url {url}"));
        let pointer = repo.sh_bytes("printf absent | git lfs pointer --file=/dev/stdin");
        for skips_errors in ["false", "true"] {
            repo.sh(&format!("git config lfs.skipdownloaderrors {skips_errors}"));
            let on_disk = repo.git.to_disk_form(&[(&repo.path("a.big"), &pointer)]);
            assert!(matches!(on_disk, Err(checkout::Error::Failed(_))), "{on_disk:?}");
        }
        assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    });
}
