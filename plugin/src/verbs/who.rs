//! `who`: a file's uncommitted changes, by chat.

use std::collections::BTreeMap;
use std::path::Path;

use decision::text::Who;
use guard_cmd::{Authors, Holding};

use crate::author;
use crate::caller::Caller;
use crate::guard::Result;
use crate::work::{self, Work};

pub fn who(caller: &Caller, path: &Path) -> Result<String> {
    let file = caller.file_at(path);
    let (root, ledger) = (caller.checkout_of(&file)?, &caller.guard.ledger);
    let changes = match Work::load(caller, &file)? {
        Some(work) => work.history.changes(&work.head, &work.now),
        None => Vec::new(),
    };
    let is_dirty = !caller.git(&root).survey_of(&[file.path().to_owned()])?.dirty.is_empty();
    if file.path().is_dir() || !(is_dirty || file.path().exists()) {
        return Err(
            format!("there is no file {}", decision::text::word(&caller.shown(&file))).into()
        );
    }
    let holders = work::uncommitted(caller, &root, &file, |_, _| true)?;
    let mut by_chat: BTreeMap<Option<(Who, String)>, Holding> = BTreeMap::new();
    ledger.read(|state| {
        let chat = |name: &str| state.heir(author::split(name).0).to_owned();
        let named = |id: String| (caller.who(state, &id), id);
        for change in changes {
            let holding = by_chat.entry(change.author.as_deref().map(chat).map(named)).or_default();
            if change.added.is_empty() {
                holding.deleted.push((change.added.start, change.removed.len()));
            } else {
                holding.lines.push(change.added.start + 1..=change.added.end);
            }
        }
        for (_, id) in holders {
            by_chat.entry(Some(named(id))).or_default();
        }
    })?;
    if is_dirty && by_chat.is_empty() {
        by_chat.insert(None, Holding::default());
    }
    Ok(Authors { file: caller.shown(&file), holdings: by_chat.into_iter().collect() }.to_string())
}
