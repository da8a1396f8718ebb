//! The bookkeeping that a call does not wait for, on two threads: one for the files that calls
//! name, and one for surveys, which may take as long as a `git status`.

mod finish;
mod rename;
mod survey;
pub mod track;
mod update;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::Scope;
use std::time::{Duration, Instant};

use hook_io::{Done, Reply};
use ledger::Call;

use crate::before::Started;
use crate::caller::Caller;
use crate::guard::{Guard, Result};
use crate::serve;

/// Nobody waits, but a git that hangs must not hold up the work behind it for ever.
const PATIENCE: Duration = Duration::from_secs(30);

enum Job {
    Begin(hook_io::Sender, Started),
    Finish(u64, hook_io::Sender, Done),
    /// Dropped when all before it is done.
    Marker(Sender<()>),
}

enum SurveyJob {
    Survey(hook_io::Sender, Box<Call>, survey::Moment),
    Marker(#[expect(dead_code, reason = "dropping it is the signal")] Sender<()>),
}

pub struct Workers {
    calls: Sender<Job>,
    surveys: Sender<SurveyJob>,
    failure: Failure,
}

/// A failure in the background, until a reply takes it to the person.
type Failure = Arc<Mutex<Option<String>>>;

impl Workers {
    pub fn start<'scope>(scope: &'scope Scope<'scope, '_>, guard: &'scope Guard) -> Workers {
        let ((calls, jobs), (surveys, survey_jobs)) = (mpsc::channel(), mpsc::channel());
        let workers = Workers { calls, surveys: surveys.clone(), failure: Failure::default() };
        let [first, second] = [workers.failure.clone(), workers.failure.clone()];
        scope.spawn(move || work_on_calls(guard, jobs, &surveys, &first));
        scope.spawn(move || work_on_surveys(guard, &survey_jobs, &second));
        workers
    }

    pub fn begin(&self, chat: hook_io::Sender, started: Started) {
        if started.call.scopes.iter().any(|scope| scope.files) {
            self.surveys
                .send(SurveyJob::Survey(
                    chat.clone(),
                    started.call.clone().into(),
                    survey::Moment::Start,
                ))
                .ok();
        }
        if !started.before.is_empty() {
            self.calls.send(Job::Begin(chat, started)).ok();
        }
    }

    /// The worker replies to request `id`.
    pub fn finish(&self, id: u64, chat: hook_io::Sender, done: Done) {
        self.calls.send(Job::Finish(id, chat, done)).ok();
    }

    /// Returns when the work queued so far is done, or the caller's time is up.
    pub fn wait(&self, caller: &Caller) {
        let (marker, dropped) = mpsc::channel();
        self.calls.send(Job::Marker(marker)).ok();
        dropped.recv_timeout(caller.slow().saturating_duration_since(Instant::now())).ok();
    }

    pub fn take_failure(&self) -> Option<String> {
        self.failure.lock().ok()?.take()
    }
}

fn in_background(
    guard: &Guard,
    chat: hook_io::Sender,
    work: impl FnOnce(&Caller) -> Result<()>,
) -> Reply {
    let caller = Caller::new(guard, chat, PATIENCE, &|| ());
    caller.survive(work(&caller));
    caller.reply.take()
}

fn keep(failure: &Failure, reply: Reply) {
    if let (Ok(mut failure), Some(cause)) = (failure.lock(), reply.failure) {
        *failure = Some(cause);
    }
}

fn work_on_calls(
    guard: &Guard,
    jobs: Receiver<Job>,
    surveys: &Sender<SurveyJob>,
    failure: &Failure,
) {
    for job in jobs {
        match job {
            Job::Marker(marker) => drop(surveys.send(SurveyJob::Marker(marker))),
            Job::Begin(chat, started) => keep(
                failure,
                in_background(guard, chat, |caller| finish::save_before(caller, started)),
            ),
            Job::Finish(id, chat, done) => {
                let reply = in_background(guard, chat.clone(), |caller| {
                    if let Some((call, end)) = finish::finish(caller, &done)? {
                        surveys
                            .send(SurveyJob::Survey(
                                caller.chat.clone(),
                                call.into(),
                                survey::Moment::End(end),
                            ))
                            .ok();
                    }
                    Ok(())
                });
                serve::send(&Reply { id, ..reply });
                keep(
                    failure,
                    in_background(guard, chat, |caller| Ok(guard.ledger.tidy(caller.now)?)),
                );
            }
        }
    }
}

/// Whatever queued up during one survey shares the next, so surveys never pile up.
fn work_on_surveys(guard: &Guard, jobs: &Receiver<SurveyJob>, failure: &Failure) {
    while let Ok(first) = jobs.recv() {
        let batch: Vec<SurveyJob> = [first].into_iter().chain(jobs.try_iter()).collect();
        let mut surveys = survey::Surveys::default();
        let is_over = |id: &str| {
            batch.iter().any(|job| matches!(job, SurveyJob::Survey(_, call, survey::Moment::End(_)) if call.id == id))
        };
        for job in &batch {
            if let SurveyJob::Survey(chat, call, moment) = job {
                keep(
                    failure,
                    in_background(guard, chat.clone(), |caller| match moment {
                        survey::Moment::Start if is_over(&call.id) => Ok(()),
                        survey::Moment::Start => surveys.at_start(caller, call),
                        survey::Moment::End(end) => {
                            caller.survive(surveys.at_end(caller, call, *end));
                            finish::close(caller, call, Some(*end))
                        }
                    }),
                );
            }
        }
    }
}
