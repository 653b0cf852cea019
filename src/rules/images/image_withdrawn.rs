use crate::k8s::Image;
use crate::launch::ImageFacts;
use crate::model::{Cluster, Member};
use crate::rules::Diagnostic;

pub(crate) fn check(member: &Member, _: &Cluster) -> Option<Diagnostic> {
    let workload = member.workload();
    let mut withdrawn = workload
        .containers()
        .chain(workload.init_containers())
        .filter_map(|container| {
            let image = Image::parse(container.get("image").as_str()?);
            Some((
                ImageFacts::of(&image).withdrawn?,
                container.get("image").span(),
                image,
            ))
        });
    let (when, place, image) = withdrawn.next()?;
    let legacy = format!("bitnamilegacy/{}", image.name());
    let switch = if image.name() == "etcd" {
        member.advice("image.repository", &legacy, format!("use `{legacy}`"))
    } else {
        format!("use `{legacy}`")
    };
    let diagnostic = Diagnostic::warning(
        member,
        format!(
            "`{}:{}` was removed from its registry in {when}, so a node without it cannot pull it",
            image.repository, image.tag
        ),
    )
    .label(place, "no longer published")
    .help(format!(
        "pull from a mirror of your own, or {switch}, which gets no updates"
    ));
    Some(
        withdrawn
            .take(3)
            .fold(diagnostic, |diagnostic, (_, place, _)| {
                diagnostic.label(place, "nor is this")
            }),
    )
}
