//! Which commands of a line run, in which folder, and with which variables.

use crate::harness::check;

#[test]
fn the_folder_follows_cd() {
    check(&[
        ("(cd d && git a); git b", "in d: git a; git b"),
        ("cd d | cat; git a", "git a"),
        ("cd d & git a", "git a"),
        ("cd d; cd ../e; git a; cd -; git b", "in e: git a; in d: git b"),
        ("cd d; cd \"$(git rev-parse --show-toplevel)\"; git a", "git a"),
        ("cd $x; rm a.rs", "script"),
    ]);
}

#[test]
fn cd_to_a_missing_folder_fails_unless_an_earlier_step_may_make_it() {
    check(&[
        ("cd nowhere && git a", ""),
        ("cd nowhere; git a", "git a"),
        ("git clone x; cd x && git a", "git clone x; in x: git a"),
    ]);
}

#[test]
fn a_command_is_skipped_only_if_it_cannot_run() {
    check(&[
        ("false && git a; true || git b", ""),
        ("ls && git a || git b", "git a; git b"),
        ("false && git a | git b", ""),
        ("! false && git a", "git a"),
        ("if ls; then git a; elif ls; then git b; else git c; fi", "git a; git b; git c"),
        ("case $x in a) git a;; *) git b;; esac", "git a; git b"),
    ]);
}

#[test]
fn what_a_branch_assigns_is_not_known_afterwards() {
    check(&[
        ("x=a; if ls; then x=b; fi; git \"$x\"", "git ?"),
        ("x=a; ls || x=b; git \"$x\"", "git ?"),
        ("x=a; if ls; then y=b; fi; git \"$x\"", "git a"),
    ]);
}

#[test]
fn loops_run_their_bodies() {
    check(&[
        ("for x in a b; do git $x; done", "git a; git b"),
        ("while read f; do git a \"$f\"; done", "git a ?"),
    ]);
}

#[test]
fn a_function_runs_when_it_is_called() {
    check(&[
        ("f() { git stash; }", ""),
        ("f() { git \"$@\"; }; f a 'b c' $x", "git a 'b c' ??"),
        ("f() { git \"$*\" $# $3; }; f a b", "git 'a b' 2"),
        ("f() { shift; git \"$@\"; }; f a b", "git b"),
        ("f() { set -- b; git \"$1\"; }; f a", "git ?"),
        ("f() { while ls; do git \"$1\"; shift; done; }; f a b", "git ?"),
        ("x=a; f() { local x=b; }; f; git $x", "git a"),
        ("git() { command git -c a \"$@\"; }; git b", "git -c a b"),
        ("f() { ls || return 1; true; }; f || git a", "git a"),
    ]);
}

#[test]
fn a_function_chooses_by_its_arguments() {
    let by_case = r#"g() { case "$1" in wipe|'w') git a;; -*) git b;; *) git "$@";; esac; }"#;
    let by_test =
        r#"g() { if [ $# -eq 0 ]; then git a; elif [[ $1 == -f ]]; then git b; else git c; fi; }"#;
    check(&[
        (&format!("{by_case}; g status"), "git status"),
        (&format!("{by_case}; g w; g -x"), "git a; git b"),
        (&format!("{by_case}; g \"$x\""), "git a; git b; git ?"),
        (&format!("{by_test}; g; g -f; g x"), "git a; git b; git c"),
        (&format!("{by_test}; g $x"), "git a; git b; git c"),
        (r#"g() { [ -n "$1" ] && git a; }; g; g x"#, "git a"),
    ]);
}

#[test]
fn a_choice_that_could_be_wrong_is_not_made() {
    check(&[
        ("x=a; if [ $x = b ]; then git a; fi", "git a"),
        ("g() { case $1 in $x) git a;; a) git b;; esac; }; g a", "git a; git b"),
        ("g() { case $1 in a) git a;& b) git b;; esac; }; g a", "git a; git b"),
        ("g() { [[ $1 == a* ]] && git a; }; g ab", "git a"),
        ("g() { while ls; do case $1 in b) git b;; esac; shift; done; }; g a b", "git b"),
    ]);
}

#[test]
fn a_function_passes_on_some_of_its_arguments_or_a_default() {
    let rest = r#"f() { git "${@:2}"; }"#;
    check(&[
        (&format!("{rest}; f a b 'c d'; f; f $x b; f a $x"), "git b 'c d'; git; git ??; git ??"),
        (r#"f() { local b; git "${b:=$1}" $b; }; f a"#, "git a a"),
        (r#"f() { local b; ls || b=c; git "${b:=$1}"; }; f a"#, "git ?"),
        (r#"f() { git "${2:-$1}" "${b:-$1}" "${2:-$1$1}"; }; f a"#, "git a ? ?"),
    ]);
}
