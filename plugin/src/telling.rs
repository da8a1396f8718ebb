//! Turns a chat's waiting notices into words for its model and its person.
//!
//! A notice may have waited for a while, so each loss is checked again first. Lines that have come
//! back since, by a restore, an undo or a popped stash, are no news.

use std::collections::BTreeMap;

use anyhow::Result;
use commands::Viewpoint;
use decision::news::{self, News, Taking};
use decision::text::Who;
use hook_io::Messages;
use ledger::{Event, Notice, Record, State};
use pathnorm::FileKey;
use recorder::{Loser, Recorder, is_under_way};
use terms::{Actor, AgentId, ChatId};

use crate::failure::or_report;
use crate::request::Request;

/// The notices that are told in one sentence.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Topic {
    is_for_doer: bool,
    event: news::Event,
    other: Option<Who>,
}

/// Whether `notice` is about work that was put in the stash. It is looked at again only after a
/// command, since only a command can drop that entry.
pub fn is_waiting_in_stash(notice: &Notice) -> bool {
    matches!(notice.event, Event::Destroyed { stash: Some(_), .. })
}

/// When a chat is told.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    /// With the result of a call that has just been recorded.
    EndOfCall,
    /// At a later call or prompt.
    Later,
}

/// Hands the notices for `agent` that `is_wanted` picks to the model and the person, once.
pub fn tell(
    request: &Request,
    agent: Option<&AgentId>,
    moment: Moment,
    is_wanted: impl Fn(&Notice) -> bool,
    messages: &mut Messages,
) -> Result<()> {
    let me = &request.chat.id;
    let mut due: Vec<Notice> = request.ledger().read(|state| {
        let waiting = state.chat(me).into_iter().flat_map(|chat| &chat.notices);
        waiting
            .filter(|notice| is_wanted(notice) && is_due(state, request, agent, notice))
            .cloned()
            .collect()
    })?;
    if due.iter().any(is_waiting_in_stash) {
        due = without_work_still_in_stash(&request.recorder(), due)?;
    }
    if due.is_empty() {
        return Ok(());
    }
    let mut current = due.clone();
    if due.iter().any(is_about_missing_work) {
        let still_true = without_work_that_came_back(&request.recorder(), me, &due);
        current = or_report(still_true, request, messages).unwrap_or(current);
    }

    let mut lines_by_topic: BTreeMap<Topic, BTreeMap<FileKey, usize>> = BTreeMap::new();
    request.ledger().write(|state, records| {
        // A parallel call may have heard some of them meanwhile.
        current.retain(|notice| state.chat(me).is_some_and(|chat| chat.notices.contains(notice)));
        for notice in current {
            if let Event::Switched(_, branch) = &notice.event {
                records.push(Record::Branch(me.clone(), notice.file.clone(), branch.clone()));
            }
            let files =
                lines_by_topic.entry(topic_of(state, &request.viewpoint, &notice)).or_default();
            *files.entry(notice.file).or_default() += lines_in(&notice.event);
        }
        records.push(Record::Heard(me.clone(), due));
    })?;
    for (topic, lines_by_file) in lines_by_topic {
        let telling =
            news_about(topic, moment, &lines_by_file, &request.viewpoint).tell(&request.chat.slash);
        messages.for_model.extend(telling.for_model);
        messages.for_person.extend(telling.for_person);
    }
    Ok(())
}

fn is_due(state: &State, request: &Request, listener: Option<&AgentId>, notice: &Notice) -> bool {
    let is_for_listener = match (listener, &notice.agent) {
        _ if matches!(notice.event, Event::Switched(..)) => true,
        (Some(listener), agent) => Some(listener) == agent.as_ref(),
        // The chat hears what its subagents can no longer hear.
        (None, Some(agent)) => !request.chat.running_agents.contains(agent),
        (None, None) => true,
    };
    // A command that is still running may be a git hook that is about to put the lines back.
    let may_come_back = || {
        state.calls.values().any(|call| {
            let is_running =
                !call.background && call.ended.is_none() && is_under_way(state, call, request.now);
            call.scope_around(&notice.file).is_some() && is_running
        })
    };
    let has_no_known_cause =
        is_about_missing_work(notice) && notice.other.is_none() && !notice.doer;
    is_for_listener && !(has_no_known_cause && may_come_back())
}

