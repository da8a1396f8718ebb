//! Commands that name the files that they change, and commands that change none.

use crate::harness::check;

#[test]
fn reading_has_no_effect() {
    check(&[
        ("ls | grep a 2>&1 >/dev/null", ""),
        ("sed -n 1,5p a.rs", ""),
        ("awk '$3 > 1 {print $1}' a.rs", ""),
        ("find . -name '*.rs' -exec grep x {} + | sort", ""),
        ("npx prettier --check a.rs; gofmt -l .; cargo fmt --check", ""),
        ("node --version; command -v git; gh issue list", ""),
        ("curl -o - x; bash -n s.sh", ""),
    ]);
}

#[test]
fn quoted_text_and_comments_have_no_effect() {
    check(&[
        ("ls # git stash", ""),
        ("echo \"git stash; a > b\" 'rm a.rs' >&2", ""),
        ("cat <<'E'\n$(git stash)\nE", ""),
        ("X='git stash'; echo \"$X\"", ""),
    ]);
}

#[test]
fn temporary_files_are_nobodys_work() {
    check(&[("t=$(mktemp -d); cd \"$t\" && git add -A && echo > f", ""), ("echo > $TMPDIR/x", "")]);
}

#[test]
fn redirections_write_their_files() {
    check(&[
        ("cat > f <<'E'\nnew $x\nE", r#"Replace f "new $x\n""#),
        ("cat > f <<E\nnew $x\nE", "Replace f"),
        ("printf '%s\\n' a b | tee f >> g", r#"Replace f "a\nb\n"; Append g"#),
        ("printf '%s=%s;' a b c >| f", r#"Replace f "a=b;c=;""#),
        ("{ echo a; echo -n b; } > f", r#"Replace f "a\nb""#),
        ("ls &> f; ls 2> g; ls >& h", "Replace f; Replace g; Replace h"),
        ("echo a > \"$x\"", "script"),
    ]);
}

#[test]
fn zsh_forces_a_redirection_with_an_exclamation_mark() {
    check(&[
        ("echo x >! f", r#"Replace f "x\n""#),
        ("echo x >!f y", r#"Replace f "x y\n""#),
        ("ls >>! f; ls &>! g; ls &>>! h", "Append f; Replace g; Append h"),
        ("ls 2>! f; ls >&! g; >! h", "Replace f; Replace g; Replace h"),
        ("git a >! 'f g' b", "git a b; Replace f g"),
        ("ls > !f; { ls; } >!g", "Replace !f; Replace g"),
        // After a group, the parser takes the file for a second command.
        ("{ ls; } >! f", "script; script"),
    ]);
}

#[test]
fn an_exclamation_mark_in_text_is_kept() {
    check(&[
        ("echo '<b>!' \"<i>!\" \\>! > f", r#"Replace f "<b>! <i>! >!\n""#),
        ("cat > f <<'E'\n<b>!\nE", r#"Replace f "<b>!\n""#),
        ("x=a; cat > f <<E\n$x<b>!\nE", r#"Replace f "a<b>!\n""#),
        ("cat > f <<-E\n\t<b>!\nE", r#"Replace f "<b>!\n""#),
        ("git \"$(cat <<'E'\n<b>!\nE\n)\" $'\\n<b>!'", r"git '<b>!' $'\n<b>!'"),
    ]);
}

#[test]
fn editors_change_their_files() {
    check(&[
        ("sed -i s/a/b/ f", "Modify f"),
        ("sed -i '' -e s/a/b/ f", "Modify f"),
        ("sed -Ei.bak s/a/b/ f g", "Modify f; Modify g"),
        ("perl -0pi -e s/a/b/ f", "Modify f"),
        ("awk '{print > \"f\"}'", "script"),
        ("patch -p1 < fix.diff", "Modify d/a.rs"),
        ("cat fix.diff | patch -p1", "Modify d/a.rs"),
        ("patch --dry-run -i fix.diff", ""),
        ("patch -p1 <<E\n--- a/f\n+++ /dev/null\nE", "Delete f"),
        ("patch -p1 <<E\nrename from d/f\nrename to g\nE", "Delete d/f; Move d/f to g"),
    ]);
}

#[test]
fn output_options_write_their_files() {
    check(&[
        ("truncate -s 0 f", "Modify f"),
        ("dd if=a of=f", "Replace f"),
        ("sort -o f a", "Replace f"),
        ("uniq a f", "Replace f"),
        ("curl -so f x", "Replace f"),
        ("curl -O x", "script"),
    ]);
}

#[test]
fn copies_and_moves_find_their_destination() {
    check(&[
        ("cp a.rs d", "Replace d/a.rs"),
        ("cp -t d a.rs", "Replace d/a.rs"),
        ("cp -n a.rs e", ""),
        ("rm e/a.rs; cp -n a.rs e", "Delete e/a.rs; Replace e/a.rs"),
        ("cp -r d/. e", "Replace e/a.rs; script"),
        ("mkdir n && mv a.rs n", "Delete a.rs; Move a.rs to n/a.rs"),
        ("mv -T d e", "Delete d; Move d to e"),
        ("mv \"$x\" f", "Replace f; script"),
        ("ln -sfn x ~/link; rm ~/link", "Delete /h/link; script; Delete /h/link"),
        ("ln -sf x ~/link", "Delete /h/link/x; Replace /h/link/x; script"),
        ("ln -sfn x d", "Delete d/x; Replace d/x; script"),
        ("ln -sf x f; ln -s x a.rs", "Delete f; Replace f; script"),
        ("touch a.rs new; touch -c other", "Append new"),
        ("chmod +x a.rs", "script a.rs"),
    ]);
}

#[test]
fn deleting_names_its_files() {
    check(&[
        ("rm d", ""),
        ("rm -rf d -- -f \"$x\"", "Delete d; Delete -f; script"),
        ("find e -type f -delete", "Delete e/a.rs"),
        ("find . -mtime 1 -delete", "script"),
    ]);
}

#[test]
fn find_hands_its_files_to_other_commands() {
    check(&[
        ("find d -type f -print0 | xargs -0 rm", "Delete d/a.rs; Delete d/b c.md"),
        (
            "find . -name '*.rs' -not -path './e/*' -mindepth 2 -exec sed -i s/a/b/ {} \\;",
            "Modify d/a.rs",
        ),
        ("find . -maxdepth 1 -iname 'A.*' -exec rm {} +", "Delete a.rs"),
        ("find . -newer a.rs -exec git add {} +", "git add ??"),
    ]);
}
