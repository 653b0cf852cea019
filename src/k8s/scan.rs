//! Decides which documents must be parsed at once. Most cannot concern etcd, and can wait until
//! something refers to them.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;

use super::{Object, Source};
use crate::value::FileId;
use crate::yaml::{self, Header, ParseError};

/// Why a document gave no objects.
#[derive(Clone, Debug)]
pub(crate) enum Problem {
    Malformed(ParseError),
    /// A template that has not been rendered.
    Template,
}

#[derive(Debug)]
pub(super) struct Document<'a> {
    pub(super) file: FileId,
    pub(super) range: Range<usize>,
    source: &'a Source,
    template: Option<Range<usize>>,
    pub(super) header: Option<Header<'a>>,
    pub(super) mentions_etcd: bool,
    parsed: OnceLock<Result<Box<[Object]>, Box<Problem>>>,
}

impl<'a> Document<'a> {
    /// With `eager`, the document is parsed whatever it holds.
    pub(super) fn new(
        source: &'a Source,
        file: FileId,
        document: yaml::Document,
        eager: bool,
    ) -> Self {
        let text = &source.text[document.range.clone()];
        let header = yaml::header(text).filter(|header| !eager && !header.kind.ends_with("List"));
        let mut document = Self {
            file,
            source,
            range: document.range,
            template: document.template,
            header,
            mentions_etcd: mentions_etcd(text),
            parsed: OnceLock::new(),
        };
        if document.mentions_etcd || header.is_none() {
            let is_misread = |header: Header| match document.objects() {
                [object] => (object.kind(), object.name()) != (header.kind, header.name),
                objects => !objects.is_empty(),
            };
            document.objects();
            document.header = header.filter(|header| !is_misread(*header));
        }
        document
    }

    pub(super) fn text(&self) -> &'a str {
        &self.source.text[self.range.clone()]
    }

    pub(super) fn template(&self) -> Option<&'a str> {
        self.template.clone().map(|range| &self.source.text[range])
    }

    pub(super) fn objects(&self) -> &[Object] {
        self.parsed
            .get_or_init(|| self.parse().map_err(Box::new))
            .as_deref()
            .unwrap_or_default()
    }

    /// Whether it is a Kubernetes object or list, even an empty one.
    pub(super) fn is_kubernetes(&self) -> bool {
        self.header.is_some() || !self.objects().is_empty()
    }

    /// What went wrong, if the document may hold etcd or passed a limit.
    pub(super) fn problem(&self) -> Option<&Problem> {
        let problem = self.parsed.get()?.as_ref().err()?;
        let text = self.text();
        let may_hold_etcd = self.mentions_etcd
            && ["kind", "apiVersion", "containers"]
                .iter()
                .any(|word| text.contains(word));
        let over_limit = matches!(
            **problem,
            Problem::Malformed(ParseError { limit: true, .. })
        ) && yaml::header(text).is_none();
        (may_hold_etcd || over_limit).then_some(problem)
    }

    fn parse(&self) -> Result<Box<[Object]>, Problem> {
        let text = self.text();
        let rendered = self.template.is_some();
        let root =
            yaml::parse(&self.source.text, self.range.clone(), self.file).map_err(|error| {
                if !rendered && !error.limit && has_action(text, |_| true) {
                    Problem::Template
                } else {
                    Problem::Malformed(error)
                }
            })?;
        // Prose, or a no-break space after the first key, runs on into the keys that follow.
        if root.as_str().is_some() && text.contains("\nkind: ") {
            return Err(Problem::Malformed(ParseError {
                at: root
                    .span()
                    .map_or(self.range.start, |span| span.range().start),
                message: "expected `key: value` or `---`".to_owned(),
                limit: false,
            }));
        }
        let helm = |action: &str| {
            [
                ".Values.",
                ".Release.",
                ".Chart.",
                "include \"",
                "template \"",
            ]
            .iter()
            .any(|word| action.contains(word))
        };
        let like = Object::blank(self.file, self.source.namespace.as_deref(), self.template());
        let mut objects = Vec::new();
        Object::collect(&root, &like, &mut objects);
        // Other objects, and those of a live cluster, may well quote a template.
        let makes_pods = root
            .at("spec.template")
            .or(root.at("spec.containers"))
            .is_set();
        if !rendered && makes_pods && !root.at("metadata.uid").is_set() && has_action(text, helm) {
            return Err(Problem::Template);
        }
        Ok(objects.into())
    }
}

/// Whether a line that is no comment has a `{{ action }}` or `{% action %}` that `accept` takes.
fn has_action(text: &str, accept: impl Fn(&str) -> bool) -> bool {
    let mut lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    (text.contains("{{") || text.contains("{%"))
        && lines.any(|line| {
            line.split_once("{{")
                .or(line.split_once("{%"))
                .is_some_and(|(_, action)| accept(action))
        })
}

/// Errs towards yes: an escape may spell the word too.
fn mentions_etcd(text: &str) -> bool {
    // One search finds both `etcd` and `EtcdCluster`.
    static WORDS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["tcd", "ETCD", "-peer-urls"].map(Finder::new));
    let ([ending, others @ ..], bytes) = (&*WORDS, text.as_bytes());
    let completes = |at: usize| {
        bytes[..at].ends_with(b"e") || bytes[at.saturating_sub(1)..].starts_with(b"EtcdCluster")
    };
    let spelled = |at: usize| match bytes[at] {
        b'\\' => matches!(bytes.get(at + 1), Some(b'x' | b'u' | b'U' | b'\n' | b'\r')),
        _ => bytes[at..].starts_with(b"!!binary"),
    };
    ending.find_iter(bytes).any(completes)
        || others.iter().any(|word| word.find(bytes).is_some())
        || memchr::memchr2_iter(b'\\', b'!', bytes).any(spelled)
}
