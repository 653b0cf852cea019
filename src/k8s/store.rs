//! Every document of a run.

use std::collections::{HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};
use rayon::prelude::*;

use super::lookup::Key;
use super::scan::Document;
use super::{Kind, Object, Problem, Purpose, Source};
use crate::value::{FileId, Span};
use crate::yaml;

/// Below this many bytes, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 256 << 10;

/// The API server takes no longer name.
const MAX_NAME: usize = 253;

pub(crate) struct Store<'a> {
    pub(crate) sources: &'a [Source],
    /// Names of `${NAME}` placeholders that are filled in later.
    pub(crate) placeholders: &'a [String],
    pub(super) parallel: bool,
    pub(super) directories: Vec<u32>,
    pub(super) documents: Vec<Document<'a>>,
    /// Sorted, so that each tier of a lookup is a range.
    pub(super) index: Vec<Key>,
    has_live_claims: std::sync::OnceLock<bool>,
}

impl<'a> Store<'a> {
    /// With `eager`, every document is parsed and judged, which must find nothing more.
    pub(crate) fn new(sources: &'a [Source], placeholders: &'a [String], eager: bool) -> Self {
        let parallel = sources
            .iter()
            .map(|source| source.text.len())
            .sum::<usize>()
            > PARALLEL_FROM;
        let split = |(file, source): (usize, &'a Source)| {
            yaml::split(&source.text)
                .into_iter()
                .map(move |document| (source, FileId(file as u32), document))
        };
        let scan = |(source, file, document)| {
            let mut document = Document::new(source, file, document, eager);
            document.mentions_etcd |= eager && !document.objects().is_empty();
            document
        };
        let mut ids = HashMap::new();
        let directories = sources
            .iter()
            .enumerate()
            .map(|(file, source)| *ids.entry(source.directory()).or_insert(file as u32))
            .collect();
        let mut store = Self {
            sources,
            placeholders,
            parallel,
            directories,
            documents: Vec::new(),
            index: Vec::new(),
            has_live_claims: Default::default(),
        };
        let pieces = sources.iter().enumerate().flat_map(split).collect();
        store.documents = store.map(pieces, scan);
        store.index = store.keys();
        store
    }

    /// Works on all threads if the inputs are large, and keeps the order.
    pub(crate) fn map<I: Send, O: Send>(
        &self,
        items: Vec<I>,
        each: impl Fn(I) -> O + Sync + Send,
    ) -> Vec<O> {
        match self.parallel {
            true => items.into_par_iter().map(each).collect(),
            false => items.into_iter().map(each).collect(),
        }
    }

    pub(crate) fn source(&self, file: FileId) -> &'a Source {
        &self.sources[file.0 as usize]
    }

    fn documents_of(&self, file: FileId) -> &[Document<'a>] {
        let documents = &self.documents;
        &documents[documents.partition_point(|document| document.file < file)
            ..documents.partition_point(|document| document.file <= file)]
    }

    pub(crate) fn has_objects(&self, file: FileId) -> bool {
        self.documents_of(file).iter().any(Document::is_kubernetes)
    }

    pub(crate) fn problems(&self, file: FileId) -> impl Iterator<Item = &Problem> {
        self.documents_of(file).iter().filter_map(Document::problem)
    }

    /// The text, start, Helm template and kind of each document of an input.
    pub(crate) fn texts(
        &self,
        file: FileId,
    ) -> impl Iterator<Item = (&'a str, usize, Option<&'a str>, &str)> {
        self.documents_of(file).iter().map(|document| {
            let kind = document.header.map_or_else(
                || document.objects().first().map_or("", Object::kind),
                |header| header.kind,
            );
            (
                document.text(),
                document.range.start,
                document.template(),
                kind,
            )
        })
    }

    /// The objects that may run etcd: those that mention it, or name a ConfigMap or Secret that does.
    pub(crate) fn candidates(&self) -> Vec<&Object> {
        let mentioning = self
            .documents
            .iter()
            .filter(|document| document.mentions_etcd)
            .flat_map(Document::objects);
        let holds_data =
            |object: &&Object| object.kind() == "ConfigMap" || object.kind() == "Secret";
        let names: HashSet<&str> = mentioning
            .filter(holds_data)
            .map(Object::name)
            .filter(|name| (1..=MAX_NAME).contains(&name.len()) && !name.contains("etcd"))
            .collect();
        let build = || {
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .build(&names)
        };
        let naming = (!names.is_empty()).then(build);
        let refers = |document: &Document| {
            let makes_pods = || {
                document
                    .header
                    .is_none_or(|header| Kind::of(header.kind).is_some())
            };
            match naming.as_ref().filter(|_| makes_pods()) {
                Some(Ok(names)) => has_word(document.text(), names),
                // With too many names to search for, it may name any.
                Some(Err(_)) => true,
                None => false,
            }
        };
        let documents = self.documents.iter().collect();
        let wanted = self.map(documents, |document| {
            match document.mentions_etcd || refers(document) {
                true => document.objects(),
                false => &[],
            }
        });
        wanted.into_iter().flatten().collect()
    }

    /// The object in which `span` lies.
    pub(crate) fn object_at(&self, span: Span) -> Option<&Object> {
        let documents = self.documents_of(span.file);
        let objects = documents
            [..documents.partition_point(|document| document.range.start <= span.start as usize)]
            .last()?
            .objects();
        let before = objects.partition_point(|object| {
            object
                .node
                .span()
                .is_some_and(|own| own.start <= span.start)
        });
        objects[..before]
            .last()
            .filter(|object| object.node.span().is_some_and(|own| span.start < own.end))
    }

    /// Whether the input has claims that were read from a cluster, and so lists them.
    pub(crate) fn has_live_claims(&self) -> bool {
        *self.has_live_claims.get_or_init(|| {
            let documents = self.documents.iter().filter(|document| {
                document
                    .header
                    .is_none_or(|header| header.kind == "PersistentVolumeClaim")
            });
            let mut objects = documents
                .filter(|document| self.source(document.file).purpose == Purpose::Current)
                .flat_map(Document::objects);
            objects.any(|object| {
                object.kind() == "PersistentVolumeClaim" && object.node.at("status.phase").is_set()
            })
        })
    }
}

/// Whether one of the names stands in `text`, and not as a part of a longer one.
fn has_word(text: &str, names: &AhoCorasick) -> bool {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.');
    let bytes = text.as_bytes();
    names.find_iter(text).any(|found| {
        !bytes[..found.start()].last().is_some_and(in_name)
            && !bytes.get(found.end()).is_some_and(in_name)
    })
}

impl Drop for Store<'_> {
    /// Freeing the trees on one thread would be a good part of a large run.
    fn drop(&mut self) {
        let documents = std::mem::take(&mut self.documents);
        self.map(documents, drop);
    }
}
