//! A rule's diagnostic to a finding that stands on its own.

use super::locate::Locator;
use super::policy::ANNOTATION;
use super::{Edit, Finding, Fix, Location, ObjectId};
use crate::k8s::{Object, Purpose, Store};
use crate::rules::{Change, Diagnostic, Repair};
use crate::value::{Span, Text, url_credentials};
use crate::yaml::Node;

pub(super) fn object_id(object: &Object) -> ObjectId {
    ObjectId {
        kind: object.kind().to_owned(),
        namespace: object.namespace.as_deref().map(str::to_owned),
        name: object.name().to_owned(),
    }
}

/// The rule ids in the ignore annotation of an object and of its pod template.
pub(super) fn annotated_ignores(object: &Object, locator: &Locator) -> Vec<(String, Location)> {
    let template = object
        .spec()
        .at("jobTemplate.spec")
        .or(object.spec())
        .at("template.metadata.annotations")
        .get(ANNOTATION);
    let values = [object.annotation(ANNOTATION).text(), template.text()];
    // Far more than there are rules.
    const MAX_IDS: usize = 256;
    let ids = values
        .iter()
        .flat_map(|value| value.split(','))
        .map(|id| id.trim())
        .filter(|id| !id.is_empty())
        .take(MAX_IDS);
    ids.filter_map(|id| Some((id.to_string(), locator.location(id.span()?))))
        .collect()
}

/// One line, with no password that a URL carries.
pub(super) fn sentence(mut text: String) -> String {
    for secret in url_credentials(&text).collect::<Vec<_>>().into_iter().rev() {
        text.replace_range(secret, "<secret>");
    }
    if text.contains(['\n', '\r']) {
        text.replace('\n', "\\n").replace('\r', "\\r")
    } else {
        text
    }
}

/// `secrets` are places that no excerpt may show.
pub(super) fn finding(
    diagnostic: Diagnostic,
    secrets: &[Span],
    store: &Store,
    locator: &Locator,
) -> Finding {
    let Diagnostic {
        object, mut labels, ..
    } = diagnostic;
    // The primary place is one that the user is changing, not the cluster's context or the past.
    let is_current = |span: &Span| store.source(span.file).purpose == Purpose::Current;
    match labels.iter().position(|(span, _)| is_current(span)) {
        Some(primary) => labels[..=primary].rotate_right(1),
        None => labels.insert(0, (object.span(), "this etcd".to_owned())),
    }
    let primary = labels[0].0;
    let labels: Vec<_> = labels
        .into_iter()
        .map(|(span, text)| locator.label(span, sentence(text), secrets))
        .collect();
    Finding {
        rule: diagnostic.rule,
        severity: diagnostic.severity,
        message: sentence(diagnostic.message),
        help: sentence(diagnostic.help),
        location: labels[0].location.clone(),
        template: labels[0].template.clone(),
        object: object_id(&object),
        members: diagnostic
            .members
            .into_iter()
            .filter(|member| !member.is_empty())
            .collect(),
        field: store
            .object_at(primary)
            .map(|holder| holder.node.path_to(primary))
            .filter(|path| !path.is_empty()),
        labels,
        fix: diagnostic.repair.and_then(|repair| fix(repair, store)),
        annotated: annotated_ignores(&object, locator)
            .iter()
            .any(|(id, _)| id == diagnostic.rule),
        workload: None,
    }
}

/// All of a repair's edits, or none: each must land in a plain manifest of the user's.
fn fix(repair: Repair, store: &Store) -> Option<Fix> {
    let mut edits = Vec::new();
    for change in &repair.changes {
        let (span, replacement) = match change {
            Change::Replace(text, instead) => replace(text, instead, store)?,
            Change::Set {
                mapping,
                key,
                value,
            } => set(mapping, key, value, store)?,
        };
        let source = store.source(span.file);
        if source.purpose != Purpose::Current || store.object_at(span)?.template.is_some() {
            return None;
        }
        edits.push(Edit {
            file: source.name.clone(),
            bytes: span.range(),
            replacement,
        });
    }
    edits.sort_by(|a, b| (&a.file, a.bytes.start).cmp(&(&b.file, b.bytes.start)));
    edits.dedup();
    Some(Fix {
        title: repair.title,
        safe: repair.safe,
        edits,
    })
}

fn replace(text: &Text, instead: &str, store: &Store) -> Option<(Span, String)> {
    let span = text
        .exact_span()
        .filter(|span| store.source(span.file).text.get(span.range()) == Some(text.raw()))?;
    // An unquoted `8Gi` is a string, and as a variable's value the number must stay one.
    let source = &store.source(span.file).text;
    let path = store.object_at(span)?.node.path_to(span);
    let is_whole_string = source[..span.start as usize]
        .trim_end_matches(' ')
        .ends_with([':', '-'])
        && !source[..span.start as usize].ends_with('-');
    let in_embedded_file = path.starts_with("data.") && !path.starts_with("data.ETCD_");
    let quote =
        if is_whole_string && !in_embedded_file && instead.bytes().all(|b| b.is_ascii_digit()) {
            "\""
        } else {
            ""
        };
    Some((span, format!("{quote}{instead}{quote}")))
}

fn set(mapping: &Node, key: &str, value: &str, store: &Store) -> Option<(Span, String)> {
    let first = mapping.pairs().first()?.0.span()?;
    let source = &store.source(first.file).text;
    let is_json = source[first.range()].starts_with('"');
    let quote = |text: &str| {
        if is_json && text != "true" {
            format!("\"{text}\"")
        } else {
            text.to_owned()
        }
    };
    if mapping.place(key).is_some() {
        return Some((
            mapping.get(key).span().filter(|span| span.len() > 0)?,
            quote(value),
        ));
    }
    let before = &source[..first.start as usize];
    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
    let line_end = ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|end| before[..before.len() - indent.len()].ends_with(end));
    let comma = if source[mapping.span()?.range()].starts_with('{') {
        ","
    } else {
        ""
    };
    let separator = line_end
        .map(|end| format!("{end}{indent}"))
        .or((comma == ",").then(|| " ".to_owned()))?;
    mapping.span()?.contains(first).then(|| {
        (
            Span {
                end: first.start,
                ..first
            },
            format!("{}: {}{comma}{separator}", quote(key), quote(value)),
        )
    })
}
