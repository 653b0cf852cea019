//! What `/metrics` reports. No label takes its value from a request, so the series are bounded.

use std::fmt;
use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use super::admission::{Decision, Reason};
use crate::rules::Severity;

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

pub(super) struct Metrics {
    registry: Registry,
    decisions: Counters<2>,
    findings: Counters<2>,
    failed_reads: Counters<1>,
    refusals: Family<[(&'static str, u16); 1], Counter>,
    duration: Histogram,
    panics: Counter,
    pub(super) certificate_expiry: Gauge,
    pub(super) failed_reloads: Counter,
    pub(super) dropped_log_lines: Counter,
}

impl Metrics {
    pub(super) fn new() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("etcdlint");
        let duration = Histogram::new(exponential_buckets(0.000_25, 2.0, 15));
        registry.register(
            "review_duration_seconds",
            "Time from a review's headers to its answer",
            duration.clone(),
        );
        let r = &mut registry;
        Self {
            decisions: add(r, "decisions", "Reviews answered"),
            findings: add(r, "findings", "Findings reported"),
            failed_reads: add(r, "cluster_read_failures", "Failed or late cluster reads"),
            refusals: add(r, "refused_requests", "Requests given an HTTP error"),
            panics: add(r, "panics", "Reviews allowed because linting panicked"),
            certificate_expiry: add(
                r,
                "certificate_expiry_timestamp_seconds",
                "When the serving certificate expires",
            ),
            failed_reloads: add(r, "certificate_reload_failures", "Unusable key pairs seen"),
            dropped_log_lines: add(r, "dropped_log_lines", "Lines lost to a stalled log reader"),
            duration,
            registry,
        }
    }

    pub(super) fn count_decision(&self, decision: &Decision, took: Duration) {
        self.duration.observe(took.as_secs_f64());
        let labels = [
            ("decision", decision.outcome()),
            ("reason", decision.reason.name()),
        ];
        self.decisions.get_or_create(&labels).inc();
        if decision.reason == Reason::Panicked {
            self.panics.inc();
        }
        for judged in &decision.findings {
            let severity = match judged.finding.severity {
                Severity::Warning => "warning",
                Severity::Error => "error",
            };
            let labels = [("rule", judged.finding.rule), ("severity", severity)];
            self.findings.get_or_create(&labels).inc();
        }
        for failure in &decision.failed_reads {
            let labels = [("kind", failure.kind)];
            self.failed_reads.get_or_create(&labels).inc();
        }
    }

    pub(super) fn count_refusal(&self, status: u16) {
        self.refusals.get_or_create(&[("status", status)]).inc();
    }

    pub(super) fn encode(&self) -> Result<String, fmt::Error> {
        let mut page = String::new();
        text::encode(&mut page, &self.registry)?;
        Ok(page)
    }
}
