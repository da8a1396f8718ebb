//! Lines of PowerShell.

use shell::{Dialect, Step, Word};

use crate::harness::{check_with, describe, describe_copies, describe_shown, read};
use crate::limits::check_are_scripts;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_with(cases, |command| describe(&read(command, Dialect::PowerShell)));
}

#[test]
fn reading_has_no_effect() {
    check(&[
        ("Get-ChildItem -Recurse | Where-Object { $_.Length -gt 1 } | Select-Object Name", ""),
        ("ls; cat a.rs | sls x; gc a.rs -Tail 3; rg x 2>$null; echo a > $null", ""),
        ("if (-not (Test-Path a.rs)) { Write-Host 'git stash' } else { exit 1 }", ""),
        ("# git stash\n<# rm a.rs\ngit stash #> echo a>b", ""),
        ("$x = @'\ngit stash\n$(git stash)\n'@", ""),
        ("Remove-Item a.rs -WhatIf; 'a' > $env:TEMP\\x", ""),
    ]);
}

#[test]
fn git_is_found_wherever_it_runs() {
    check(&[
        (r"cd d; & 'C:\Git\git.exe' a 2>&1 | Out-Null # git b", "in d: git a"),
        ("$x = git reset --hard", "git reset --hard"),
        ("$null=git a; [string[]]$y = git b; $z +=\n git c", "git a; git b; git c"),
        ("if (git a) { git b } else { git c } git d", "git a; git b; git c; git d"),
        ("try { git a } catch { return git b }", "git a; git b"),
        ("echo \"on $(git a)\" (git b) @(git c)", "git a; git b; git c"),
        ("echo @\"\n'$(git a)\n\"@", "git a"),
        ("git a && git b || git c", "git a; git b; git c"),
        ("foreach ($f in git a) { git b $f }", "git a; git b ??"),
        ("& { git a }; Invoke-Expression 'git b'", "git a; git b"),
        ("Push-Location d; git a; Pop-Location; git b", "in d: git a; git b"),
        ("$env:GIT_DIR = 'g'; git a; Remove-Item Env:\\GIT_DIR; git b", "GIT_DIR=g git a; git b"),
        ("cd d; cd..; git a; cd -; git b", "git a; in d: git b"),
        ("bash -c 'git a'", "git a"),
        ("cmd /c git a; Write-Host git b; Get-Help git c", "git a; script"),
    ]);
}

