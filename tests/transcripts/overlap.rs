//! Calls that overlap, and calls that never report their end.

use serde_json::json;
use story::{INDEX, Tool};

story!(an_unattended_call_is_asked_about_once_however_busy_its_peers_are, |story, a, b| {
    a.sh("echo a >> index.js");
    story.tell("a appends again each time that b's question is open");
    let outcome = b.edit_while("index.js", "one", "ONE", || drop(a.sh("echo again >> index.js")));
    assert_eq!(outcome.asked.len(), 1);
    assert!(story.get("index.js").starts_with("ONE"));
});

story!(a_person_is_asked_at_most_three_times_about_one_call, |story, a, b| {
    a.sh("echo a >> index.js");
    b.will("Proceed").will("Proceed").will("Proceed");
    let outcome = b.edit_while("index.js", "one", "ONE", || drop(a.sh("echo again >> index.js")));
    assert_eq!((outcome.asked.len(), outcome.refused), (3, None));
});

story!(three_edits_that_overlap_each_get_their_own_line, |story, a, b| {
    let mut c = story.chat("c", "Add tests");
    let mut by_a = a.start(Tool::edit("index.js", "one", "ONE"));
    story.pass_milliseconds(1500);
    let mut by_b = b.start(Tool::edit("index.js", "two", "TWO"));
    story.pass_milliseconds(1500);
    let mut by_c = c.start(Tool::edit("index.js", "three\n", ""));
    story.tell("all three write, and the person too, before any reports its end");
    b.run_tool(&mut by_b);
    c.run_tool(&mut by_c);
    story.person("sed -i s/ten/TEN/ index.js");
    a.run_tool(&mut by_a);
    c.end(by_c);
    a.end(by_a);
    b.end(by_b);
    a.guard("who index.js");
});

story!(shell_writes_that_cannot_be_told_apart_are_nobodys, |story, a, b| {
    let mut by_a = a.start(Tool::bash("echo a >> index.js"));
    story.pass_milliseconds(3500);
    let mut by_b = b.start(Tool::bash("echo b >> index.js"));
    a.run_tool(&mut by_a);
    b.run_tool(&mut by_b);
    a.end(by_a);
    b.end(by_b);
    a.guard("who index.js");
});

story!(an_edit_that_is_overwritten_before_it_is_recorded_can_be_restored, |story, a, b| {
    let mut by_a = a.start(Tool::edit("index.js", "one", "ONE"));
    story.pass_milliseconds(1500);
    let mut by_b = b.start(Tool::write("index.js", &INDEX.replace("ten", "TEN")));
    a.run_tool(&mut by_a);
    b.run_tool(&mut by_b);
    b.end(by_b);
    a.end(by_a);
    a.sh("collision-guard restore index.js");
    story.show("index.js");
});

story!(a_hook_that_reworks_an_edit_does_not_cost_the_chat_its_lines, |story, a, b| {
    let mut edit = a.start(Tool::edit("index.js", "one", "let x=1"));
    a.run_tool(&mut edit);
    story.tell("a hook of the call fixes what a linter found");
    story.put("index.js", INDEX.replace("one", "const x = 1;"));
    a.end(edit);
    a.read();
    b.sh("git checkout .");
});

story!(what_a_running_script_has_written_is_guarded_already, |story, a, b| {
    let script = "perl -e 'system q(echo made > $(echo new).js; sed -i s/one/ONE/ i*.js)'";
    a.sh_while(script, || {
        assert!(b.sh("git reset --hard").refused.is_some());
        assert!(b.sh("git clean -fd").refused.is_some());
    });
    story.show("index.js");
});

story!(a_call_whose_end_never_arrives_stops_blocking_peers, |story, a, b| {
    story.tell("the module knows that this call is over, but its report is lost");
    let lost = a.start(Tool::edit("index.js", "one", "ONE"));
    a.forget(&lost.id.unwrap());
    b.will("Cancel").edit("index.js", "ten", "TEN");
    story.pass(1);
    a.beat();
    story.tell("a's heartbeat has closed it");
    assert!(b.edit("index.js", "ten", "TEN").asked.is_empty());

    story.tell("of this one, not even the module hears again");
    a.start(Tool::edit("src/util.js", "one", "ONE"));
    story.pass(11);
    assert!(b.edit("src/util.js", "ten", "TEN").asked.is_empty());
});

story!(an_edit_whose_report_is_lost_is_still_the_chats_work, |story, a, b| {
    let mut lost = a.start(Tool::edit("index.js", "one", "ONE"));
    a.beat();
    a.run_tool(&mut lost);
    a.forget(&lost.id.unwrap());
    a.kill_child();
    a.prompt("Go on");
    b.sh("git checkout .");
});

