use crate::etcd::{Flag, Setting, Source};
use crate::k8s::unexpanded;
use crate::model::{Cluster, Member};
use crate::rules::{Diagnostic, Findings};
use crate::value::Text;

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        let refusals = member.launch.startup.refusals.iter();
        findings.extend(refusals.filter_map(|refusal| report(member, &refusal.value, None, true)));
        let settings = member
            .config()
            .iter()
            .filter(|setting| setting.is_written() && setting.value.contains('$'));
        findings.extend(settings.filter_map(|setting| {
            report(
                member,
                &setting.value,
                Some(setting),
                is_fatal(member, setting, cluster),
            )
        }));
    }
}

fn is_fatal(member: &Member, setting: &Setting, cluster: &Cluster) -> bool {
    let config = member.config();
    let unlisted = config
        .list
        .as_ref()
        .is_some_and(|list| list.has(member.name()) == Some(false));
    match setting.name {
        "name" => {
            (unlisted || (member.has_peers() && cluster.members().nth(1).is_some()))
                && member.has_data != Some(true)
        }
        "initial-cluster" => {
            member.has_data != Some(true)
                && (unlisted
                    || config
                        .list
                        .iter()
                        .flat_map(|list| &list.entries)
                        .any(|entry| unexpanded(&entry.url.text).is_some()))
        }
        name => {
            Flag::named(name).is_some_and(Flag::holds_urls)
                || config.files().iter().any(|(file, _)| file.name == name)
        }
    }
}

fn report(
    member: &Member,
    value: &Text,
    setting: Option<&Setting>,
    fatal: bool,
) -> Option<Diagnostic> {
    let (reference, name) = unexpanded(value)?;
    // A password may well contain `$`.
    if value.is_secret()
        && !fatal
        && !reference.raw().starts_with("$(")
        && !reference.raw().starts_with("${")
    {
        return None;
    }
    let message = format!(
        "`{}` reaches etcd as text, because nothing expands it",
        reference.brief()
    );
    let defined = member.container.env.get(name.raw()).is_some();
    let help = match (
        setting.is_some_and(|setting| setting.source == Source::ConfigFile),
        reference.raw().starts_with("$("),
    ) {
        (true, _) => {
            "etcd expands nothing in a config file: use flags, or write the file from a script"
                .to_owned()
        }
        (_, true) if defined => format!(
            "define `{name}` earlier in `env`; values from `envFrom` and `valueFrom` are never expanded"
        ),
        (_, true) => format!(
            "define `{name}` in the container's `env`; the kubelet knows no other variable, not even `HOSTNAME`"
        ),
        (_, false) if defined => {
            format!("write `$({name})`, the only form that the kubelet expands")
        }
        (_, false) => format!(
            "define `{name}` in `env` and write `$({name})`; if Flux or envsubst fills it later, list it under `placeholders` in `.etcdlint.yaml`"
        ),
    };
    let diagnostic = if fatal {
        Diagnostic::error(member, message)
    } else {
        Diagnostic::warning(member, message)
    };
    let only_for_clients = setting.is_some_and(|setting| setting.name == "advertise-client-urls");
    Some(
        diagnostic
            .sparing_etcd(only_for_clients)
            .about(name.raw())
            .label(reference.span(), "stays as written")
            .help(help),
    )
}
