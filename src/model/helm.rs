//! What the rest of a Helm release says, and how to change a chart's values.

use std::collections::HashMap;
use std::sync::OnceLock;

use memchr::memmem::Finder;

use super::Member;
use crate::k8s::{ClusterName, Store};
use crate::launch::Family;
use crate::value::{FileId, Span, Text};

impl Member {
    /// `--set` for a value of Bitnami's chart, if that chart rendered this member.
    /// `app/charts/store/charts/etcd/templates/x.yaml` puts its values under `store.etcd`.
    pub(crate) fn set_hint(&self, value: &str, to: &str) -> Option<String> {
        (self.launch.bitnami().is_some() || self.image.family == Some(Family::Bitnami))
            .then_some(())?;
        let (charts, _) = self
            .object()
            .template
            .as_deref()?
            .split_once("/templates/")?;
        let prefix: String = charts
            .split("/charts/")
            .skip(1)
            .map(|chart| format!("{chart}."))
            .collect();
        let assignment = format!("{prefix}{value}={to}");
        let plain = assignment
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.=/%".contains(c));
        Some(if plain {
            format!("--set {assignment}")
        } else {
            format!("--set '{}'", assignment.replace('\'', "'\\''"))
        })
    }

    /// Advice that names the chart's value where there is one, and says `otherwise` where not.
    pub(crate) fn advice(&self, value: &str, to: &str, otherwise: impl Into<String>) -> String {
        self.set_hint(value, to).map_or_else(
            || otherwise.into(),
            |hint| format!("render the chart with `{hint}`"),
        )
    }
}

/// By release, the DNS suffixes that it uses, and one place for each.
type Suffixes = HashMap<String, Vec<(String, Span)>>;

/// The suffixes of each input, read when first asked for.
pub(crate) struct ReleaseDomains(Vec<OnceLock<Suffixes>>);

/// More suffixes than this in one release tell nothing more.
const MAX_SUFFIXES: usize = 8;

impl ReleaseDomains {
    pub(crate) fn new(store: &Store) -> Self {
        Self(store.sources.iter().map(|_| OnceLock::new()).collect())
    }

    /// The suffixes after `.svc.` anywhere in the member's release.
    pub(crate) fn of(&self, member: &Member, store: &Store) -> &[(String, Span)] {
        let object = member.object();
        let root = object
            .template
            .as_deref()
            .and_then(|template| template.split('/').next());
        let instance = object.label("app.kubernetes.io/instance");
        let releases = || self.0[object.file.0 as usize].get_or_init(|| scan(object.file, store));
        instance
            .or(root)
            .and_then(|release| releases().get(release))
            .map_or(&[], Vec::as_slice)
    }
}

/// Reads the text rather than the trees, so that documents without etcd stay unparsed.
fn scan(file: FileId, store: &Store) -> Suffixes {
    let in_host = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
    let mut releases: Suffixes = HashMap::new();
    let [label, svc] = ["app.kubernetes.io/instance", ".svc."].map(Finder::new);
    let mut instance_of_chart = HashMap::new();
    let texts: Vec<_> = store
        .texts(file)
        .map(|(text, start, template, kind)| {
            let chart = template.and_then(|template| template.split('/').next());
            let instance = label.find(text.as_bytes()).and_then(|at| {
                text[at + label.needle().len()..]
                    .trim_start_matches([':', ' ', '"', '\''])
                    .split(|c| !in_host(c))
                    .next()
            });
            if let Some((chart, instance)) = chart.zip(instance) {
                // One chart rendered as two releases leaves its unlabelled documents with neither.
                instance_of_chart
                    .entry(chart)
                    .and_modify(|known: &mut Option<&str>| {
                        *known = known.filter(|known| *known == instance)
                    })
                    .or_insert(Some(instance));
            }
            (text, start, kind, chart, instance)
        })
        .collect();
    for (text, start, kind, chart, instance) in texts {
        // A certificate lists every name that may ever be used.
        if matches!(kind, "Certificate" | "Secret" | "CustomResourceDefinition")
            || kind.ends_with("List")
        {
            continue;
        }
        let instance = instance.or_else(|| *instance_of_chart.get(chart?)?);
        for at in svc.find_iter(text.as_bytes()).take(1000) {
            let (before, after) = (
                &text[text.floor_char_boundary(at.saturating_sub(300))..at],
                &text[at..text.floor_char_boundary(at + 300)],
            );
            let from = at - (before.len() - before.trim_end_matches(in_host).len());
            let to = at + after.len() - after.trim_start_matches(in_host).len();
            let commented = before
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.trim_start().starts_with('#'));
            let name = ClusterName::parse(&Text::new(
                &text[from..to],
                Some(Span::new(file, start + from..start + to)),
            ));
            let Some((domain, span)) = name
                .domain
                .and_then(|domain| Some((domain.raw().to_ascii_lowercase(), domain.span()?)))
            else {
                continue;
            };
            if commented || !domain.contains('.') || domain == "clusterset.local" {
                continue;
            }
            for release in instance.into_iter().chain(chart) {
                let suffixes = releases.entry(release.to_owned()).or_default();
                if suffixes.len() < MAX_SUFFIXES
                    && suffixes.iter().all(|(known, _)| *known != domain)
                {
                    suffixes.push((domain.clone(), span));
                }
            }
        }
    }
    releases
}