#[test]
fn git_gets_the_words_that_powershell_passes() {
    check(&[
        ("git \"it`\"s\" 'it''s' ‘a b’ '' `\n  c", r#"git 'it"s' 'it'\''s' 'a b' '' c"#),
        ("git 'a'b c'd e'f --format=a,b", "git a b 'cd ef' --format=a,b"),
        ("$X = 'v'; git $x/a \"$x.rs\" ${x}a --m=\"$x y\"", "git v/a v.rs va '--m=v y'"),
        ("git $x \"$x\" $x.Name @rest", "git ?? ? ?? ??"),
        ("$x = 'a'; if ($y) { $x = 'b' }; git \"$x\"", "git ?"),
        ("git add *.rs @('a', 'b')", "git add '*.rs' a b"),
        ("git commit -a -m @'\nIt's \"done\"\n'@", r#"git commit -a -m 'It'\''s "done"'"#),
        ("git commit -m @\"\r\nIt's `$1\r\n\"@; git b", r"git commit -m 'It'\''s $1'; git b"),
        ("@'\nIt's\n'@ | git commit -a -F -", r#"git commit -a -F - < "It's\n""#),
    ]);
}

#[test]
fn a_quoted_word_is_read_back_as_it_was() {
    for word in ["", "it's ‘so’", "“a” \"b\"", "$One\n\nTwo `n", "-a.b", "a,b", "@a", "--%", "a\\"]
    {
        let line = format!("git {}", shell::quote_for(Dialect::PowerShell, word));
        match &read(&line, Dialect::PowerShell).steps[..] {
            [Step::Git(call)] => assert_eq!(call.args, [Word::Known(word.into())], "{line}"),
            steps => panic!("{line} gave {steps:?}"),
        }
    }
}

#[test]
fn content_is_written_to_the_named_file() {
    check(&[
        ("echo a > f; 'a'>>g; ls 2> d\\h", "Replace f; Append g; Replace d/h"),
        ("git show x *> f", "git show x; Replace f"),
        ("Set-Content f a; Add-Content -Value a -Path g", "Replace f; Append g"),
        ("Set-Content -LiteralPath 'd\\[x].rs' a -NoNewline -Encoding utf8", "Replace d/[x].rs"),
        ("(Get-Content a.rs) -replace 'a', 'b' |\n Set-Content .\\a.rs", "Replace a.rs"),
        ("'a' | Out-File -FilePath f utf8; 'a' | Out-File g -App", "Replace f; Append g"),
        ("'a' | Out-File a.rs -NoClobber", ""),
        ("'a' | tee f; Clear-Content a.rs; ac ~\\g a", "Replace f; Replace a.rs; Append /h/g"),
        ("$f = 'a.rs'; Set-Content -Path:$f a", "Replace a.rs"),
        ("New-Item f; ni a.rs; ni -Path d -Name a.rs -Force", "Replace f; Replace d/a.rs"),
    ]);
}

#[test]
fn items_are_removed_copied_and_moved() {
    check(&[
        ("Remove-Item a.rs, 'd\\b c.md' -Force", "Delete a.rs; Delete d/b c.md"),
        ("del d\\*.rs -ErrorAction SilentlyContinue -Confirm:$false", "Delete d/a.rs"),
        ("Remove-Item d; ri e -r; rm -rf d", "Delete e; Delete d"),
        ("Copy-Item a.rs d; copy -Dest f a.rs", "Replace d/a.rs; Replace f"),
        ("Move-Item a.rs d", ""),
        ("Move-Item a.rs d -Force", "Delete a.rs; Move a.rs to d/a.rs"),
        ("ri d/a.rs; mi a.rs d", "Delete d/a.rs; Delete a.rs; Move a.rs to d/a.rs"),
        ("New-Item -ItemType Directory n; mv a.rs n", "Delete a.rs; Move a.rs to n/a.rs"),
        ("Rename-Item d\\a.rs b.rs", "Delete d/a.rs; Move d/a.rs to d/b.rs"),
        ("ren a.rs fix.py", ""),
    ]);
}

#[test]
fn items_come_down_the_pipeline() {
    check(&[
        ("gci d\\*.RS | Remove-Item", "Delete d/a.rs"),
        ("Get-ChildItem d -File | del", "Delete d/a.rs; Delete d/b c.md"),
        ("gci -Directory | ri -Recurse -Force", "Delete d; Delete e"),
        ("gci a.rs -Recurse | ri", "Delete a.rs; Delete d/a.rs; Delete e/a.rs"),
        ("ls -Recurse -Include *.md, *.py | rm", "Delete d/b c.md; Delete fix.py"),
        ("dir d -Filter *.rs | Copy-Item -Destination e", "Replace e/a.rs"),
        ("gi a.rs | Rename-Item -NewName b.rs", "Delete a.rs; Move a.rs to b.rs"),
        ("'a.rs', 'd\\*.rs' | Remove-Item", "Delete a.rs; Delete d/a.rs"),
        ("gci *.none | Remove-Item; gci d | Remove-Item -WhatIf", ""),
        ("gc a.rs | % { $_ -replace 'a', 'b' } | Set-Content a.rs", "Replace a.rs"),
    ]);
}

#[test]
fn a_write_whose_files_are_not_known_is_a_script() {
    check(&[
        ("gci | where { $_.Length -eq 0 } | Remove-Item", "script"),
        ("gci -Exclude *.rs | ri; gci $d | ri; gci -Include *.rs | ri", "script; script; script"),
        ("gci *.rs | Rename-Item -NewName { $_.Name + '.old' }", "script"),
        ("Remove-Item $f; echo a > $g", "script; script"),
        ("Remove-Item d -Recurse -Include *.rs", "script"),
        ("$f = 'a.rs'; foreach ($f in $all) { del $f }", "script"),
        ("sed -i s/a/b/ *.rs", "script"),
        ("[IO.File]::WriteAllText('a.rs', $text)", "script a.rs"),
        ("(Get-Item f).Delete()", "script"),
        ("python fix.py", "script fix.py d/b c.md"),
    ]);
}

#[test]
fn a_file_is_shown_only_if_all_of_it_reaches_the_model() {
    let cases = [
        ("Get-Content a.rs; gc -Raw d\\a.rs 2>$null; cat fix.py", "a.rs; d/a.rs; fix.py"),
        ("Get-Content a.rs -TotalCount 1; gc a.rs | select -First 1", ""),
        ("$x = gc a.rs; gc a.rs > f; (gc a.rs).Count; if ($x) { gc a.rs }", ""),
    ];
    check_with(&cases, |command| describe_shown(&read(command, Dialect::PowerShell)));
}

#[test]
fn a_copy_says_where_its_content_comes_from() {
    let cases = [("Copy-Item a.rs f", "a.rs to f")];
    check_with(&cases, |command| describe_copies(&read(command, Dialect::PowerShell)));
}

#[test]
fn an_endless_line_is_a_script() {
    let lines = [
        "(".repeat(100_000),
        "\"$(".repeat(100_000),
        "& {".repeat(100_000),
        "$a;".repeat(300_000),
        format!("$x = 'ab'; {}", "$x = \"$x$x\"; ".repeat(60)),
        format!("$x = 'a', 'b'; {}", "$x = $x, $x; ".repeat(60)),
        "foreach ($x in 'a', 'b', 'c', 'd') {".repeat(20),
        "$x = 'iex $x; iex $x'; iex $x".to_owned(),
    ];
    check_are_scripts(Dialect::PowerShell, &lines);
}

#[test]
fn git_is_known_under_a_computed_name_or_with_a_list_of_arguments() {
    check(&[
        ("$a = 'reset','--hard'; git @a; git $a", "git reset --hard; git reset --hard"),
        ("$a = 'a','b'; if ($x) { $a = 'c','d' }; git @a", "git ??"),
        ("$a = 'a','b'; $a += 'c'; git @a", "git ??"),
        ("& $git a; & (Get-Command git).Source b; & $tool c", "git a; git b; script"),
        ("Start-Process git -ArgumentList 'reset','--hard' -Wait", "git reset --hard; script"),
        (
            "saps git 'a \"b c\"',$x -WorkingDirectory d; git b",
            "in d: git a 'b c' ??; script; git b",
        ),
    ]);
}

#[test]
fn a_path_may_be_joined() {
    check(&[
        ("Set-Content -Path (Join-Path $PWD 'a.rs') -Value x", "Replace a.rs"),
        ("$p = Join-Path . d a.rs; Remove-Item $p", "Delete d/a.rs"),
        ("ri (Join-Path -ChildPath a.rs -Path (Get-Location))", "Delete a.rs"),
        ("ri (Join-Path $x a.rs)", "script"),
        ("$a = 'a.rs', 'f'; Copy-Item @a", "Replace f"),
    ]);
}

#[test]
fn a_loop_runs_once_for_each_item() {
    check(&[
        ("foreach ($f in 'a.rs','f') { Remove-Item $f }", "Delete a.rs; Delete f"),
        ("$all = @('a', 'b'); foreach ($f in $all) { git $f }; git $f", "git a; git b; git ??"),
        ("'a' | ForEach-Object { git $_ }; 'b' | % { if ($x) { git $PSItem } }", "git a; git b"),
        ("ls | foreach { git $_ }", "git ??"),
        ("'a' | % { ls | where { git $_ } }", "git ??"),
    ]);
}