story!(a_proceed_to_an_edit_lets_no_write_drop_lines_unseen, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    let rewrite = INDEX.replace("one", "uno");
    let path = story.repo.join("index.js");
    let edit = json!({ "old_string": "ten", "new_string": "TEN" });
    let [for_edit, for_write] =
        [("Edit", edit), ("Write", json!({ "content": rewrite }))].map(|(tool, input)| {
            let check = json!({ "call": tool, "tool": tool, "path": path, "input": input });
            b.request(json!({ "check": check }))["ask"]["topic"].clone()
        });
    assert_ne!(for_edit, for_write, "two calls with one topic share a dialog");

    b.will("Proceed").edit("index.js", "ten", "TEN");
    b.will("Cancel").write("index.js", &rewrite);
    story.show("index.js");
});

story!(an_unused_allow_runs_out, |story, a, b| {
    a.edit("index.js", "one", "ONE");
    b.sh("git reset --hard");
    b.guard("allow");
    story.pass(11);
    assert!(b.sh("git reset --hard").refused.is_some());
});

story!(
    #[cfg(unix)]
    two_live_processes_with_one_session_are_two_chats,
    |story, a, b| {
        let mut first = story.resume("first", "shared").with_own_process();
        first.prompt("Add tests");
        first.edit("index.js", "one", "ONE");
        story.tell("claude --continue, in a second terminal");
        let mut second = story.resume("second", "shared").with_own_process();
        second.prompt("Go on");
        second.sh("collision-guard revert index.js");
        second.edit("src/util.js", "ten", "TEN");
        first.sh(
            "collision-guard commit -m First && git show --stat --format= && git status --short",
        );
        story.person("CLAUDE_CODE_SESSION_ID=shared collision-guard revert .");
    }
);

story!(
    #[cfg(unix)]
    a_write_takes_no_line_that_was_there_when_it_began,
    |story, a, b| {
        let mut b = b.with_background_work_held();
        let mut by_a = a.start(Tool::edit("index.js", "one", "ONE"));
        a.beat();
        a.run_tool(&mut by_a);
        story.person("sed -i s/five/FIVE/ index.js");
        story.pass_milliseconds(1500);
        let mut by_b =
            b.start(Tool::write("index.js", &story.get("index.js").replace("ten", "TEN")));
        b.run_tool(&mut by_b);
        story.tell("a's edit is recorded before b's background work has begun");
        a.end(by_a);
        b.report(by_b);
        b.beat();
        let expected = [("ONE", "a"), ("TEN", "b")].map(|(line, chat)| (line.into(), chat.into()));
        assert_eq!(story.authors("index.js"), expected.into());
    }
);

story!(
    a_command_that_is_still_running_does_not_inherit_a_line_of_one_that_has_ended,
    |story, a, b| {
        let mut c = story.chat("c", "Add tests");
        let mut by_c = c.start(Tool::bash("echo c >> index.js"));
        story.pass_milliseconds(3500);
        let mut by_a = a.start(Tool::bash("echo a >> index.js"));
        story.pass_milliseconds(3500);
        let mut by_b = b.start(Tool::edit("index.js", "one", "ONE"));
        a.run_tool(&mut by_a);
        b.run_tool(&mut by_b);
        a.end(by_a);
        b.end(by_b);
        c.run_tool(&mut by_c);
        c.end(by_c);
        assert_eq!(story.authors("index.js").get("a"), None);
    }
);

story!(an_edit_keeps_its_line_when_another_is_put_into_the_middle_of_its_text, |story, a, b| {
    let mut by_a = a.start(Tool::edit("index.js", "one\n", "one\nadded\n"));
    a.beat();
    a.run_tool(&mut by_a);
    story.person("sed -i '1a typed' index.js");
    story.pass_milliseconds(1500);
    b.edit("index.js", "ten", "TEN");
    a.end(by_a);
    let expected = [("added", "a"), ("TEN", "b")].map(|(line, chat)| (line.into(), chat.into()));
    assert_eq!(story.authors("index.js"), expected.into());
});

story!(
    #[cfg(unix)]
    what_the_person_typed_before_a_call_stays_theirs_though_a_peer_is_recorded_first,
    |story, a, b| {
        let mut a = a.with_background_work_held();
        story.person("sed -i s/five/FIVE/ index.js");
        let mut by_a =
            a.start(Tool::write("index.js", &story.get("index.js").replace("one", "ONE")));
        a.run_tool(&mut by_a);
        story.pass_milliseconds(1500);
        b.edit("index.js", "ten", "TEN");
        a.report(by_a);
        a.beat();
        let expected = [("ONE", "a"), ("TEN", "b")].map(|(line, chat)| (line.into(), chat.into()));
        assert_eq!(story.authors("index.js"), expected.into());
    }
);

#[test]
fn an_edit_does_not_get_the_lines_of_a_command_that_overwrote_it_and_has_ended() {
    let story = story::Story::default();
    let (mut a, mut b) = (story.chat("a", "Login"), story.chat("b", "Typos"));
    let mut by_a = a.start(Tool::edit("index.js", "one", "ONE"));
    story.pass_milliseconds(3500);
    let mut by_b = b.start(Tool::bash("echo replaced > index.js"));
    b.beat();
    a.run_tool(&mut by_a);
    b.run_tool(&mut by_b);
    b.end(by_b);
    a.end(by_a);
    assert_ne!(story.authors("index.js").get("replaced").map(String::as_str), Some("a"));
}
