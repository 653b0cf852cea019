//! The value of `--initial-cluster`.

use foldhash::HashSet;

use super::{Url, Version};
use crate::value::Text;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// Never trimmed: etcd does not.
    pub(crate) name: Text,
    pub(crate) url: Url,
}

#[derive(Clone, Debug)]
pub(crate) struct MemberList {
    pub(crate) entries: Vec<Entry>,
    size: usize,
}

impl MemberList {
    /// `Ok(None)` if unknown pieces may hide entries. An error is the entry and what is wrong with it.
    pub(super) fn parse(
        text: &Text,
        release: Version,
    ) -> Result<Option<Self>, (Text, &'static str)> {
        let mut entries = Vec::new();
        for item in text.split(',').filter(|item| !item.is_empty()) {
            let Some((name, url)) = item.split_once('=') else {
                return if text.is_opaque() {
                    Ok(None)
                } else {
                    Err((item, "is not written as `name=URL`"))
                };
            };
            match Url::parse(&url, release).map_err(|problem| (url.clone(), problem))? {
                Some(url) if !name.is_opaque() && (url.port.is_some() || !url.text.is_opaque()) => {
                    entries.push(Entry { name, url })
                }
                _ => return Ok(None),
            }
        }
        let mut names: Vec<_> = entries.iter().map(|entry| entry.name.raw()).collect();
        names.sort_unstable();
        names.dedup();
        let size = names.len();
        Ok(Some(Self { entries, size }))
    }

    /// How many members it names. A member with two URLs has two entries.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// The first entry of each member.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Entry> {
        let mut seen = HashSet::default();
        self.entries
            .iter()
            .filter(move |entry| seen.insert(entry.name.raw()))
    }

    /// Whether it names this member, or `None` if that depends on an unknown.
    pub(crate) fn has(&self, name: &Text) -> Option<bool> {
        let mut answer = Some(false);
        for entry in &self.entries {
            match entry.name.equals(name) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => answer = None,
            }
        }
        answer
    }

    pub(crate) fn urls_of<'a>(&'a self, name: &'a Text) -> impl Iterator<Item = &'a Url> {
        self.entries
            .iter()
            .filter(|entry| entry.name.raw() == name.raw())
            .map(|entry| &entry.url)
    }
}
