//! Every document of a run, and how a reference finds its object.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;

use super::scan::Document;
use super::{Object, Problem, Purpose, Source};
use crate::value::{FileId, Span};
use crate::yaml;

/// Below this many bytes, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 256 << 10;
/// Kinds that are looked up as a set rather than by name.
const UNNAMED: [&str; 6] = [
    "PodDisruptionBudget",
    "Certificate",
    "Node",
    "StorageClass",
    "KubeletConfiguration",
    "ClusterConfiguration",
];
/// More equally near candidates than this are not compared, and count as ambiguous.
const MAX_CANDIDATES: usize = 64;

pub(crate) struct Store<'a> {
    pub(crate) sources: &'a [Source],
    /// Names of `${NAME}` placeholders that are filled in later.
    pub(crate) placeholders: &'a [String],
    pub(crate) parallel: bool,
    directories: Vec<u32>,
    documents: Vec<Document<'a>>,
    /// Sorted, so that each tier of a lookup is a range.
    index: Vec<Key>,
    has_live_claims: std::sync::OnceLock<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Of the purpose, kind and name.
    hash: u64,
    /// 0 if it is unknown.
    namespace: u64,
    directory: u32,
    file: FileId,
    document: u32,
    item: u32,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn identity(purpose: Purpose, kind: &str, name: &str) -> u64 {
    hash((
        purpose as u8,
        kind,
        if UNNAMED.contains(&kind) { "" } else { name },
    ))
}

fn range<K: Ord>(keys: &[Key], wanted: K, of: impl Fn(&Key) -> K) -> &[Key] {
    &keys[keys.partition_point(|key| of(key) < wanted)
        ..keys.partition_point(|key| of(key) <= wanted)]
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
        let pieces: Vec<_> = sources.iter().enumerate().flat_map(split).collect();
        let documents = if parallel {
            pieces.into_par_iter().map(scan).collect()
        } else {
            pieces.into_iter().map(scan).collect()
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
            documents,
            index: Vec::new(),
            has_live_claims: Default::default(),
        };
        store.index = store.keys();
        store
    }

    fn keys(&self) -> Vec<Key> {
        let mut keys = Vec::with_capacity(self.documents.len());
        for (position, document) in self.documents.iter().enumerate() {
            let source = self.source(document.file);
            let mut add = |item: usize, kind: &str, name: &str, namespace: Option<&str>| {
                let (directory, file) = (self.directories[document.file.0 as usize], document.file);
                let (namespace, hash) = (
                    namespace.map_or(0, hash),
                    identity(source.purpose, kind, name),
                );
                keys.push(Key {
                    hash,
                    namespace,
                    directory,
                    file,
                    document: position as u32,
                    item: item as u32,
                });
            };
            match document.header {
                Some(header) => add(
                    0,
                    header.kind,
                    header.name,
                    header.namespace.or(source.namespace.as_deref()),
                ),
                None => document
                    .objects()
                    .iter()
                    .enumerate()
                    .for_each(|(item, object)| {
                        add(
                            item,
                            object.kind(),
                            object.name(),
                            object.namespace.as_deref(),
                        )
                    }),
            }
        }
        keys.sort_unstable();
        keys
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
            .filter(|name| !name.contains("etcd"))
            .collect();
        let refers = |document: &Document| {
            let text = document.text();
            (text.contains("configMap") || text.contains("secret"))
                && text
                    .split(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c))
                    .any(|word| names.contains(word))
        };
        let wanted = self
            .documents
            .iter()
            .filter(|document| document.mentions_etcd || (!names.is_empty() && refers(document)));
        wanted.flat_map(Document::objects).collect()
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

    /// The object that `from` means by this name. Equally near ones that differ are unknown.
    pub(crate) fn find(&self, kind: &str, name: &str, from: &Object) -> Option<&Object> {
        self.find_in(kind, name, from.namespace.as_deref(), from.file)
    }

    pub(crate) fn find_in(
        &self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
        from: FileId,
    ) -> Option<&Object> {
        let mut nearest = self
            .nearest(kind, name, namespace, from)
            .into_iter()
            .flatten()
            .map(|key| self.object(key));
        let first = nearest.next()??;
        let same = |other: &Object| {
            ["spec", "data", "stringData"]
                .iter()
                .all(|part| first.node.get(part).same(other.node.get(part)))
        };
        nearest
            .enumerate()
            .all(|(compared, other)| compared < MAX_CANDIDATES && other.is_some_and(same))
            .then_some(first)
    }

    /// Whether the input has such an object at all, even several that differ.
    pub(crate) fn has(&self, kind: &str, name: &str, from: &Object) -> bool {
        !self
            .nearest(kind, name, from.namespace.as_deref(), from.file)
            .is_empty()
    }

    /// The nearest objects of a kind that is not looked up by name.
    pub(crate) fn all(&self, kind: &str, namespace: Option<&str>, from: FileId) -> Vec<&Object> {
        self.nearest(kind, "", namespace, from)
            .into_iter()
            .flatten()
            .filter_map(|key| self.object(key))
            .collect()
    }

    /// The objects of the same kind, name and namespace in the other inputs of its directory.
    pub(crate) fn namesakes<'s>(
        &'s self,
        of: &'s Object,
        purpose: Purpose,
    ) -> impl Iterator<Item = &'s Object> {
        let wanted = (
            identity(purpose, of.kind(), of.name()),
            of.namespace.as_deref().map_or(0, hash),
            self.directories[of.file.0 as usize],
        );
        let keys = range(&self.index, wanted, |key| {
            (key.hash, key.namespace, key.directory)
        });
        keys.iter()
            .take(MAX_CANDIDATES)
            .filter(|key| key.file != of.file)
            .filter_map(|key| self.object(key))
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

    fn object(&self, key: &Key) -> Option<&Object> {
        self.documents[key.document as usize]
            .objects()
            .get(key.item as usize)
    }

    /// The same file first, then the same directory, then the other inputs, then the context.
    fn nearest(
        &self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
        from: FileId,
    ) -> Vec<&[Key]> {
        let own = if self.source(from).purpose == Purpose::Previous {
            Purpose::Previous
        } else {
            Purpose::Current
        };
        let directory = self.directories[from.0 as usize];
        for purpose in [own, Purpose::Context] {
            let named = range(&self.index, identity(purpose, kind, name), |key| key.hash);
            let in_namespace = |namespace: u64| range(named, namespace, |key| key.namespace);
            // An unknown namespace may be any.
            let groups: Vec<&[Key]> = match namespace {
                Some(namespace) => vec![in_namespace(hash(namespace)), in_namespace(0)],
                None if named.len() <= MAX_CANDIDATES => {
                    named.chunk_by(|a, b| a.namespace == b.namespace).collect()
                }
                None => vec![in_namespace(0)],
            };
            for tier in 0..3 {
                let narrowed = groups.iter().map(|&keys| match tier {
                    0 => range(keys, (directory, from), |key| (key.directory, key.file)),
                    1 => range(keys, directory, |key| key.directory),
                    _ => keys,
                });
                let found: Vec<_> = narrowed.filter(|keys| !keys.is_empty()).collect();
                if !found.is_empty() {
                    return found;
                }
            }
        }
        Vec::new()
    }
}
