use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let old = member.previous()?;
    let (from, to) = (old.version()?, member.version()?);
    let (diagnostic, help) = if to.series() < from.series() {
        if member
            .config()
            .get("next-cluster-version-compatible")
            .is_on()
            && from.series() == (3, 5)
        {
            return None;
        }
        let help = "restore a snapshot from before the upgrade, or prepare the cluster with `etcdctl downgrade enable` and then ignore this rule with the `etcdlint/ignore` annotation";
        // Until the last member is upgraded, the cluster keeps its old version.
        let diagnostic = match old.workload().is_rolling_out() {
            true => Diagnostic::warning(
                member,
                format!(
                    "etcd {to} refuses the data of {from}, unless the upgrade to {from} has not reached every member"
                ),
            ),
            false => Diagnostic::error(
                member,
                format!("etcd {to} refuses to start on the data of {from}"),
            ),
        };
        (diagnostic, help.to_owned())
    } else if to.major > from.major || to.minor - from.minor > 1 {
        // Measured: members of 3.4 crash beside one of 3.6 or 3.7, while 3.5 to 3.7 works.
        let diagnostic = match from.series() <= (3, 4)
            && to.series() >= (3, 6)
            && member.has_peers()
            && !old.workload().is_rolling_out()
        {
            true => Diagnostic::error(
                member,
                format!(
                    "going from etcd {from} straight to {to} crashes the members that still run {from}"
                ),
            ),
            false => Diagnostic::warning(
                member,
                format!(
                    "going from etcd {from} straight to {to} skips a minor version, which etcd does not support"
                ),
            ),
        };
        (
            diagnostic,
            format!(
                "upgrade to {}.{} first, and let every member finish",
                from.major,
                from.minor.saturating_add(1)
            ),
        )
    } else {
        return None;
    };
    Some(
        diagnostic
            .label(member.version_place, format!("etcd {to}"))
            .label(old.version_place, format!("runs etcd {from} now"))
            .help(help),
    )
}
