//! The person's uncommitted work, and a closed chat's. A call that destroys it runs, but the work is
//! saved first, and the person is told.

use story::INDEX;

story!(whatever_destroys_the_persons_work_it_is_told_and_can_be_restored, |story, a, b| {
    b.exit();
    let typed = INDEX.replace("one", "typed");
    for command in ["git checkout -- .", "git reset -q --hard", "rm index.js", "rm -r ./*.js src"] {
        story.put("index.js", &typed);
        let outcome = a.sh(command);
        assert_eq!((outcome.logs.len(), outcome.notes.len()), (1, 1), "{}", story.transcript());
        a.guard("restore index.js");
        assert_eq!(story.get("index.js"), typed);
        story.person("git checkout -q .");
    }
    story.put("notes.md", "mine\n");
    a.sh("git clean -qfd");
    a.guard("restore");
    a.guard("restore notes.md");
    assert_eq!(story.get("notes.md"), "mine\n");
});

story!(a_write_over_the_persons_lines_is_told_to_the_person_and_not_merged, |story, a, b| {
    a.read_file("index.js");
    story.person("sed -i s/one/typed/ index.js");
    let outcome = a.write("index.js", &INDEX.replace("ten", "TEN"));
    assert_eq!((outcome.logs.len(), outcome.notes.len()), (1, 0));
    story.show("index.js");
    a.guard("restore index.js");
    story.show("index.js");
});

story!(what_a_script_destroys_was_saved_at_the_prompt, |story, a, b| {
    story.person("sed -i s/one/typed/ index.js; echo mine > notes.md");
    a.prompt("Tidy up");
    story.tell("this script is faster than any look at the checkout");
    let mut script =
        a.start(story::Tool::bash("perl -e 'system q(git reset -q --hard; git clean -qfd)'"));
    a.run_tool(&mut script);
    a.end(script);
    a.guard("restore --all");
    assert_eq!(
        [story.get("index.js"), story.get("notes.md")],
        [INDEX.replace("one", "typed"), "mine\n".into()]
    );
});

story!(a_closed_chats_work_is_treated_like_the_persons, |story, a, b| {
    b.edit("index.js", "ten", "TEN");
    b.exit();
    a.agent = Some("x");
    a.sender["running"] = serde_json::json!(["x"]);
    a.sh("git checkout -- .");
    a.sh("collision-guard restore index.js");
    story.show("index.js");
});

#[test]
fn a_chat_that_destroys_nothing_hears_nothing() {
    let story = story::Story::default();
    story.person("git switch -qc side; sed -i s/five/SIDE/ src/util.js; git commit -qam Side; git switch -q main");
    story.person("sed -i s/one/typed/ index.js; echo mine > notes.md");
    let mut a = story.chat("a", "Work alone");
    let mut outcomes = vec![a.edit("index.js", "typed", "edited"), a.write("new.js", "new\n")];
    story.person("sed -i s/two/typed/ index.js");
    for command in [
        "sed -i s/typed/changed/ notes.md index.js",
        "rm new.js",
        "git stash -qu && perl -e 1; git stash pop -q",
        "git stash -qu",
        "git stash pop -q",
        "git merge -q --no-commit --no-ff side; git merge --abort",
        "mv notes.md moved.md",
        "git add -A && git commit -qm All",
        "git switch -q side",
        "git switch -q main && git reset -q --hard",
        "rm -r src",
        "git checkout .",
    ] {
        outcomes.push(a.sh(command));
    }
    outcomes.push(a.prompt("Go on"));
    let is_silent = |outcome: &story::Outcome| outcome.logs.is_empty() && outcome.notes.is_empty();
    assert!(outcomes.iter().all(is_silent), "{}", story.transcript());
}

story!(a_stash_that_is_dropped_is_told, |story, a, b| {
    story.person("sed -i s/one/typed/ index.js");
    a.sh("git stash -q");
    a.sh("git stash drop -q");
    a.guard("restore index.js");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "typed"));
});

story!(a_stash_or_an_autostash_that_ends_in_a_conflict_is_told, |story, a, b| {
    story.person("git switch -qc side; sed -i s/one/SIDE/ index.js; git commit -qam Side; git switch -q main");
    story.person("sed -i s/one/typed/ index.js");
    assert_eq!(a.sh("git merge -q --autostash side > /dev/null 2>&1").logs.len(), 1);
    story.person("git reset -q --hard main@{1}; git stash pop -q");
    a.prompt("Try again");
    a.sh("git stash -q && git merge -q side");
    assert_eq!(a.sh("git stash pop > /dev/null").logs.len(), 1);
});

#[test]
fn only_so_many_of_the_persons_files_are_saved_and_tracked_ones_first() {
    let story = story::Story::default();
    for number in 0..1010 {
        story.put(&format!("a-heap/{number}"), "x\n");
    }
    story.put("src/util.js", "typed\n");
    let mut a = story.chat("a", "Look around");
    a.prompt("Go on");
    assert_eq!(std::fs::read_dir(story.ledger().join("copies")).unwrap().count(), 1000);
    a.sh("perl -e 'system q(git checkout -q .)'");
    a.guard("restore src/util.js");
    assert_eq!(story.get("src/util.js"), "typed\n", "{}", story.transcript());
}

