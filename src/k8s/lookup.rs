//! How a reference finds its object.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::{Object, Purpose, Store};
use crate::value::FileId;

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    /// Of the purpose, kind and name.
    hash: u64,
    /// 0 if it is unknown.
    namespace: u64,
    directory: u32,
    file: FileId,
    document: u32,
    item: u32,
}

/// It stands for the value: two of 64 bits agree only by design, and then mislead only their author.
fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn identity(purpose: Purpose, kind: &str, name: &str) -> u64 {
    hash((
        purpose as u8,
        kind,
        if UNNAMED.contains(&kind) { "" } else { name },
    ))
}

fn range<K: Ord>(keys: &[Key], wanted: K, of: impl Fn(&Key) -> K) -> &[Key] {
    let rest = &keys[keys.partition_point(|key| of(key) < wanted)..];
    match rest.iter().take(4).position(|key| of(key) > wanted) {
        Some(few) => &rest[..few],
        None => &rest[..rest.partition_point(|key| of(key) <= wanted)],
    }
}

impl Store<'_> {
    pub(super) fn keys(&self) -> Vec<Key> {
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
        match self.parallel {
            true => keys.par_sort_unstable(),
            false => keys.sort_unstable(),
        }
        keys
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
    ) -> SmallVec<[&[Key]; 2]> {
        let own = if self.source(from).purpose == Purpose::Previous {
            Purpose::Previous
        } else {
            Purpose::Current
        };
        let directory = self.directories[from.0 as usize];
        for purpose in [own, Purpose::Context] {
            let named = range(&self.index, identity(purpose, kind, name), |key| key.hash);
            if named.is_empty() {
                continue;
            }
            let in_namespace = |namespace: u64| range(named, namespace, |key| key.namespace);
            // An unknown namespace may be any.
            let groups: SmallVec<[&[Key]; 2]> = match namespace {
                Some(namespace) => smallvec![in_namespace(hash(namespace)), in_namespace(0)],
                None if named.len() <= MAX_CANDIDATES => {
                    let mut all: SmallVec<_> =
                        named.chunk_by(|a, b| a.namespace == b.namespace).collect();
                    all.sort_by_key(|keys: &&[Key]| (keys[0].document, keys[0].item));
                    all
                }
                None => smallvec![in_namespace(0)],
            };
            for tier in 0..3 {
                let narrowed = groups.iter().map(|&keys| match tier {
                    0 => range(keys, (directory, from), |key| (key.directory, key.file)),
                    1 => range(keys, directory, |key| key.directory),
                    _ => keys,
                });
                let found: SmallVec<_> = narrowed.filter(|keys| !keys.is_empty()).collect();
                if !found.is_empty() {
                    return found;
                }
            }
        }
        SmallVec::new()
    }
}
