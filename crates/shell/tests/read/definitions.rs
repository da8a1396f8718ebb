//! The user's aliases and functions. The snapshots have the layout that Claude Code 2.1.287 and
//! 2.1.358 write.

use shell::{Definitions, Dialect, Effects};

use crate::harness::{Disk, check_with, describe, describe_shown, start};

const BASH_FUNCTIONS: &str = r#"eval $'wip () \n{ \n    git add -A && git commit -m "$1"\n}' > /dev/null 2>&1
eval $'note () \n{ \n    cat <<E\n}\nE\n\n    git tag \'caf\303\251\'\n}' > /dev/null 2>&1
eval $'quiet () \n{ \n    nuke\n} > /dev/null' > /dev/null 2>&1
eval $'cd () \n{ \n    __tool_cd "$@"\n}' > /dev/null 2>&1
eval $'find () \n{ \n    my-find "$@"\n}' > /dev/null 2>&1
"#;

const ZSH_FUNCTIONS: &str = "\
wip () {\n\tgit add -A && git commit -m \"$1\"\n}
note () {\n\tcat <<E\n}\nE\n\tgit tag 'café'\n}
quiet () {\n\tnuke\n} > /dev/null
cd () {\n\t__tool_cd \"$@\"\n}
find () {\n\tmy-find \"$@\"\n}
";

const ALIASES: &str = r#"alias -- ..='cd ..'
alias -- g=git
alias -- gco='g checkout'
alias -- 'gca!'='git commit --amend'
alias -- git=hub
alias -- grep=my-grep
alias -- cat='cat -n'
alias -- ls='ls --color=auto'
alias -- nuke='git reset --hard'
alias -- ping=pong
alias -- pong=ping
alias -- say='git tag "it'\''s"'
alias -- sudo='sudo '
alias -- two='git a
git b'
alias -- zsh-two=$'git a\ngit b'
"#;

const ADDED_BY_HOST: &str = r#"# Check for rg availability
if ! hash rg 2>/dev/null; then
  function rg {
  (exec -a rg /bin/claude ${1+"$@"})
}
fi
# Shadow find/grep with embedded bfs/ugrep
unalias find 2>/dev/null || true
unalias grep 2>/dev/null || true
function find {
  (exec -a bfs /bin/claude ${1+"$@"})
}
function grep {
  (exec -a ugrep /bin/claude ${1+"$@"})
}
export PATH=/bin
"#;

fn snapshot(functions: &str) -> String {
    format!(
        "# Snapshot file\nunalias -a 2>/dev/null || true\n# Functions\n{functions}\
         # Shell Options\nset -o monitor\n# Aliases\n{ALIASES}{ADDED_BY_HOST}"
    )
}

fn read(command: &str, snapshot: &str) -> Effects {
    shell::read_with(
        command,
        Dialect::Posix,
        &start(),
        &Disk,
        &Definitions::from_snapshot(snapshot),
    )
}

#[track_caller]
fn check_with_functions(functions: &str, cases: &[(&str, &str)]) {
    check_with(cases, |command| describe(&read(command, &snapshot(functions))));
}

/// Checks each case with a snapshot of each shell.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_with_functions(BASH_FUNCTIONS, cases);
    check_with_functions(ZSH_FUNCTIONS, cases);
}

#[test]
fn an_alias_stands_for_its_text() {
    check(&[
        ("nuke", "git reset --hard"),
        ("gco *.rs \"it's\" \"$x\" $y", r"git checkout a.rs 'it'\''s' ? ??"),
        ("gca! -F - <<E\nm\nE", r#"git commit --amend -F - < "m\n""#),
        ("GIT_DIR=g nuke > f", "GIT_DIR=g git reset --hard; Replace f"),
        ("cd d; ..; nuke", "git reset --hard"),
        ("say", r"git tag 'it'\''s'"),
        ("two c; zsh-two", "git a; git b c; git a; git b"),
        ("sudo nuke; echo $(eval nuke)", "git reset --hard; git reset --hard"),
    ]);
}

#[test]
fn an_alias_is_not_expanded_where_the_shell_would_not() {
    check(&[
        ("echo nuke; ls; ping", ""),
        ("\\nuke; 'nuke'; command nuke", "script; script; script"),
        ("bash -c 'nuke; wip'", "script; script"),
        ("quiet", "script"),
    ]);
}

#[test]
fn a_function_runs_when_it_is_called() {
    check(&[
        ("wip 'a b'", "git add -A; git commit -m 'a b'"),
        ("note", "git tag café"),
        ("wip() { git a; }; wip", "git a"),
    ]);
}

#[test]
fn the_hosts_own_functions_change_nothing() {
    check(&[("rg a; grep a; find . -name a", ""), ("find e -type f -delete", "Delete e/a.rs")]);
}

#[test]
fn git_and_cd_stay_themselves() {
    check(&[("cd d && git reset --hard", "in d: git reset --hard")]);
}

#[test]
fn a_file_is_shown_through_an_alias() {
    let cases = [("cat a.rs", "a.rs"), ("cat a.rs | head", "")];
    check_with(&cases, |command| describe_shown(&read(command, &snapshot(""))));
}

#[test]
fn a_function_that_is_too_big_to_follow_is_only_a_script() {
    let long = format!("long () {{\n{}}}\n", "\tgit clean -f\n".repeat(500));
    let endless = "endless () {\n\tcd d\n\tgit clean -f\n\tendless\n\tendless\n}\n";
    check_with_functions(
        &format!("{long}{endless}"),
        &[
            ("long; nuke", "script; git reset --hard"),
            ("endless; nuke", "script; git reset --hard"),
        ],
    );
}

#[test]
fn a_snapshot_that_is_cut_short_does_no_harm() {
    for whole in [snapshot(BASH_FUNCTIONS), snapshot(ZSH_FUNCTIONS)] {
        for (end, _) in whole.char_indices() {
            assert_eq!(describe(&read("git a", &whole[..end])), "git a");
        }
    }
}

#[test]
fn a_function_named_git_is_followed_for_the_commands_that_it_adds() {
    let by_name = "git () {\n\tif [[ $1 == undo ]]; then command git reset --hard; \
        else command git \"$@\"; fi\n}\n";
    check_with_functions(
        by_name,
        &[("git undo", "git reset --hard; git undo"), ("git reset; git lg", "git reset; git lg")],
    );
    let unclear = "git () {\n\tif is-on status -C; then git clean -f; fi\n\tother \"$@\"\n}\n";
    check_with_functions(unclear, &[("git status; git -C d stash", "git status; git -C d stash")]);
}
