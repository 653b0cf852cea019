use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let retention = member.config().get("auto-compaction-retention");
    let off = retention
        .value
        .known()?
        .chars()
        .all(|c| !c.is_ascii_digit() || c == '0');
    // A Kubernetes API server compacts its etcd itself.
    let behind_api_server = member.is_static()
        || member.sidecars().any(|container| {
            container
                .get("image")
                .as_str()
                .is_some_and(|image| image.contains("apiserver"))
        });
    (off && !behind_api_server).then(|| {
        Diagnostic::warning(member, "nothing compacts etcd's history, so the database grows until it hits its quota")
            .label(retention.place, "turns compaction off")
            .help(member.advice("autoCompactionRetention", "1h", "set `auto-compaction-mode` to `periodic` and `auto-compaction-retention` to `1h`, unless a client compacts"))
    })
}
