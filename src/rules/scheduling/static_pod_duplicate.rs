use crate::k8s::{Object, Purpose};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

/// Words that mark a copy which kept its extension, such as `etcd-old.yaml`.
const COPY_WORDS: [&str; 6] = ["bak", "backup", "old", "orig", "copy", "save"];

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let (store, object) = (cluster.store, member.object());
    if !member.is_static() || member.workload().is_mirror_pod() {
        return None;
    }
    let file = |object: &Object| store.source(object.file).file_name();
    let stem = file(object).split('.').next()?;
    let is_copy = |other: &&Object| {
        let suffix = file(other)
            .strip_prefix(stem)
            .unwrap_or_default()
            .to_ascii_lowercase();
        suffix
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| COPY_WORDS.contains(&word))
    };
    let mut copies = store
        .namesakes(object, Purpose::Backup)
        .chain(store.namesakes(object, Purpose::Current).filter(is_copy));
    let copy = copies.find(|copy| !file(copy).starts_with('.'))?;
    Some(
        Diagnostic::error(member, format!("`{}` defines the same pod as `{}`, and the kubelet may run either", file(copy), file(object)))
            .label(Some(object.span()), "the manifest")
            .label(Some(copy.span()), "the copy")
            .help("move the copy out of the directory: the kubelet reads every file whose name does not start with a dot"),
    )
}
