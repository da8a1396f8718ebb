//! The recording that no call waits for.
//!
//! It runs on two threads. One records the files that calls name, which is quick. The other runs
//! surveys, which take as long as a `git status`, and so must not hold up the first.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::Scope;
use std::time::{Duration, Instant};

use anyhow::Result;
use hook_io::{CallResult, ChatInfo, Ending, Messages, Reply};
use ledger::{Backlog, Call};
use pathnorm::FileKey;
use recorder::files::Snapshot;
use recorder::{CallEnd, Ended, Occasion};
use terms::{AgentId, CallId, DiskTime};

use crate::failure::or_report;
use crate::guard::Guard;
use crate::request::Request;
use crate::telling::{self, Moment};

/// Nobody waits for this work, but a git that hangs must not hold up what is behind it for ever.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Work to be done on behalf of a chat.
pub struct Job {
    pub chat: ChatInfo,
    pub task: Task,
}

pub enum Task {
    /// Record how things stood before a call.
    RecordStart(Box<StartedCall>),
    /// Record what a call did, and then reply to the event that reported its end.
    RecordEnd { reply_id: u64, result: CallResult },
    /// Record what a call did. No reply waits for that, so any news is left for the next call.
    RecordEndQuietly(CallResult),
    /// Close the chat's calls that began before `as_of` and are not among `open_calls`. Then save
    /// the uncommitted files in this checkout, if one is given.
    CatchUp { open_calls: Vec<CallId>, as_of: DiskTime, save_work_in: Option<FileKey> },
}

/// A call that was let through.
pub struct StartedCall {
    pub call: Call,
    /// Those of its files whose record was behind, as they were before it ran.
    pub snapshots: Vec<Snapshot>,
    /// The checkouts in which it may change anything, and whose record may be behind.
    pub checkouts_to_survey: Vec<FileKey>,
}

struct Survey {
    chat: ChatInfo,
    roots: BTreeSet<FileKey>,
    cause: SurveyCause,
}

enum SurveyCause {
    Prompt,
    CallStarted,
    CallEnded(Box<Call>, Option<PendingReply>),
}

/// The reply to the report of a call's end. It is sent when all that the call did is recorded, since
/// it tells of any work that the call destroyed.
struct PendingReply {
    /// `None` if nobody would read it.
    id: Option<u64>,
    messages: Messages,
}

impl PendingReply {
    fn send(
        mut self,
        request: &Request,
        agent: Option<&AgentId>,
        shared: &Shared,
        send: fn(Reply),
    ) {
        let Some(id) = self.id else { return shared.keep(self.messages) };
        let told = telling::tell(
            request,
            agent,
            Moment::EndOfCall,
            |notice| notice.doer,
            &mut self.messages,
        );
        or_report(told, request, &mut self.messages);
        send(Reply { id, messages: self.messages, ..Reply::default() });
    }
}

/// What goes through a queue.
enum Queued<T> {
    Work(T),
    /// Somebody waits for this to be dropped, which happens when all work before it is done.
    Marker(Sender<()>),
}

/// What the threads share with those who give them work.
#[derive(Default)]
struct Shared {
    /// A failure in the background, kept until a reply can take it to the person.
    failure: Mutex<Option<String>>,
    /// The size of the snapshots that wait to be recorded.
    snapshot_bytes: AtomicUsize,
    /// The chat's other processes, if each of its events has its own. Their work comes first.
    backlog: Option<Backlog>,
}

pub struct Workers {
    jobs: Sender<Queued<Job>>,
    shared: Arc<Shared>,
}

impl Workers {
    pub fn start<'scope>(
        threads: &'scope Scope<'scope, '_>,
        guard: &'scope Guard,
        backlog: Option<Backlog>,
        send: fn(Reply),
    ) -> Workers {
        let (jobs, job_queue) = mpsc::channel();
        let (surveys, survey_queue) = mpsc::channel();
        let shared = Arc::new(Shared { backlog, ..Shared::default() });
        let call_worker = CallWorker { guard, surveys, shared: shared.clone(), send };
        let survey_worker = SurveyWorker { guard, shared: shared.clone(), send };
        threads.spawn(move || call_worker.run(job_queue));
        threads.spawn(move || survey_worker.run(survey_queue));
        Workers { jobs, shared }
    }

    pub fn queue(&self, job: Job) {
        if let Some(backlog) = &self.shared.backlog {
            // If the ledger cannot be written, the job itself fails too, and reports that.
            backlog.join().ok();
        }
        if let Task::RecordStart(started) = &job.task {
            self.shared.snapshot_bytes.fetch_add(bytes_of(&started.snapshots), Ordering::Relaxed);
        }
        self.jobs.send(Queued::Work(job)).ok();
    }

    /// Returns when the work that was queued so far is done, or at `deadline`.
    pub fn wait_until_idle(&self, deadline: Instant) {
        let (marker, dropped) = mpsc::channel();
        self.jobs.send(Queued::Marker(marker)).ok();
        dropped.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    }

    /// The memory that snapshots in the queue take up.
    pub fn snapshot_bytes(&self) -> usize {
        self.shared.snapshot_bytes.load(Ordering::Relaxed)
    }

    pub fn take_failure(&self) -> Option<String> {
        self.shared.failure().take()
    }

    /// Lets the threads end. Once they have, the result gives a failure that no reply has taken.
    pub fn close(self) -> impl FnOnce() -> Option<String> {
        let Workers { shared, .. } = self;
        move || shared.failure().take()
    }
}

