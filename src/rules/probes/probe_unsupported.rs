use crate::etcd::{Request, Role, Served};
use crate::model::{Check, Cluster, Member, Probe, Reach};
use crate::rules::{Diagnostic, Findings};

pub(crate) fn check(cluster: &Cluster, findings: &mut Findings) {
    for member in cluster.members() {
        findings.extend(
            member
                .checks()
                .filter_map(|(probe, check)| not_served(member, probe, check, cluster)),
        );
        findings.extend(
            member.probes.iter().filter_map(|probe| {
                wrong_api(member, probe).or_else(|| cannot_fail(member, probe))
            }),
        );
    }
}

fn not_served(
    member: &Member,
    probe: &Probe,
    check: &Check,
    cluster: &Cluster,
) -> Option<Diagnostic> {
    let Reach::Listeners(listeners) = member.reach_of(check, cluster.store) else {
        return None;
    };
    let answers: Vec<_> = listeners
        .iter()
        .map(|listener| {
            check
                .request
                .served(listener.role, member.config(), member.version())
        })
        .collect();
    if answers.contains(&Served::Yes) {
        return None;
    }
    let (kind, listener) = (probe.spec.kind, listeners[0]);
    let (asked, place) = match &check.request {
        Request::Http(path) => (
            format!("`/{}`", path.brief().trim_start_matches('/')),
            path.span().or(check.span),
        ),
        _ => ("gRPC".to_owned(), check.span),
    };
    if answers[0] == Served::NotYet {
        return Some(
            Diagnostic::error(
                member,
                format!(
                    "the {kind} asks for {asked}, which etcd {} answers with 404, so {}",
                    member.version()?,
                    kind.consequence()
                ),
            )
            .about("version")
            .label(place, "needs etcd 3.4.29 or 3.5.11")
            .label(member.version_place, "older than that")
            .help("use a newer image, or probe `/health`"),
        );
    }
    let help = match (&check.request, listener.role) {
        (Request::Http(_), Role::Client)
            if member
                .config()
                .listeners_of(Role::ClientHttp)
                .next()
                .is_some() =>
        {
            "probe the port of `listen-client-http-urls`, where HTTP has moved"
        }
        (Request::Http(_), Role::Peer) => "probe the client or metrics port",
        (Request::Http(_), _) => "probe `/livez`, `/readyz` or `/health`",
        _ => "probe the client port",
    };
    Some(
        Diagnostic::error(
            member,
            format!(
                "the {kind} asks for {asked}, which the {} port does not serve, so {}",
                listener.role.describe(),
                kind.consequence()
            ),
        )
        .about(asked)
        .label(place, "not served")
        .label(
            listener.url.text.span(),
            format!("the {} listener", listener.role.describe()),
        )
        .help(help),
    )
}

fn wrong_api(member: &Member, probe: &Probe) -> Option<Diagnostic> {
    let (word, api) = probe
        .calls
        .iter()
        .find_map(|(call, api)| Some((call.foreign_word((*api)?)?, (*api)?)))?;
    let kind = probe.spec.kind;
    let help = if api == 3 {
        "use the v3 syntax, such as `etcdctl endpoint health` with `--cacert`, `--cert` and `--key`"
    } else {
        "set `ETCDCTL_API=3` in the container's environment"
    };
    Some(
        Diagnostic::error(
            member,
            format!(
                "the {kind} uses `{word}`, which `etcdctl` lacks in its v{api} API, so {}",
                kind.consequence()
            ),
        )
        .about("api")
        .label(word.span(), format!("not in the v{api} API"))
        .label(member.version_place, format!("speaks v{api} here"))
        .help(help),
    )
}

fn cannot_fail(member: &Member, probe: &Probe) -> Option<Diagnostic> {
    let split = probe
        .argv
        .iter()
        .position(|word| word.raw().starts_with('-') && word.raw().ends_with('c'))
        .is_some_and(|at| probe.argv.len() > at + 2);
    let help = if split {
        "the shell runs only the first word after `-c`: write the whole command as one item"
    } else {
        "let the check's exit status be the probe's"
    };
    probe.cannot_fail.then(|| {
        Diagnostic::warning(
            member,
            format!("the {} passes whatever etcd does", probe.spec.kind),
        )
        .about("cannot fail")
        .label(probe.spec.place, "cannot fail")
        .help(help)
    })
}
