use crate::etcd::quantity;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

const DEFAULT_QUOTA: i128 = 2 << 30;

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let setting = member.config().get("quota-backend-bytes");
    let quota = setting
        .as_int()
        .filter(|_| !setting.value.is_secret())
        .map(|quota| if quota == 0 { DEFAULT_QUOTA } else { quota })?;
    let request = member.claim_spec(cluster.store)?.at("resources.requests");
    let size = request.get("storage").as_str()?;
    (quota > quantity(size)?.into()).then(|| {
        Diagnostic::warning(member, format!("the quota of {} MiB is above the volume's {size}, so the disk fills before etcd raises its alarm", quota >> 20))
            .label(request.place("storage"), "the volume")
            .label(setting.span(), "the quota")
            .help("make the volume at least twice the quota: the log and a defragmentation need room too")
    })
}
