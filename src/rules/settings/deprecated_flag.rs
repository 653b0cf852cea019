use crate::etcd::{Flag, Setting};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        findings.extend(
            member
                .config()
                .iter()
                .filter(|setting| setting.is_written())
                .filter_map(|setting| removed_next(member, setting)),
        );
    }
}

fn removed_next(member: &Member, setting: &Setting) -> Option<Diagnostic> {
    let (flag, version) = (Flag::named(setting.name)?, member.version()?);
    let removed = flag
        .removed_in
        .filter(|removed| removed.series() == (version.major, version.minor.saturating_add(1)))?;
    let help = flag
        .replacement()
        .map_or("remove it before you upgrade".to_owned(), |instead| {
            format!("replace it with `{instead}` by the time you upgrade")
        });
    Some(
        Diagnostic::warning(
            member,
            format!("etcd 3.{} removes {setting}", removed.minor),
        )
        .about(setting.name)
        .label(setting.place, "deprecated")
        .help(help),
    )
}
