//! Takes a review through its steps: parsing and linting on worker threads, reads in between.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::time::Instant;

use super::change::{Change, Scale, Subject, Triage};
use super::context::Context;
use super::review::{self, Request};
use super::workers::Workers;
use super::{Decision, Judge, Mode, Reason};
use crate::webhook::cluster::{Cluster, FailedRead, READ_TIME, Read, Reply};

/// Large reviews take turns among themselves, so they hold up no ordinary one.
#[derive(Clone, Copy)]
pub(in crate::webhook) enum Lane {
    Ordinary,
    Large,
}

pub(in crate::webhook) struct Reviewer {
    judge: Arc<Judge>,
    cluster: Option<Cluster>,
    ordinary: Workers,
    large: Workers,
}

enum Step {
    Decided(Box<Decision>),
    Read(Vec<Read>, Subject),
}

/// The steps of one review that take CPU time.
#[derive(Clone)]
struct Case {
    judge: Arc<Judge>,
    request: Arc<Request>,
    mode: Mode,
    can_read: bool,
}

impl Reviewer {
    /// `threads` is how many ordinary reviews are linted at once.
    pub(in crate::webhook) fn new(
        judge: Judge,
        cluster: Option<Cluster>,
        threads: usize,
    ) -> io::Result<Self> {
        Ok(Self {
            judge: Arc::new(judge),
            cluster,
            ordinary: Workers::start(threads)?,
            large: Workers::start(1)?,
        })
    }

    /// The error says why `body` is no review.
    pub(in crate::webhook) async fn review(
        &self,
        body: Vec<u8>,
        mode: Mode,
        lane: Lane,
    ) -> Result<(Arc<Request>, Decision), String> {
        let workers = match lane {
            Lane::Ordinary => &self.ordinary,
            Lane::Large => &self.large,
        };
        let (judge, can_read) = (Arc::clone(&self.judge), self.cluster.is_some());
        let begin = move || {
            let (request, objects) = review::parse(&body)?;
            let case = Case {
                judge,
                request: Arc::new(request),
                mode,
                can_read,
            };
            let subject = Subject::of(&case.request, objects);
            drop(body);
            let step = contained(|| case.begin(subject?));
            Ok::<_, String>((case, step))
        };
        let begun = workers.run(begin).await;
        let (case, mut step) = begun.ok_or("the body could not be read")??;

        let deadline = Instant::now() + READ_TIME;
        loop {
            let (reads, subject) = match step {
                Step::Decided(decision) => return Ok((case.request, *decision)),
                Step::Read(reads, subject) => (reads, subject),
            };
            let replies = match &self.cluster {
                Some(cluster) => cluster.read(&case.request.namespace, reads, deadline).await,
                None => Vec::new(),
            };
            let case = case.clone();
            let resume = move || contained(|| case.resume(subject, replies));
            let resumed = workers.run(resume).await;
            step = resumed.unwrap_or_else(panicked);
        }
    }
}

impl Case {
    fn begin(&self, subject: Subject) -> Triage<Step> {
        let reads = match (&subject, self.can_read) {
            (Subject::Change(change), true) => self.judge.reads_for(change)?,
            (Subject::Change(change), false) => return Ok(self.decide(change, Vec::new())),
            (Subject::Scale(scale), true) => vec![scale.workload.clone()],
            (Subject::Scale(scale), false) => {
                let why = "judging a scale needs --in-cluster or --kubeconfig";
                return Err(scale.unchecked(why).into());
            }
        };
        Ok(Step::Read(reads, subject))
    }

    fn resume(&self, subject: Subject, mut replies: Vec<Reply>) -> Triage<Step> {
        match subject {
            Subject::Change(change) => Ok(self.decide(&change, replies)),
            Subject::Scale(scale) => {
                self.begin(Subject::Change(self.scaled(&scale, replies.pop())?))
            }
        }
    }

    fn scaled(&self, scale: &Scale, reply: Option<Reply>) -> Triage<Box<Change>> {
        let mut unread = scale.unchecked("the workload being scaled could not be read");
        match reply.map(|reply| (reply.kind, reply.body)) {
            Some((_, Ok(Some(stored)))) => return scale.applied_to(&stored, &self.request),
            Some((kind, Err(cause))) => unread.failed_reads.push(FailedRead { kind, cause }),
            _ => {}
        }
        Err(unread.into())
    }

    fn decide(&self, change: &Change, replies: Vec<Reply>) -> Step {
        let context = Context::new(replies);
        let decision = self.judge.decide(&self.request, change, context, self.mode);
        Step::Decided(decision.into())
    }
}

fn contained(step: impl FnOnce() -> Triage<Step>) -> Step {
    catch_unwind(AssertUnwindSafe(step))
        .map_or_else(|_| panicked(), |step| step.unwrap_or_else(Step::Decided))
}

fn panicked() -> Step {
    let why = "it hit a bug in etcdlint, and the webhook's log says where";
    Step::Decided(Decision::unchecked(Reason::Panicked, why).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Settings;
    use crate::webhook::metrics::Metrics;

    #[tokio::test]
    async fn a_panic_is_allowed_counted_and_frees_its_thread() {
        let reviewer = Reviewer::new(Judge::new(Settings::default()), None, 1).unwrap();
        let metrics = Metrics::new();
        for _ in 0..2 {
            let lint = || contained(|| panic!("password=hunter2"));
            let step = reviewer.ordinary.run(lint).await;
            let Some(Step::Decided(decision)) = step else {
                panic!("no decision");
            };
            assert_eq!(decision.outcome(), "warned");
            assert!(!decision.warnings[0].contains("hunter2"));
            metrics.count_decision(&decision, READ_TIME);
        }
        let page = metrics.encode().unwrap();
        assert!(page.contains("etcdlint_panics_total 2\n"), "{page}");
    }
}