fn bytes_of(snapshots: &[Snapshot]) -> usize {
    snapshots.iter().flat_map(|snapshot| &snapshot.content).map(Vec::len).sum()
}

impl Shared {
    fn keep_failure(&self, result: Result<()>, request: &Request) {
        let mut messages = Messages::default();
        or_report(result, request, &mut messages);
        self.keep(messages);
    }

    /// Keeps the failure among `messages`, which nobody waits for.
    fn keep(&self, messages: Messages) {
        if messages.failure.is_some() {
            *self.failure() = messages.failure;
        }
    }

    fn failure(&self) -> MutexGuard<'_, Option<String>> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn in_background<'a>(guard: &'a Guard, chat: &'a ChatInfo) -> Request<'a> {
    Request::new(guard, chat, TIME_LIMIT, &|| ())
}

/// A test can hold the background work up, by locking the file that this variable names. That lets
/// it put this work before or after any step of another chat.
fn wait_at_test_gate() {
    static GATE: LazyLock<Option<OsString>> = LazyLock::new(|| env::var_os("COLLISION_GUARD_GATE"));
    if let Some(path) = &*GATE
        && let Ok(gate) = File::open(path)
    {
        gate.lock_shared().ok();
    }
}

struct CallWorker<'a> {
    guard: &'a Guard,
    surveys: Sender<Queued<Survey>>,
    shared: Arc<Shared>,
    send: fn(Reply),
}

impl CallWorker<'_> {
    fn run(&self, queue: Receiver<Queued<Job>>) {
        for queued in queue {
            wait_at_test_gate();
            if let Some(backlog) = &self.shared.backlog {
                backlog.wait_for_those_ahead(Instant::now() + TIME_LIMIT);
            }
            match queued {
                Queued::Work(job) => self.work_on(job),
                Queued::Marker(marker) => drop(self.surveys.send(Queued::Marker(marker))),
            }
        }
    }

    fn work_on(&self, mut job: Job) {
        // The turn may have ended while the job was waiting.
        job.chat.is_working = None;
        let request = in_background(self.guard, &job.chat);
        let result = match job.task {
            Task::RecordStart(started) => self.record_start(&request, *started),
            Task::RecordEnd { reply_id, result } => {
                let reply = PendingReply { id: Some(reply_id), messages: Messages::default() };
                self.record_reported_end(&request, &result, reply);
                request.ledger().tidy(request.now).map_err(Into::into)
            }
            Task::RecordEndQuietly(result) => {
                let reply = PendingReply { id: None, messages: Messages::default() };
                self.record_reported_end(&request, &result, reply);
                request.ledger().tidy(request.now).map_err(Into::into)
            }
            Task::CatchUp { open_calls, as_of, save_work_in } => {
                let mut closed = self.close_unreported_calls(&request, &open_calls, as_of);
                // Between turns the person may switch the branch, and needs no warning of that.
                if let Some(root) = &save_work_in {
                    closed =
                        closed.and(recorder::note_branch(&request.recorder(), &job.chat.id, root));
                }
                self.queue_survey(
                    &request,
                    save_work_in.into_iter().collect(),
                    SurveyCause::Prompt,
                );
                closed
            }
        };
        self.shared.keep_failure(result, &request);
    }

    fn record_start(&self, request: &Request, started: StartedCall) -> Result<()> {
        let StartedCall { call, snapshots, checkouts_to_survey } = started;
        let bytes = bytes_of(&snapshots);
        let recorded = recorder::record_start(&request.recorder(), &call, snapshots);
        self.shared.snapshot_bytes.fetch_sub(bytes, Ordering::Relaxed);
        self.queue_survey(
            request,
            checkouts_to_survey.into_iter().collect(),
            SurveyCause::CallStarted,
        );
        recorded
    }

    fn record_reported_end(&self, request: &Request, result: &CallResult, mut reply: PendingReply) {
        let call = request.ledger().read(|state| state.calls.get(&result.id).cloned());
        let Some(call) =
            or_report(call.map_err(Into::into), request, &mut reply.messages).flatten()
        else {
            if let Some(id) = reply.id {
                (self.send)(Reply { id, messages: reply.messages, ..Reply::default() });
            }
            return;
        };
        let recorder = request.recorder();
        let ended = match &result.ending {
            Ending::ChangedNothing => {
                Ended { checkouts_to_survey: BTreeSet::new(), result: Ok(()) }
            }
            Ending::Edited(statement) => {
                recorder::record_end(&recorder, &call, CallEnd::Edited(statement.as_ref()))
            }
            Ending::Patched(stated) => {
                let by_file = stated.iter().map(|(path, it)| (FileKey::of(path), it.clone()));
                recorder::record_end(&recorder, &call, CallEnd::Patched(&by_file.collect()))
            }
            Ending::Ran(output) => recorder::record_end(&recorder, &call, CallEnd::Ran(output)),
        };
        or_report(ended.result, request, &mut reply.messages);
        if ended.checkouts_to_survey.is_empty() {
            or_report(recorder::close_call(&recorder, &call), request, &mut reply.messages);
            reply.send(request, call.actor.agent.as_ref(), &self.shared, self.send);
        } else {
            let cause = SurveyCause::CallEnded(Box::new(call), Some(reply));
            self.queue_survey(request, ended.checkouts_to_survey, cause);
        }
    }

    fn close_unreported_calls(
        &self,
        request: &Request,
        open_calls: &[CallId],
        as_of: DiskTime,
    ) -> Result<()> {
        let unreported: Vec<Call> = request.ledger().read(|state| {
            let is_unreported = |call: &&Call| {
                state.is_same_chat(&call.actor.chat, &request.chat.id)
                    && call.started < as_of
                    && call.ended.is_none()
                    && !open_calls.contains(&call.id)
            };
            state.calls.values().filter(is_unreported).cloned().collect()
        })?;
        let recorder = request.recorder();
        for call in unreported {
            let ended = recorder::record_end(&recorder, &call, CallEnd::Unreported);
            if ended.checkouts_to_survey.is_empty() {
                recorder::close_call(&recorder, &call)?;
            } else {
                self.queue_survey(
                    request,
                    ended.checkouts_to_survey,
                    SurveyCause::CallEnded(Box::new(call), None),
                );
            }
            ended.result?;
        }
        Ok(())
    }

    fn queue_survey(&self, request: &Request, roots: BTreeSet<FileKey>, cause: SurveyCause) {
        if !roots.is_empty() {
            self.surveys
                .send(Queued::Work(Survey { chat: request.chat.clone(), roots, cause }))
                .ok();
        }
    }
}

