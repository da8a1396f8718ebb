//! The things that handling one event needs: who sent it, and how long it may take.

use std::path::Path;
use std::time::{Duration, Instant};

use commands::Viewpoint;
use hook_io::ChatInfo;
use ledger::Ledger;
use recorder::{Recorder, clock};
use terms::Time;

use crate::enrolment::Enrolment;
use crate::guard::Guard;

/// One event in the course of being handled. It hands out the narrower things that do the work.
pub struct Request<'a> {
    pub guard: &'a Guard,
    pub chat: &'a ChatInfo,
    pub now: Time,
    /// How chats and files are named to the sender.
    pub viewpoint: Viewpoint,
    deadline: Instant,
    /// Called before anything slow, so that the chat's other events need not wait for it.
    before_slow_work: &'a dyn Fn(),
}

impl<'a> Request<'a> {
    pub fn new(
        guard: &'a Guard,
        chat: &'a ChatInfo,
        time_limit: Duration,
        before_slow_work: &'a dyn Fn(),
    ) -> Request<'a> {
        let now = clock::now();
        let mut viewpoint =
            Viewpoint::new(Some(chat.id.clone()), Path::new(&chat.folder), &guard.home, now);
        viewpoint.dialect = chat.dialect;
        viewpoint.usual_folder.clone_from(&guard.host.chats_folder);
        Request {
            guard,
            chat,
            now,
            viewpoint,
            deadline: Instant::now() + time_limit,
            before_slow_work,
        }
    }

    /// The same request, with newer facts about its chat.
    pub fn on_behalf_of<'b>(&'b self, chat: &'b ChatInfo) -> Request<'b> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        Request::new(self.guard, chat, time_left, self.before_slow_work)
    }

    pub fn ledger(&self) -> &'a Ledger {
        &self.guard.store.ledger
    }

    /// Announces work that may be slow, and says when it must be over.
    pub fn begin_slow_work(&self) -> Instant {
        (self.before_slow_work)();
        self.deadline
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// The recorder, which may run git. So this announces slow work.
    pub fn recorder(&self) -> Recorder<'a> {
        Recorder {
            store: &self.guard.store,
            now: self.now,
            deadline: self.begin_slow_work(),
            running_agents: &self.chat.running_agents,
        }
    }

    pub fn enrolment(&self) -> Enrolment<'a> {
        Enrolment { chat: self.chat, host: &self.guard.host, now: self.now }
    }
}
