//! Git is found wherever it runs.

use crate::harness::check;

#[test]
fn git_is_known_by_any_path() {
    check(&[
        ("/usr/bin/git a", "git a"),
        (r#""C:\Program Files\Git\bin\git.exe" a"#, "git a"),
        ("gh pr checkout 1", "git switch ?"),
    ]);
}

#[test]
fn git_gets_its_variables_and_its_input() {
    check(&[
        ("export GIT_DIR=g; git a; unset GIT_DIR; git b", "GIT_DIR=g git a; git b"),
        ("GIT_X=1 OTHER=2 git a; git b", "GIT_X=1 git a; git b"),
        ("echo a | git b", r#"git b < "a\n""#),
    ]);
}

#[test]
fn git_is_found_behind_wrappers() {
    check(&[
        ("sudo -u x env -C d GIT_DIR=g timeout -k 1 5 nice -n 2 git a", "in d: GIT_DIR=g git a"),
        ("env -S 'GIT_DIR=g git a' b; env -S'git c'", "GIT_DIR=g git a b; git c"),
        ("env -S 'git \"a b\"'", "script"),
        ("time git a; ! git b &", "git a; git b"),
        ("ls | xargs git a", "git a ??"),
        ("echo a b | xargs -n1 git", "git a b"),
        ("ls | xargs -I{} sh -c 'git a {}'", "git a ??"),
    ]);
}

#[test]
fn git_is_found_in_nested_code() {
    check(&[
        ("bash -lc 'git \"$1\"' _ a", "git a"),
        ("eval git a", "git a"),
        ("sh <<E\ngit a\nE", "git a"),
        ("echo `git a` <(git b) ${x:-$(git c)}", "git a; git b; git c"),
        ("[[ $(git a) ]]; exit $(git b)", "git a; git b"),
        ("cat <<E\n$(git a)\nE", "git a"),
    ]);
}

#[test]
fn a_trap_runs_when_its_shell_ends() {
    check(&[
        ("trap 'git a' EXIT; git b", "git b; git a"),
        ("(cd d; trap 'git a' INT TERM); git b", "in d: git a; git b"),
        (r#"trap 'rm -r "$t"' EXIT; t=$(mktemp -d); trap - EXIT; trap '' INT; trap -p"#, ""),
        (r#"trap "$code" EXIT"#, "script"),
    ]);
}

#[test]
fn the_code_for_a_windows_shell_is_read() {
    check(&[
        ("powershell.exe -NoProfile -Command 'cd d; git a'; git b", "in d: git a; script; git b"),
        ("pwsh -c 'Remove-Item f'", "Delete f; script"),
        (r#"cmd //c "git a && git b""#, "git a; git b; script"),
        ("cmd /c git a $x", "git a ??; script"),
        ("pwsh -File fix.ps1", "script"),
    ]);
}

#[test]
fn a_shell_script_is_read_if_the_line_has_written_it() {
    let run = |code: &str, command: &str| format!("cat > $TMPDIR/s <<'E'\n{code}\nE\n{command}");
    check(&[
        (&run("cd d; git $1", "bash $TMPDIR/s a; git b"), "in d: git a; git b"),
        (&run("#!/usr/bin/env bash\ngit $1", "$TMPDIR/s a"), "git a"),
        (&run("#!/usr/bin/env python\ngit = 1", "$TMPDIR/s"), "script"),
        (&run("git a", "sh -n $TMPDIR/s"), ""),
        (&run("sh $TMPDIR/s", "sh $TMPDIR/s"), "past the limit; script"),
    ]);
}

#[test]
fn git_is_found_before_a_syntax_error() {
    check(&[("git a\nif (", "git a; script")]);
}

#[test]
fn bsd_xargs_puts_its_items_at_the_marker() {
    check(&[
        ("ls | xargs -J % git checkout -- % f", "git checkout -- ?? f"),
        ("echo a b | xargs -J % git add % f", "git add a b f"),
    ]);
}

#[test]
fn an_unknown_program_is_taken_to_run_the_git_command_that_it_is_given() {
    check(&[
        ("env - git reset --hard", "git reset --hard; script"),
        ("env - GIT_DIR=g git a; git b", "GIT_DIR=g git a; script; git b"),
        ("noglob git checkout .", "git checkout .; script"),
        ("rtk git -C d stash", "git -C d stash; script"),
        ("$RUNNER /usr/bin/git a", "git a; script"),
        ("uv run git a; conda run -n x git b", "git a; script; git b; script"),
        ("dotenv -e test -- git a", "git a; script"),
        ("runuser -u git -- git a", "git a; script"),
        ("rtk git commit -m git stash", "git commit -m git stash; script"),
        ("fd -x git checkout -- {}", "git checkout -- ??; script"),
    ]);
}

#[test]
fn words_that_only_look_like_a_git_command_are_not_judged() {
    check(&[
        ("echo git reset --hard; grep git stash; man git clean; which git rm", ""),
        ("tldr git stash", "script"),
        ("ssh host git reset --hard", "script"),
        ("sudo docker exec box git clean -fd", "script"),
        ("apt-get install -y git rm", "script"),
        ("conda install git rm", "script"),
        ("cargo test git stash", "script"),
        ("make git clean", "script"),
        ("tool 'git reset --hard'", "script"),
        ("tool src/git stash", "script"),
        ("tool --vcs git; tool --vcs git \"$name\"", "script; script"),
        ("rm git clean \"$x\"", "Delete git; Delete clean; script"),
    ]);
}

#[test]
fn git_is_known_under_a_computed_name() {
    check(&[
        ("$(which git) a; \"$(command -v git)\" b; `which git` c", "git a; git b; git c"),
        ("${GIT:-git} a; GIT=$(type -p git); $GIT b; \"$git_bin\" c", "git a; git b; git c"),
        ("sudo -u x $(which git) a; hub b", "git a; git b"),
        ("GIT=echo; $GIT a", ""),
        ("$GIT_EDITOR a; $DOCKER pull; sudo rm $GIT", "script; script; script"),
    ]);
}

#[test]
fn an_unknown_program_is_taken_to_run_a_shell_or_a_writer() {
    check(&[
        ("direnv exec . bash -c 'git a'", "git a; script"),
        ("op run -- /bin/sh -ec 'cd d; git a'; git b", "in d: git a; script; git b"),
        ("flock f -c 'git a'; flock -n f --command 'git b'", "git a; git b"),
        ("poetry run sed -i s/a/b/ f", "Modify f; script"),
        ("rtk rm f; uv run rm g", "Delete f; script; Delete g; script"),
        ("mise exec -- cp a.rs f", "Replace f; script a.rs"),
    ]);
}

#[test]
fn a_subcommand_is_not_taken_for_a_writer() {
    check(&[
        ("npm rm f; docker rm f; aws s3 rm f", "script; script; script"),
        ("gsutil cp f g; tool cache rm f; cargo run -- rm f", "script; script; script"),
        ("docker run box sh -c 'rm f'; ssh host sed -i s/a/b/ f", "script; script"),
        ("tool --shell bash --fast", "script"),
    ]);
}
