use std::collections::BTreeSet;

use crate::etcd::{MemberList, State};
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};
use crate::value::Unknown;

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    let mut founders = cluster.members().filter_map(|member| {
        let list = member
            .config()
            .list
            .as_ref()
            .filter(|list| list.size() > 1 && list.has(member.name()) == Some(true))?;
        (member.config().state == Some(State::New) && !member.launch.script.restores)
            .then_some((member, list))
    });
    let Some(first) = founders.next() else { return };
    // Each must list the other: a member that joins later was not there to agree.
    let together = founders.filter(|other| {
        first.1.has(other.0.name()) == Some(true) && other.1.has(first.0.name()) == Some(true)
    });
    findings.extend(
        together.filter_map(|other| tokens(first.0, other.0).or_else(|| urls(first, other))),
    );
}

fn tokens(first: &Member, other: &Member) -> Option<Diagnostic> {
    let [ours, theirs] = [first, other].map(|member| member.config().get("initial-cluster-token"));
    let per_pod = ours.value.has(Unknown::PodIp) || ours.value.has(Unknown::PodUid);
    (per_pod || ours.value.equals(&theirs.value) == Some(false)).then(|| {
        Diagnostic::bootstrap(
            other,
            format!(
                "`{}` and `{}` have different cluster tokens, so each rejects the other",
                first.label(),
                other.label()
            ),
        )
        .label(theirs.place, format!("the token of `{}`", other.label()))
        .label(ours.place, format!("the token of `{}`", first.label()))
        .help("give every member the same `initial-cluster-token`, with nothing of the pod's in it")
        .stored_at_first_start(other)
    })
}

fn urls(
    (first, ours): (&Member, &MemberList),
    (other, theirs): (&Member, &MemberList),
) -> Option<Diagnostic> {
    let comparable = |list: &MemberList| {
        list.entries.iter().all(|entry| {
            entry
                .url
                .text
                .unknowns()
                .all(|unknown| matches!(unknown, Unknown::Namespace | Unknown::ClusterDomain))
        })
    };
    let all_known = [ours, theirs].iter().all(|list| {
        list.entries
            .iter()
            .all(|entry| entry.url.text.known().is_some())
    });
    if !(all_known || (first.object().is(other.object()) && comparable(ours) && comparable(theirs)))
    {
        return None;
    }
    let [our_keys, their_keys] = [ours, theirs]
        .map(|list| BTreeSet::from_iter(list.entries.iter().map(|entry| entry.url.key())));
    let only_theirs = theirs
        .entries
        .iter()
        .find(|entry| !our_keys.contains(&entry.url.key()))
        .map(|entry| (other, entry, first));
    let (lister, entry, lacker) = only_theirs.or_else(|| {
        ours.entries
            .iter()
            .find(|entry| !their_keys.contains(&entry.url.key()))
            .map(|entry| (first, entry, other))
    })?;
    let message = format!(
        "`{}` lists `{}` and `{}` does not, so they compute different cluster ids",
        lister.label(),
        entry.url.text.brief(),
        lacker.label()
    );
    Some(
        Diagnostic::bootstrap(other, message)
            .label(
                entry.url.text.span(),
                format!("listed by `{}`", lister.label()),
            )
            .label(
                lacker.config().get("initial-cluster").span(),
                format!("the list of `{}`", lacker.label()),
            )
            .help("give every founding member the same list, with each URL spelled the same")
            .stored_at_first_start(other),
    )
}