struct SurveyWorker<'a> {
    guard: &'a Guard,
    shared: Arc<Shared>,
    send: fn(Reply),
}

impl SurveyWorker<'_> {
    /// Whatever queues up during one survey shares the next, so surveys never pile up.
    fn run(&self, queue: Receiver<Queued<Survey>>) {
        while let Ok(first) = queue.recv() {
            let mut surveys = Vec::new();
            let mut markers = Vec::new();
            for queued in [first].into_iter().chain(queue.try_iter()) {
                match queued {
                    Queued::Work(survey) => surveys.push(survey),
                    Queued::Marker(marker) => markers.push(marker),
                }
            }
            self.run_together(&surveys);
            for survey in surveys {
                self.wrap_up(survey);
            }
            drop(markers);
        }
    }

    fn run_together(&self, surveys: &[Survey]) {
        let Some(latest) = surveys.last() else { return };
        let mut causes_by_root: BTreeMap<&FileKey, Vec<&SurveyCause>> = BTreeMap::new();
        for survey in surveys {
            for root in &survey.roots {
                causes_by_root.entry(root).or_default().push(&survey.cause);
            }
        }
        for (root, causes) in causes_by_root {
            let request = in_background(self.guard, &latest.chat);
            let ended: Vec<Call> =
                causes.iter().filter_map(|cause| cause.ended_call()).cloned().collect();
            let recorder = request.recorder();
            let surveyed = if !ended.is_empty() {
                recorder::survey(&recorder, root, Occasion::CommandsEnded(&ended))
            } else if causes.iter().any(|cause| matches!(cause, SurveyCause::Prompt)) {
                recorder::survey(&recorder, root, Occasion::PersonIsBack)
            } else {
                recorder::survey_before_script(&recorder, root)
            };
            self.shared.keep_failure(surveyed, &request);
        }
    }

    fn wrap_up(&self, survey: Survey) {
        let request = in_background(self.guard, &survey.chat);
        if let SurveyCause::CallEnded(call, reply) = survey.cause {
            self.shared.keep_failure(recorder::close_call(&request.recorder(), &call), &request);
            if let Some(reply) = reply {
                reply.send(&request, call.actor.agent.as_ref(), &self.shared, self.send);
            }
        }
        // A survey at a prompt may be all that this chat ever writes.
        self.shared.keep_failure(request.ledger().tidy(request.now).map_err(Into::into), &request);
    }
}

impl SurveyCause {
    fn ended_call(&self) -> Option<&Call> {
        match self {
            SurveyCause::CallEnded(call, _) => Some(call),
            SurveyCause::Prompt | SurveyCause::CallStarted => None,
        }
    }
}