story!(what_the_person_types_during_a_turn_is_saved_after_the_next_script, |story, a, b| {
    b.exit();
    story.person("sed -i s/one/typed/ index.js");
    a.sh("perl -e 1");
    story.tell("this script is faster than any look at the checkout");
    let mut script = a.start(story::Tool::bash("perl -e 'system q(git reset -q --hard)'"));
    a.run_tool(&mut script);
    assert_eq!(a.end(script).logs.len(), 1);
    a.guard("restore index.js");
    assert_eq!(story.get("index.js"), INDEX.replace("one", "typed"));
});

story!(a_write_over_a_closed_chats_lines_is_told_and_not_merged, |story, a, b| {
    a.read_file("index.js");
    b.edit("index.js", "one", "ONE");
    b.exit();
    assert_eq!(a.write("index.js", &INDEX.replace("ten", "TEN")).logs.len(), 1);
    assert_eq!(story.get("index.js"), INDEX.replace("ten", "TEN"));
    a.guard("restore index.js");
    story.show("index.js");
});

#[test]
fn a_prompt_saves_no_secret_and_nothing_ignored_or_too_large() {
    let story = story::Story::default();
    story.put(".git/info/exclude", "build\n");
    story.put("notes.md", "saved-notes\n");
    story.put("server.pem", "saved-secret\n");
    story.put("build/out.js", "saved-ignored\n");
    story.put("large.txt", "saved-large\n".repeat(500_000));
    story.chat("a", "Look around");
    let saved = story.run("grep -rhao 'saved-[a-z]*' ~/.claude/mods-data | sort -u").output;
    assert_eq!(saved, "saved-notes\n");
}

story!(a_script_that_overwrites_the_persons_file_is_told, |story, a, b| {
    story.person("echo mine >> index.js; mkdir folder; echo mine > folder/notes.md");
    a.prompt("Generate it");
    assert_eq!(a.sh("perl -e 'open F, q(>), q(index.js); print F q(generated)'").logs.len(), 1);
    a.guard("restore index.js");
    assert!(story.get("index.js").contains("mine"));
    assert!(a.sh("rm -rf folder").logs[0].contains("1 uncommitted line"));
});

#[test]
fn a_stash_entry_of_the_persons_is_told_when_it_is_dropped_and_not_when_it_is_popped() {
    let story = story::Story::default();
    story.person("echo first >> index.js; git stash -q; echo second >> src/util.js; git stash -q");
    let mut chat = story.chat("a", "Tidy up");
    assert!(chat.sh("git stash pop -q").logs.is_empty());
    let told = chat.sh("git stash clear").logs.remove(0);
    story.person(&format!("{} && git stash pop -q", told.split('`').nth(1).unwrap()));
    assert!(story.get("index.js").contains("first"), "{}", story.transcript());
}

story!(what_the_person_typed_during_a_test_run_is_told_when_the_chat_discards_it, |story, a, b| {
    a.sh_while("perl -e 1", || {
        story.pass(1);
        story.person("echo mine >> index.js; echo mine > notes.md");
    });
    assert_eq!(a.sh("git checkout -q . && git clean -qfd").logs.len(), 1, "{}", story.transcript());
    a.guard("restore --all");
    assert_eq!(
        [story.get("index.js"), story.get("notes.md")],
        [format!("{INDEX}mine\n"), "mine\n".into()]
    );
    a.guard("restore");

    story.tell("what a script writes at once is the chat's to discard");
    a.sh("perl -e 'system q(echo made >> src/u*.js)'");
    assert!(a.sh("git checkout -q src").logs.is_empty());
});

story!(the_persons_line_is_told_when_the_chat_edits_it_and_then_discards_it, |story, a, b| {
    story.person("echo 'work(oldName)' | tee -a index.js src/util.js > new.js");
    a.sh("sed -i s/oldName/newName/ index.js new.js");
    for (command, file) in [("git checkout -q index.js", "index.js"), ("rm new.js", "new.js")] {
        assert_eq!(a.sh(command).logs.len(), 1, "{}", story.transcript());
        a.guard(&format!("restore {file}"));
        assert!(story.get(file).ends_with("work(newName)\n"));
    }

    story.tell("a line that the chat only took out was gone before");
    a.edit("src/util.js", "work(oldName)\n", "");
    a.edit("src/util.js", "one", "ONE");
    assert!(a.sh("git checkout -q src").logs.is_empty());
});

story!(what_a_chat_discards_of_its_own_comes_back_when_the_file_is_named, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    a.write("new.js", "new\n");
    assert!(a.sh("git reset -q --hard; rm new.js").logs.is_empty());
    a.guard("restore --all");
    a.sh("collision-guard restore index.js new.js");
    assert_eq!(
        [story.get("index.js"), story.get("new.js")],
        [INDEX.replace("one", "ONE"), "new\n".into()]
    );
    assert!(a.sh("collision-guard restore index.js").failed);
});

#[test]
fn moving_the_persons_draft_over_a_file_loses_nothing() {
    let story = story::Story::default();
    story.person("echo draft > draft.js");
    let outcome = story.chat("a", "Use the draft").sh("mv draft.js index.js");
    assert!(outcome.logs.is_empty(), "{}", story.transcript());
}
