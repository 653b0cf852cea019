use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let hook = member
        .removal_hook
        .filter(|_| member.has_peers() && member.data.durable == Some(true))?;
    // The chart has had the switch since its Debian 11 images.
    let has_switch =
        !member.container.image.tag.contains("debian-10") && member.launch.bitnami().is_some();
    let help = match member.set_hint("removeMemberOnContainerTermination", "false") {
        Some(hint) if has_switch => {
            format!("render the chart with `{hint}`, or move to chart 11 or later")
        }
        _ => "remove the hook, and run `etcdctl member remove` only when you scale down".to_owned(),
    };
    Some(
        Diagnostic::warning(member, "every pod stop removes the member from the cluster, which can leave it in a `member not found` loop")
            .label(Some(hook), "runs on each restart, eviction and upgrade")
            .help(help),
    )
}
