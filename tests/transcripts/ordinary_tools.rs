//! Formatters, editors and package managers neither take a chat's lines nor raise an alarm.

use rig::formatters;
use story::Story;

/// Commits `content` as `file`, and a script `../format` that runs `formatter` on that file.
fn set_up(story: &Story, file: &str, content: &str, formatter: &str) {
    story.put(file, content);
    story.put("../format", format!("{formatter} {file} >/dev/null\n"));
    assert!(story.run("git add -A && git commit -qm Add").succeeded);
}

const APP_JS: &str = "// login\n\nconst port = 3000;\n\n// typos\n";
const LOGIN_JS: &str = "const user = {name:'ann', greeting:'good morning to you', farewell:'good night to you', age:3}\nlogin( 'ann' )";

story!(prettier_keeps_the_authors_of_lines, |story, a, b| {
    set_up(story, "app.js", APP_JS, &format!("{} --write", formatters::prettier()));
    a.edit("app.js", "// login", LOGIN_JS);
    b.will("Share files").edit("app.js", "// typos", "fix('typos')");
    b.sh("sh ../format && cat app.js");
    a.read();
    b.guard("who app.js");
    b.sh("collision-guard commit -m Typos && git show HEAD:app.js");
});

story!(
    #[cfg(unix)]
    black_keeps_the_authors_of_lines,
    |story, a, b| {
        set_up(
            story,
            "app.py",
            "# login\n\nport = 3000\n\n# typos\n",
            &format!("{} -q", formatters::black()),
        );
        let login = "user = {'name':'ann', 'greeting':'good morning to you', 'farewell':'good night to you', 'age':3}\ndef login( name ): return 'hello'";
        a.edit("app.py", "# login", login);
        b.will("Share files").edit("app.py", "# typos", "fix('typos')");
        b.sh("sh ../format && cat app.py");
        a.read();
        b.guard("who app.py");
        a.sh("collision-guard commit -m Login && git show HEAD:app.py");
    }
);

story!(
    #[cfg(unix)]
    rustfmt_keeps_the_authors_of_lines,
    |story, a, b| {
        set_up(
            story,
            "app.rs",
            "// login\n\nconst PORT: u16 = 3000;\n\n// typos\n",
            &formatters::rustfmt(),
        );
        a.edit("app.rs", "// login", "struct User{name:String,age:u8}\nfn login()->u8{return 1}");
        b.will("Share files").edit("app.rs", "// typos", "fn fix(){typos();}");
        b.sh("sh ../format && cat app.rs");
        a.read();
        b.guard("who app.rs");
        b.sh("collision-guard commit -m Typos && git show HEAD:app.rs");
    }
);

/// A chat adds `lines` to `file`, and another that has changed the file too runs `formatter`.
/// Either can commit first, and gets its own work alone.
fn check_respelling(file: &str, comment: &str, formatter: &str, lines: &str) {
    for is_a_first in [true, false] {
        let story = &Story::default();
        let [login, port, typos] = ["login", "port", "typos"].map(|it| comment.replace('_', it));
        set_up(story, file, &format!("{login}\n\n{port}\n\n{typos}\n"), formatter);
        let (mut a, mut b) = (story.chat("a", "Add a login"), story.chat("b", "Fix typos"));
        a.edit(file, &login, lines);
        b.will("Share files").edit(file, "typos", "fixed");
        assert!(!b.sh("sh ../format").failed, "{}", story.transcript());
        let both = story.get(file);
        for line in lines.lines() {
            assert!(!both.contains(line), "the formatter left {line:?} alone:\n{both}");
        }

        let (first, second, alone) = if is_a_first {
            (&mut a, &mut b, both.replace("fixed", "typos"))
        } else {
            (&mut b, &mut a, format!("{login}\n\n{port}\n\n{}\n", comment.replace('_', "fixed")))
        };
        for (chat, expected) in [(first, alone), (second, both)] {
            chat.sh("collision-guard commit -m Work");
            let committed = story.run(&format!("git show HEAD:{file}")).output;
            assert_eq!(committed.trim_end(), expected.trim_end(), "{}", story.transcript());
        }
    }
}

#[test]
fn a_line_that_prettier_respells_keeps_its_author() {
    let prettier = format!("{} --write", formatters::prettier());
    let script = "const half = .50 + 0XFF + 1E+5;\n\
                  run(x => x);\n\
                  const ok = a && b || c;\n\
                  const user = { \"name\": (first), \"born\": new Date };\n\
                  type Way = \"north by north-east\" | \"south by south-west\" | \"east by north-east\" | .5;";
    check_respelling("app.ts", "// _", &prettier, script);
    check_respelling("app.css", "/* _ */", &prettier, "a { color: #FFAA00; margin: .50PX 1.0em }");
    check_respelling("notes.md", "# _", &prettier, "* an *item*\n* a __bold__ one");
}

#[cfg(unix)]
#[test]
fn a_line_that_black_respells_keeps_its_author() {
    let lines = "half = .5 + 0XFF + 5. + 1E5\n\
                 text = U\"a\" + F\"{half}\" + \"\\xAB\"\n\
                 for (key, value) in (pairs): print((key))\n\
                 del(half)";
    check_respelling("app.py", "# _", &format!("{} -q", formatters::black()), lines);
}

#[cfg(unix)]
#[test]
fn a_line_that_rustfmt_respells_keeps_its_author() {
    let lines = "use std::{io, fs};\nuse core::{mem};\nconst N: u8 = ((1 + 2)) * 3;";
    check_respelling("app.rs", "// _", &formatters::rustfmt(), lines);
}

