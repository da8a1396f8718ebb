//! The migration is stopped halfway, by a kill or a full disk, and the next process finishes it.

use std::time::Instant;

use story::Story;

use crate::work_and_then_update;

/// Any command would do to start the migration.
const MIGRATE: &str = "collision-guard restore";

/// All that the old ledger knew, as the commands show it.
const STATE: &str = "collision-guard status --json; collision-guard restore
    for file in index.js src/index.js logo.png new.js; do collision-guard who $file; done";

fn is_long() -> bool {
    std::env::var_os("STRESS_LONG").is_some()
}

#[test]
fn a_killed_migration() {
    let story = Story::default();
    let _old = work_and_then_update(&story);
    assert!(story.run("cp -a ~/.claude ~/unmigrated").succeeded);
    let start = Instant::now();
    story.run("collision-guard --chat old who missing");
    let duration = start.elapsed();
    let expected = story.run(STATE).output;
    assert!(expected.contains("src/util.js: ") && expected.contains("login flow"), "{expected}");

    let check_kill = |is_time: &dyn Fn(Instant) -> bool| {
        assert!(story.run("rm -r ~/.claude; cp -a ~/unmigrated ~/.claude").succeeded);
        let start = Instant::now();
        story.run_and_kill(MIGRATE, || is_time(start));
        assert_eq!(story.run(STATE).output, expected);
    };
    let draft = story.ledger().with_extension("draft");
    for sign in [draft.join(""), draft.join("copies"), draft.join("settings.json")] {
        check_kill(&|_| sign.exists());
    }
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..if is_long() { 300 } else { 5 } {
        let delay = duration.mul_f64(random.f64());
        check_kill(&|start| start.elapsed() >= delay);
    }
}

#[test]
fn a_full_disk_in_the_migration() {
    let story = Story::default();
    if !story.can_mount() {
        return;
    }
    let _old = work_and_then_update(&story);
    let with_room = story.on_full_disk(1_000, MIGRATE, STATE);
    assert!(with_room.succeeded && with_room.afterwards.contains("login flow"), "{with_room:?}");
    for free_pages in (0..).step_by(if is_long() { 1 } else { 3 }) {
        let full = story.on_full_disk(free_pages, MIGRATE, STATE);
        assert_eq!(full.afterwards, with_room.afterwards, "{free_pages} pages: {}", full.output);
        if full.succeeded {
            assert!(free_pages > 0, "the disk was not full");
            return;
        }
    }
}
