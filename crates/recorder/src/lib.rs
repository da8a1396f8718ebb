//! Keeps the ledger's record of each file up to date with the disk, and reads that record.
//!
//! A file's record is its journal: the exact versions of the file, each with the call that made it.
//! One function adds to it, [`update::update_file`]. Everything that needs a current record goes
//! through that function, by one of these doors:
//!
//! | When | Door |
//! | --- | --- |
//! | A call is about to change files | [`record_start`] |
//! | A call has ended | [`record_end`] |
//! | A script may have changed anything | [`survey`], and [`survey_before_script`] |
//! | A chat looks whether its files are still as it left them | [`catch_up`] |
//! | A question, a git judgement or a command needs to know whose lines are where | [`with_records`] |
//! | A command of the guard has changed a file | [`record_own_change`] |
//!
//! # An example
//!
//! `app.js` is committed. The person adds a line, chat A edits the file, and chat B's script then
//! runs `git reset --hard`. The journal ends up like this:
//!
//! ```text
//! 0  committed   the blob in HEAD
//! 1  version     nobody's             saved when A's call began, so the person's line is not A's
//! 2  version     A's, stated          saved when A's call ended, and checked against its input
//! 3  version     B's, presumed        found by the survey after B's script
//! 4  clean
//! ```
//!
//! A [`FileRecord`] replays those versions to learn who wrote which line. It shows that version 3
//! took A's line, so A is told, and `restore` can put version 2 back byte for byte.
//!
//! This crate gathers facts and carries out verdicts. The rules themselves are in `decision`.

pub mod clock;
pub mod files;

mod attribution;
mod backups;
mod batch;
mod call_end;
mod change_note;
mod conversion;
mod copied_files;
mod dropped;
mod exchange;
mod git_history;
mod hand_over;
mod holders;
mod hunks;
mod kept_replays;
mod line_sets;
mod line_view;
mod losses;
mod merge;
mod moves;
mod notices;
mod patches;
mod record;
mod recorder;
mod recording;
mod removed_checkouts;
mod reporting;
mod sole_author;
mod stated_edit;
mod store;
mod substitution;
mod survey;
mod sync_note;
mod thinning;
mod uncopied_edit;
mod undoing;
mod update;
mod whole_file;

pub use attribution::may_have_changed;
pub use call_end::{CallEnd, Ended, close_call, record_end};
pub use change_note::{ChangeNote, PostedNote};
pub use conversion::Conversion;
pub use git_history::{
    MOST_COMMITS_EXAMINED, MOST_COMMITS_SEARCHED, current_branch, mark_of, note_branch,
};
pub use hand_over::{hand_over, hand_over_quietly};
pub use holders::{Holder, holders, holders_on_disk, uncommitted_work};
pub use line_view::{Author, LineView};
pub use losses::{Loser, Loss};
pub use merge::{Merge, Rewrite, authors_undone_by, is_well_formed, merge_for};
pub use moves::{follow_moves_under_way, former_name};
pub use patches::{Forecast, forecast};
pub use record::FileRecord;
pub use recorder::{Recorder, is_under_way, relation, relation_within_chat};
pub use recording::{
    catch_up, record_commit_taken_back, record_own_change, record_start, with_record, with_records,
    with_records_sparing_lines,
};
pub use sole_author::sole_author;
pub use store::Store;
pub use substitution::apply_statement;
pub use survey::{survey, survey_before_script};
pub use sync_note::SyncNote;
pub use undoing::{Candidate, UndoneChange, undone_by_accident};
pub use update::Occasion;