fn topic_of(state: &State, viewpoint: &Viewpoint, notice: &Notice) -> Topic {
    let other = notice.other.as_ref().map(|other| match viewpoint.who(state, other) {
        Who::Me if notice.agent.is_some() => Who::OtherPartOfChat,
        Who::Me => Who::Subagent,
        another_chat => another_chat,
    });
    let event = match &notice.event {
        Event::Edited => news::Event::Edited,
        Event::Merged => news::Event::Merged,
        Event::Lost(_) => news::Event::Lost,
        Event::PutBack(_) => news::Event::PutBack,
        Event::Switched(from, to) => news::Event::Switched(from.clone(), to.clone()),
        Event::Replayed => news::Event::Replayed,
        Event::Destroyed { is_discard, .. } => news::Event::Destroyed { is_discard: *is_discard },
        Event::ActedFor(verb) => news::Event::ActedFor(verb.clone()),
        Event::TakenOver => news::Event::TakenOver,
        Event::StashConflict => news::Event::StashConflict,
        Event::StashDropped(stash) => news::Event::StashDropped(stash.clone()),
        Event::OwnStashDropped(stash) => news::Event::OwnStashDropped(stash.clone()),
        Event::CommitsDropped { tip, count } => {
            news::Event::CommitsDropped { tip: tip.clone(), count: *count }
        }
        Event::StagedDropped(folder) => news::Event::StagedDropped(folder.with_forward_slashes()),
        Event::CheckoutRemoved(folder) => {
            news::Event::CheckoutRemoved(folder.with_forward_slashes())
        }
        Event::CommitTook(commit) => taken_on_top_of_parent(std::slice::from_ref(commit)),
        Event::CommitsTook(commits) => taken_on_top_of_parent(commits),
        Event::CommitsTookWork { commits, head_before, tags } => news::Event::CommitsTook(Taking {
            commits: commits.clone(),
            head_before: head_before.clone(),
            tags: tags.clone(),
        }),
        Event::CommitsCarriedOff { commits, branches } => {
            news::Event::CommitsCarriedOff { commits: commits.clone(), branches: branches.clone() }
        }
        Event::CommitUndid { commit, undone, is_on_disk } => news::Event::CommitUndid {
            commit: commit.clone(),
            undone: undone.clone(),
            is_on_disk: *is_on_disk,
        },
    };
    Topic { is_for_doer: notice.doer, event, other }
}

/// An older notice does not say where HEAD was.
fn taken_on_top_of_parent(commits: &[String]) -> news::Event {
    let head_before = commits.first().map(|first| format!("{first}~"));
    news::Event::CommitsTook(Taking { commits: commits.to_vec(), head_before, tags: Vec::new() })
}

fn lines_in(event: &Event) -> usize {
    match event {
        Event::Lost(lines) | Event::PutBack(lines) | Event::Destroyed { lines, .. } => *lines,
        _ => 0,
    }
}

fn news_about(
    topic: Topic,
    moment: Moment,
    lines_by_file: &BTreeMap<FileKey, usize>,
    viewpoint: &Viewpoint,
) -> News {
    let files: Vec<&FileKey> = lines_by_file.keys().collect();
    let root = files.first().and_then(|file| file.checkout());
    News {
        event: topic.event,
        is_for_doer: topic.is_for_doer,
        is_of_this_call: moment == Moment::EndOfCall,
        other: topic.other,
        files: files.iter().map(|file| viewpoint.shown(file)).collect(),
        lines: lines_by_file.values().sum(),
        argument: argument_for_restore(&files, viewpoint),
        other_checkout: root.and_then(|root| viewpoint.other_checkout(&root)),
    }
}

/// With no argument, `restore` lists only what was lost in the reader's own checkout.
fn argument_for_restore(files: &[&FileKey], viewpoint: &Viewpoint) -> Option<String> {
    if let [only_file] = files {
        return Some(viewpoint.argument(only_file));
    }
    let root = files.first()?.checkout()?;
    let is_all_elsewhere =
        viewpoint.checkout() != Some(&root) && files.iter().all(|file| file.is_in_checkout(&root));
    if is_all_elsewhere { Some(viewpoint.argument(&root)) } else { None }
}

/// Whether `notice` offers to restore something.
fn is_about_missing_work(notice: &Notice) -> bool {
    match notice.event {
        Event::Lost(_) | Event::PutBack(_) => !notice.doer,
        Event::Destroyed { .. } => true,
        _ => false,
    }
}

fn without_work_still_in_stash(recorder: &Recorder, notices: Vec<Notice>) -> Result<Vec<Notice>> {
    let mut stashes_by_root: BTreeMap<FileKey, Vec<String>> = BTreeMap::new();
    let mut due = Vec::new();
    for notice in notices {
        if let Event::Destroyed { stash: Some(stash), .. } = &notice.event
            && let Some(root) = notice.file.checkout()
        {
            if !stashes_by_root.contains_key(&root) {
                stashes_by_root.insert(root.clone(), recorder.git(&root).stashes()?);
            }
            if stashes_by_root[&root].contains(stash) {
                continue;
            }
        }
        due.push(notice);
    }
    Ok(due)
}

fn without_work_that_came_back(
    recorder: &Recorder,
    me: &ChatId,
    notices: &[Notice],
) -> Result<Vec<Notice>> {
    let (to_check, mut still_true): (Vec<Notice>, Vec<Notice>) =
        notices.iter().cloned().partition(is_about_missing_work);
    let losers: Vec<Loser> = recorder
        .ledger()
        .read(|state| to_check.iter().map(|notice| loser_in(state, me, notice)).collect())?;
    let mut files: Vec<FileKey> = to_check.iter().map(|notice| notice.file.clone()).collect();
    files.sort();
    files.dedup();

    recorder::with_records(recorder, &files, |record| {
        for (notice, loser) in to_check.iter().zip(&losers) {
            if notice.file == record.file && record.loss_of(loser, 0)?.is_some() {
                still_true.push(notice.clone());
            }
        }
        Ok(())
    })?;
    Ok(still_true)
}

/// Whose work a notice for the chat `me` is about.
fn loser_in(state: &State, me: &ChatId, notice: &Notice) -> Loser {
    let me = state.current_chat_id(me).clone();
    let other = notice.other.as_ref().map(|other| state.current_chat_id(other).clone());
    match other {
        None if notice.doer => Loser::Person,
        Some(closed_chat) if notice.doer => Loser::Chat(closed_chat),
        Some(other) if other == me => {
            Loser::PartOfChat(Actor { chat: me, agent: notice.agent.clone() })
        }
        _ => Loser::Chat(me),
    }
}
