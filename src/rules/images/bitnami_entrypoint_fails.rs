use crate::etcd::Version;
use crate::k8s::{ClusterName, Kind};
use crate::launch::{Bitnami, Generation};
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

/// The first release whose images all read `MY_STS_NAME`.
const READS_STS_NAME: Version = Version::new(3, 5, 4);

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let bitnami = member.launch.bitnami()?;
    [
        flag_as_program,
        no_password,
        no_snapshot,
        no_statefulset_name,
        wrong_headless_name,
        too_many_pods,
    ]
    .into_iter()
    .find_map(|check| check(member, bitnami))
}

fn exits(member: &Member, why: &str) -> Diagnostic {
    Diagnostic::error(member, format!("Bitnami's start script exits: {why}"))
}

fn flag_as_program(member: &Member, bitnami: &Bitnami) -> Option<Diagnostic> {
    let flag = bitnami.flag_as_program.as_ref()?;
    Some(
        exits(
            member,
            "it runs `args` as a program, and they start with a flag",
        )
        .label(flag.span(), "not a program")
        .help("remove `args`, and give each flag as an `ETCD_*` variable"),
    )
}

fn no_password(member: &Member, bitnami: &Bitnami) -> Option<Diagnostic> {
    let lacks = bitnami
        .env
        .lookup("ETCD_ROOT_PASSWORD")
        .is_none_or(|password| password.is_empty())
        && !bitnami.is_yes("ALLOW_NONE_AUTHENTICATION")?;
    lacks.then(|| {
        exits(
            member,
            "there is no root password, and running without one is not allowed",
        )
        .label(
            bitnami
                .place("ALLOW_NONE_AUTHENTICATION")
                .or(member.version_place),
            "needs a password",
        )
        .help("set `ETCD_ROOT_PASSWORD` from a Secret, or `ALLOW_NONE_AUTHENTICATION=yes`")
    })
}

fn no_snapshot(member: &Member, bitnami: &Bitnami) -> Option<Diagnostic> {
    bitnami.lacks_snapshot.then(|| {
        exits(
            member,
            "it is told to start from a snapshot that is not mounted",
        )
        .label(
            bitnami.place("ETCD_START_FROM_SNAPSHOT"),
            "needs a snapshot file",
        )
        .help("mount the snapshot in `/init-snapshot` and name it in `ETCD_INIT_SNAPSHOT_FILENAME`")
    })
}

fn no_statefulset_name(member: &Member, bitnami: &Bitnami) -> Option<Diagnostic> {
    let reads_it = member.version()? >= READS_STS_NAME && bitnami.generation == Generation::Told;
    (reads_it && bitnami.is_yes("ETCD_ON_K8S")? && bitnami.env.lookup("MY_STS_NAME").is_none())
        .then(|| {
            exits(
                member,
                "with `ETCD_ON_K8S` it reads `MY_STS_NAME`, which is not set",
            )
            .sparing_etcd(true)
            .label(
                bitnami.place("ETCD_ON_K8S"),
                "makes it look for peers by name",
            )
            .label(member.version_place, "newer than the manifest expects")
            .help(format!(
                "set `MY_STS_NAME` to `{}`, or upgrade the chart together with the image",
                member.object().name()
            ))
        })
}

fn wrong_headless_name(member: &Member, bitnami: &Bitnami) -> Option<Diagnostic> {
    let name = bitnami
        .headless_name()
        .filter(|name| member.waits_for_all_members() && name.known().is_some())?;
    // The variable's name invites the cluster's domain, but it means the Service's full name.
    let is_suffix = name.raw() == "cluster.local"
        || member
            .facts()
            .cluster_domains
            .iter()
            .any(|domain| domain == name.raw());
    let labels = ClusterName::parse(name).labels;
    let other_namespace = name.raw().contains(".svc")
        && labels
            .get(1)
            .is_some_and(|namespace| namespace.equals(&member.workload().namespace) == Some(false));
    (is_suffix || other_namespace).then(|| {
        exits(member, &format!("it waits for the members' addresses under `{}`, which is not their headless Service", name.brief()))
            .label(name.span(), "has no address of theirs")
            .help(format!("set `ETCD_CLUSTER_DOMAIN` to `{}.{}.svc.` followed by the cluster's domain", member.workload().subdomain().text(), member.workload().namespace))
    })
}

fn too_many_pods(member: &Member, _: &Bitnami) -> Option<Diagnostic> {
    let (size, replicas) = (
        member.config().list.as_ref()?.size() as u64,
        member.workload().replicas?,
    );
    let runs_already = member
        .past
        .as_ref()
        .is_some_and(|past| past.running_members().next().is_some())
        || member.workload().ready_replicas() > Some(0);
    let counts_pods = member.waits_for_all_members()
        && member.workload().kind == Kind::StatefulSet
        && !runs_already;
    (counts_pods && replicas > size && replicas.checked_rem(size)? != 0).then(|| {
        exits(
            member,
            &format!(
                "it expects an address for each of the {size} listed members, and finds {replicas}"
            ),
        )
        .sparing_etcd(true)
        .label(
            member.workload().replicas_place(),
            format!("creates {replicas} pods"),
        )
        .label(
            member.config().get("initial-cluster").place,
            format!("lists {size}"),
        )
        .help(member.advice(
            "replicaCount",
            &replicas.to_string(),
            "list every pod in `ETCD_INITIAL_CLUSTER`",
        ))
    })
}
