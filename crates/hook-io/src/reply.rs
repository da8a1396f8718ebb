//! What the guard answers to an event, in terms that fit any host.

/// The answer to one event.
#[derive(Debug, Default)]
pub struct Reply {
    /// The event's number.
    pub id: u64,
    /// What the host is to do.
    pub directive: Directive,
    /// What it is to pass on.
    pub messages: Messages,
}

/// What the host is to do.
#[derive(Debug, Default)]
pub enum Directive {
    /// Go on. If the event was about a call, run it, and say no more about it.
    #[default]
    GoOn,
    /// Run the call, and report its end.
    RunAndReport {
        /// Hold the call's result back until that report is answered, because a peer's file is
        /// involved and the answer may have news for the model.
        wait_for_reply: bool,
        /// The person lifted its refusal. That is good for one check, so the host must not send
        /// the call again, even if a hook rewrites it.
        was_allowed: bool,
    },
    /// Send the call again, with its text and the chat's exact folder.
    SendText,
    /// Open this dialog, and send the call again with the answer.
    Ask(Box<Dialog>),
    /// Do not run the call, and tell the model this.
    Refuse(String),
    /// Do not run the call, and send [`MoveToWorktree`](crate::EventKind::MoveToWorktree). Tell
    /// the model what the reply to that says, or else this.
    RefuseAndMove(String),
    /// Show the person the output of `/guard`.
    Show {
        /// As plain text.
        plain: String,
        /// As Markdown.
        markdown: String,
    },
    /// Call the chat by this name from now on.
    UseName(String),
}

/// Texts for the model and the person.
#[derive(Debug, Default)]
pub struct Messages {
    /// For the model.
    pub for_model: Vec<String>,
    /// For the person.
    pub for_person: Vec<String>,
    /// For the person, unless they were told the same lately.
    pub failure: Option<String>,
}

impl Messages {
    /// Adds `more` after these. Of two failures the first stays.
    pub fn add(&mut self, more: Messages) {
        self.for_model.extend(more.for_model);
        self.for_person.extend(more.for_person);
        self.failure = self.failure.take().or(more.failure);
    }
}

/// A question for the person.
#[derive(Debug)]
pub struct Dialog {
    /// Its header.
    pub header: &'static str,
    /// Its text.
    pub text: String,
    /// Its options.
    pub options: Vec<&'static str>,
    /// A line on each option, in the same order.
    pub descriptions: Vec<&'static str>,
    /// What is shown above it.
    pub diff: Option<Diff>,
    /// The options that let the call run.
    pub options_that_run: Vec<&'static str>,
    /// How to refuse the call after any other answer, should the binary be out of reach by then.
    pub refusal: String,
    /// Calls of one reply whose dialogs have the same topic share one.
    pub topic: String,
    /// What was asked. It comes back with the answer, so that any process can act on that.
    pub ticket: String,
}

/// A few changed lines.
#[derive(Debug, serde::Serialize)]
pub struct Diff {
    /// What they are.
    pub caption: String,
    /// The lines, as hunks in unified form.
    pub hunks: String,
}
