use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let setting = member
        .config()
        .given("force-new-cluster")
        .filter(|setting| setting.is_on())?;
    // It does nothing on an empty directory, which is the only start that we followed.
    if member.launch.script.branches_on_data {
        return None;
    }
    // A StatefulSet scaled to one for a recovery has no peers left, whatever it lists.
    let sole_survivor =
        member.workload().replicas == Some(1) && member.lists_only_siblings(cluster.store);
    let diagnostic = if (member.has_peers() && !sole_survivor) || cluster.members().nth(1).is_some()
    {
        Diagnostic::error(
            member,
            format!(
                "{setting} makes a member a cluster of one at each restart, which splits this cluster"
            ),
        )
    } else {
        Diagnostic::warning(
            member,
            format!(
                "{setting} drops every other member at each restart, so the cluster can never grow"
            ),
        )
    };
    Some(
        diagnostic
            .label(setting.place, "meant for a single start, during a recovery")
            .help("remove it once the recovered member has started"),
    )
}
