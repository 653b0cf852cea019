use crate::model::{Cluster, DomainUse, Member};
use crate::rules::{Change, Diagnostic, listing};

pub(crate) fn check(member: &Member, cluster: &Cluster) -> Option<Diagnostic> {
    let domains = &member.facts().cluster_domains;
    let uses = member.domain_uses();
    let Some(domain) = domains.first() else {
        return differs_within_release(member, &uses, cluster);
    };
    let wrong: Vec<_> = uses
        .iter()
        .filter(|used| {
            !domains
                .iter()
                .any(|domain| used.domain.raw().eq_ignore_ascii_case(domain))
        })
        .collect();
    let worst = wrong
        .iter()
        .min_by_key(|used| (!used.needed, !used.needed && used.is_peer))?;
    let facts = format!("but the cluster's domain is {}", listing(domains));
    let diagnostic = if worst.needed {
        Diagnostic::error(
            member,
            format!(
                "{} end in `svc.{}`, {facts}, so they never resolve",
                worst.role, worst.domain
            ),
        )
    } else {
        Diagnostic::warning(
            member,
            format!(
                "{} end in `svc.{}`, {facts}, so whoever dials them fails",
                worst.role, worst.domain
            ),
        )
    };
    let mut places: Vec<&DomainUse> = vec![worst];
    for used in &wrong {
        if places
            .iter()
            .all(|known| known.setting != used.setting && known.domain.span() != used.domain.span())
        {
            places.push(used);
        }
    }
    let diagnostic = places
        .iter()
        .enumerate()
        .fold(diagnostic, |diagnostic, (index, used)| {
            diagnostic.label(
                used.domain.span(),
                if index == 0 {
                    format!("not `{domain}`")
                } else {
                    format!("also in `{}`", used.setting)
                },
            )
        });
    // A peer URL is the member's identity once it has data. Peers that cannot resolve it have none.
    let never_formed =
        member.has_data.is_none() && member.has_peers() && worst.needed && worst.is_peer;
    let safe =
        member.has_data == Some(false) || never_formed || wrong.iter().all(|used| !used.is_peer);
    Some(
        diagnostic
            .sparing_etcd(!wrong.iter().any(|used| used.needed && used.is_peer))
            .label(member.surroundings.domain_place, "the cluster's domain")
            .help(member.advice(
                "clusterDomain",
                domain,
                format!(
                    "end the names in `.svc.{domain}`, or at `.svc`, which works on any domain"
                ),
            ))
            .stored_at_first_start(member)
            .repair(
                format!("use the domain `{domain}`"),
                safe,
                wrong
                    .iter()
                    .map(|used| Change::Replace(used.domain.clone(), domain.clone()))
                    .collect(),
            ),
    )
}

/// With no domain given, two suffixes in one release still cannot both be right.
fn differs_within_release(
    member: &Member,
    uses: &[DomainUse],
    cluster: &Cluster,
) -> Option<Diagnostic> {
    let used = uses.first()?;
    let own = used.domain.raw().to_ascii_lowercase();
    let (other, place) = cluster
        .releases
        .of(member, cluster.store)
        .iter()
        .find(|(other, _)| *other != own)?;
    let fix = member.advice("clusterDomain", other, "use it in etcd's names too");
    Some(
        Diagnostic::warning(
            member,
            format!(
                "{} end in `svc.{}`, but the same release also uses `svc.{other}`",
                used.role, used.domain
            ),
        )
        .label(used.domain.span(), "etcd's domain")
        .label(Some(*place), "another domain")
        .help(format!(
            "pass `--cluster-domain` to settle it; if it is `{other}`, {fix}"
        )),
    )
}