story!(format_on_save_or_in_a_stop_hook_is_no_loss_and_the_lines_stay_guarded, |story, a, b| {
    set_up(story, "app.js", APP_JS, &format!("{} --write", formatters::prettier()));
    a.edit("app.js", "// login", LOGIN_JS);
    story.tell("no call is under way, as when an editor or a Stop hook formats");
    story.person("sh ../format");
    a.prompt("Go on");
    a.guard("who app.js");
    a.guard("restore");
    b.sh("git checkout app.js");
});

story!(two_chats_that_each_widen_a_markdown_table_can_both_commit, |story, a, b| {
    let table = "| Name | Use |\n| ---- | --- |\n| PORT | web |\n";
    set_up(story, "keys.md", table, &format!("{} --write", formatters::prettier()));
    a.edit("keys.md", "web |", "web |\n| JWT_SECRET | signs tokens |");
    a.sh("sh ../format");
    b.will("Share files").edit(
        "keys.md",
        "tokens |",
        "tokens |\n| WEBHOOK_KEY | checks payments |",
    );
    b.sh("sh ../format");
    b.sh("collision-guard commit -m Webhook && git show HEAD:keys.md");
    a.sh("collision-guard commit -m Tokens && git show HEAD:keys.md && git status --short");
});

story!(a_line_that_the_person_tweaks_is_no_loss, |story, a, b| {
    a.edit("index.js", "one", "const timeout = 30;");
    story.person("sed -i s/30/45/ index.js");
    a.prompt("Go on");
    a.guard("restore");
});

story!(committed_work_is_not_lost_when_the_branch_is_switched, |story, a, b| {
    story.person("git branch old");
    a.edit("index.js", "one", "ONE");
    a.write("login.js", "login\n");
    story.person("git add -A && git commit -qm Login && git switch -q old");
    a.prompt("Go on");
    a.guard("restore");
});

#[test]
fn either_of_two_new_dependencies_can_be_committed_first() {
    let dependencies = |text: &str| -> Vec<String> {
        let package: serde_json::Value = serde_json::from_str(text).expect(text);
        package["dependencies"].as_object().unwrap().keys().cloned().collect()
    };
    for is_a_first in [true, false] {
        let story = &Story::default();
        let package = "{\n  \"dependencies\": {\n    \"express\": \"5\"\n  }\n}\n";
        set_up(story, "package.json", package, "true");
        let (mut a, mut b) = (story.chat("a", "Add a login"), story.chat("b", "Check the input"));
        a.edit("package.json", "\"5\"", "\"5\",\n    \"passport\": \"1\"");
        b.will("Proceed").edit("package.json", "\"1\"", "\"1\",\n    \"zod\": \"4\"");

        let (first, second, added) =
            if is_a_first { (&mut a, &mut b, "passport") } else { (&mut b, &mut a, "zod") };
        let all = vec!["express", "passport", "zod"];
        for (chat, expected) in [(first, vec!["express", added]), (second, all.clone())] {
            let outcome = chat.sh("collision-guard commit -m Dependency");
            assert!(!outcome.failed && outcome.logs.is_empty(), "{}", story.transcript());
            assert_eq!(dependencies(&story.run("git show HEAD:package.json").output), expected);
            assert_eq!(dependencies(&story.get("package.json")), all);
        }
    }
}

#[test]
fn either_chat_can_go_first_with_a_block_of_dependencies_that_one_of_them_opened() {
    let package = |block: &str| format!("{{\n  \"name\": \"shop\"{block}\n}}\n");
    let with =
        |entries: &str| package(&format!(",\n  \"devDependencies\": {{\n    {entries}\n  }}"));
    let (jest, zod) = ("\"jest\": \"1\"", "\"zod\": \"4\"");
    let both = with(&format!("{jest},\n    {zod}"));
    for committed in [package(""), package(",\n  \"devDependencies\": {}")] {
        for (is_a_first, is_revert) in [(true, true), (true, false), (false, true), (false, false)]
        {
            let story = &Story::default();
            set_up(story, "package.json", &committed, "true");
            let (mut a, mut b) = (story.chat("a", "Add tests"), story.chat("b", "Check the input"));
            a.edit("package.json", &committed, &with(jest));
            b.will("Proceed").edit("package.json", jest, &format!("{jest},\n    {zod}"));

            let (first, second, own, others) =
                if is_a_first { (&mut a, &mut b, jest, zod) } else { (&mut b, &mut a, zod, jest) };
            let check = |head: &str, on_disk: &str| {
                let in_head = story.run("git show HEAD:package.json").output;
                assert_eq!(in_head.trim_end(), head.trim_end(), "{}", story.transcript());
                assert_eq!(story.get("package.json"), on_disk, "{}", story.transcript());
            };
            let mut left = both.clone();
            if is_revert {
                first.sh("collision-guard revert package.json");
                left = with(others);
                check(&committed, &left);
            } else {
                first.sh("collision-guard commit -m First");
                check(&with(own), &both);
            }
            let outcome = second.sh("collision-guard commit -m Second");
            assert!(outcome.logs.is_empty(), "{}", story.transcript());
            check(&left, &left);
        }
    }
}

story!(a_block_that_holds_a_peers_entry_outlasts_its_authors_revert, |story, a, b| {
    set_up(story, "package.json", "{\n  \"name\": \"shop\"\n}\n", "true");
    a.edit("package.json", "\"shop\"", "\"shop\",\n  \"scripts\": {\n    \"test\": \"jest\"\n  }");
    b.will("Proceed").edit("package.json", "\"jest\"", "\"jest\",\n    \"lint\": \"eslint\"");
    a.sh("collision-guard revert package.json && cat package.json");
    b.sh("collision-guard commit -m Lint && git status --short");
});
