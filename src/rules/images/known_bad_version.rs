use crate::etcd::Version;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let version = member.version().filter(|version| version.patch.is_some())?;
    include_str!("../../../rules/data/bad-releases.tsv")
        .lines()
        .skip(1)
        .find_map(|line| {
            let mut cells = line.split('\t');
            let (first, last): (Version, Version) =
                (cells.next()?.parse().ok()?, cells.next()?.parse().ok()?);
            let problem = cells.next().filter(|_| (first..=last).contains(&version))?;
            Some(
                Diagnostic::warning(member, format!("etcd {version} {problem}"))
                    .label(
                        member.version_place,
                        format!("etcd advises against {first} to {last}"),
                    )
                    .help(format!(
                        "use the latest {}.{} release",
                        version.major, version.minor
                    )),
            )
        })
}
