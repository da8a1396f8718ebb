//! Each limit from both sides, with the child's memory and processor time capped.

use ledger::{Ledger, MAX_COPY_BYTES};
use pathnorm::FileKey;
use story::{Chat, INDEX, Story};

use crate::support::{
    check_of_command, check_of_write, end_of_write, new_chat, rounds, unique_line,
};

const MIB: usize = 1 << 20;

fn capped_chat<'a>(story: &'a Story, id: &str) -> Chat<'a> {
    let script = "ulimit -d 262144 -t 120; exec collision-guard serve";
    new_chat(story, id).with_child(story.command("bash").args(["-c", script]))
}

#[test]
fn lines_are_tracked_in_five_mebibytes_and_no_more() {
    for (bytes, expected) in [(5 * MIB, "lines 1-81920"), (5 * MIB + 1, "which lines is not known")]
    {
        let story = Story::default();
        let mut content: String = (0..bytes / 64).map(|line| format!("{line:63}\n")).collect();
        content += &"\n".repeat(bytes % 64);

        let mut a = capped_chat(&story, "a");
        a.request(check_of_write(&story, "big.txt"));
        story.put("big.txt", content);
        assert!(a.request(end_of_write("big.txt"))["failure"].is_null());
        let who = story.person("collision-guard who big.txt");
        assert!(who.contains(expected), "{who}");
    }
}

#[test]
fn a_command_is_read_up_to_its_size_and_depth_and_past_them_the_person_is_told() {
    let story = Story::default();
    story.chat("a", "a").edit("index.js", "one", "ONE");
    let mut b = capped_chat(&story, "b");
    let stash_of_size = |bytes: usize| {
        let (start, end) = ("git stash; cat > f <<'E'\n", "\nE");
        format!("{start}{}{end}", "x".repeat(bytes - start.len() - end.len()))
    };
    let stash_at_depth = |depth| format!("{}git stash{}", "( ".repeat(depth), " )".repeat(depth));

    for within_limits in [stash_of_size(MIB), stash_at_depth(24)] {
        let reply = b.request(check_of_command("call", &within_limits));
        assert!(reply["deny"].is_string() && reply["logs"].is_null(), "{reply}");
    }
    for past_limits in [stash_of_size(MIB + 1), stash_at_depth(25), stash_at_depth(100_000)] {
        let reply = b.request(check_of_command("call", &past_limits));
        assert!(reply["deny"].is_null() && reply["logs"].is_array(), "{reply}");
    }
}

#[test]
fn saved_copies_stay_within_their_size_and_an_open_chats_go_last() {
    let story = Story::default();
    story.chat("a", "a").edit("index.js", "one", "ONE");
    let ledger = Ledger::at(story.ledger().parent().unwrap());
    let content = vec![b'x'; 5 * MIB];
    let mut copies = Vec::new();
    for count in 1..=52 {
        let now = terms::Time(1_800_000_000_000 + count);
        let file = FileKey::of(&story.repo.join(count.to_string()));
        copies.push(ledger.copies().save_plain_copy(&file, &content, now).unwrap());
        ledger.tidy(now).unwrap();
        assert_eq!(copies[0].exists(), count <= 50, "after {count} copies");
        assert!(ledger.bytes() <= MAX_COPY_BYTES);
    }
    assert!(story.person("collision-guard who index.js").contains("line 1"));
}

#[test]
fn a_month_of_use_leaves_the_ledger_no_larger_than_its_first_days_did() {
    let story = Story::default();
    let ledger = Ledger::at(story.ledger().parent().unwrap());
    let mut open_all_month = story.chat("long", "Open all month");
    let mut sizes = Vec::new();
    // All of these have two digits, so that names do not grow.
    for day in 10..40 {
        for number in 0..rounds(1, 10) {
            let mut chat = story.chat(&format!("chat-{day}-{number}"), "A chat of this day");
            for file in 0..rounds(2, 20) {
                chat.write(&format!("{day}/{number}/{file}"), INDEX);
            }
            chat.exit();
        }
        open_all_month.write(&format!("{day}/long"), INDEX);
        open_all_month.sh("git add -A && git commit -qm Day");
        story.pass(24 * 60);
        open_all_month.beat();
        sizes.push(ledger.bytes());
    }
    assert!(sizes[29] < sizes[10] * 3 / 2, "{sizes:?}");
}

/// Each hour, three chats generate a file anew, with no line left as it was. In the long form that is
/// a third more than all copies may take.
#[test]
fn through_a_week_of_heavy_work_copies_stay_within_their_size_and_the_days_work_comes_back() {
    let story = Story::default();
    let ledger = Ledger::at(story.ledger().parent().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    for day in 0..7 {
        let mut chats = ["a", "b", "c"].map(|name| story.chat(&format!("{name}{day}"), name));
        let mut latest = String::new();
        for _hour in 0..rounds(1, 8) {
            for (number, chat) in chats.iter_mut().enumerate() {
                let mut line = || format!("{:63}\n", unique_line("row", &mut random));
                latest = (0..rounds(10, 2 * MIB / 64)).map(|_| line()).collect();
                chat.write(&format!("day{day}/{number}.txt"), &latest);
            }
            story.pass(60);
            assert!(ledger.bytes() <= MAX_COPY_BYTES, "{} bytes on day {day}", ledger.bytes());
        }

        let last_file = format!("day{day}/2.txt");
        story.person(&format!("rm {last_file}"));
        chats[2].sh(&format!("collision-guard restore {last_file}"));
        assert!(story.get(&last_file) == latest, "day {day}");

        story.person("git add -A && git commit -qm Day");
        chats.into_iter().for_each(Chat::exit);
        story.pass(16 * 60);
    }
}
