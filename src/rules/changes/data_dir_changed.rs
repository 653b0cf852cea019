use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let old = member.previous()?;
    let log = |member: &Member| match member.wal() {
        Some(wal) => wal.identity(),
        None => member
            .config()
            .get("wal-dir")
            .is_filled()
            .and_then(|_| member.data.identity_of("member/wal")),
    };
    let (flag, was, now) = [
        ("data-dir", old.data.identity(), member.data.identity()),
        ("wal-dir", log(old), log(member)),
    ]
    .into_iter()
    .find_map(|(flag, was, now)| {
        was.zip(now)
            .filter(|(was, now)| was != now)
            .map(|(was, now)| (flag, was, now))
    })?;
    let unless = if old.workload().is_rolling_out() {
        ", unless this rolls back the unfinished rollout"
    } else {
        ""
    };
    let message = format!(
        "`{}` has its data in {was}, and would now look in {now}{unless}",
        member.label()
    );
    // A restore or a migration moves the data on purpose, and a rollback returns to it.
    let deliberate = member.may_be_seeded()
        || member.launch.script.moves_files
        || old.workload().is_rolling_out();
    let place = |member: &Member| {
        member
            .config()
            .get(flag)
            .span()
            .or_else(|| member.data.mount.as_ref()?.place())
    };
    Some(
        if deliberate { Diagnostic::warning(member, message) } else { Diagnostic::error(member, message) }
            .label(place(member), "starts empty")
            .label(place(old), "holds the data")
            .help("keep the old path and volume; if you have moved or restored the data, ignore this rule with the `etcdlint/ignore` annotation"),
    )
}
