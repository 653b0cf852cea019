use crate::value::base_name;

/// An image reference.
#[derive(Clone, Debug, Default)]
pub(crate) struct Image {
    /// With its registry, such as `docker.io/bitnami/etcd`.
    pub(crate) repository: String,
    pub(crate) tag: String,
    pub(crate) has_digest: bool,
}

impl Image {
    pub(crate) fn parse(reference: &str) -> Self {
        let (named, digest) = reference
            .trim()
            .split_once('@')
            .unwrap_or((reference.trim(), ""));
        let (repository, tag) = named
            .rsplit_once(':')
            .filter(|(_, tag)| !tag.contains('/'))
            .unwrap_or((named, ""));
        let repository = match repository.split_once('/') {
            Some(("index.docker.io" | "registry-1.docker.io", path)) => format!("docker.io/{path}"),
            Some((registry, _)) if registry.contains(['.', ':']) || registry == "localhost" => {
                repository.to_owned()
            }
            _ => format!("docker.io/{repository}"),
        };
        Self {
            repository,
            tag: tag.to_owned(),
            has_digest: !digest.is_empty(),
        }
    }

    /// The last part of the repository.
    pub(crate) fn name(&self) -> &str {
        base_name(&self.repository)
    }
}
