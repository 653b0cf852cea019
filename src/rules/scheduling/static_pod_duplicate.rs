use crate::k8s::{Object, Purpose};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

/// Words that mark a copy which kept its extension, such as `etcd-old.yaml`.
const COPY_WORDS: [&str; 6] = ["bak", "backup", "old", "orig", "copy", "save"];
/// These mark a file in a repository that a manifest is made from, which is not on the node.
const TEMPLATE_ENDINGS: [&str; 7] = [
    ".j2",
    ".tpl",
    ".tmpl",
    ".template",
    ".example",
    ".sample",
    ".in",
];

fn stem(file_name: &str) -> &str {
    file_name
        .rsplit_once('.')
        .map_or(file_name, |(stem, _)| stem)
}

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let (store, object) = (cluster.store, member.object());
    if !member.is_static() || member.workload().is_mirror_pod() {
        return None;
    }
    let file = |object: &Object| store.source(object.file).file_name();
    let is_copy = |other: &&Object| {
        let added = stem(file(other))
            .strip_prefix(stem(file(object)))
            .unwrap_or_default()
            .to_ascii_lowercase();
        COPY_WORDS.contains(&added.trim_matches(|c: char| !c.is_ascii_alphabetic()))
    };
    let is_template = |other: &Object| {
        TEMPLATE_ENDINGS
            .iter()
            .any(|ending| file(other).ends_with(ending))
    };
    let mut copies = store
        .namesakes(object, Purpose::Backup)
        .chain(store.namesakes(object, Purpose::Current).filter(is_copy));
    let copy = copies.find(|copy| !file(copy).starts_with('.') && !is_template(copy))?;
    Some(
        Diagnostic::error(member, format!("`{}` defines the same pod as `{}`, and the kubelet may run either", file(copy), file(object)))
            .label(Some(object.span()), "the manifest")
            .label(Some(copy.span()), "the copy")
            .help("move the copy out of the directory: the kubelet reads every file whose name does not start with a dot"),
    )
}
