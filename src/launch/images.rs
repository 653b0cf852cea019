//! What is known of an image, from its name and `rules/data/images.tsv`.

use std::sync::LazyLock;

use crate::etcd::Version;
use crate::k8s::Image;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Built by etcd or Kubernetes: the binaries and little else.
    Upstream,
    Bitnami,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ImageFacts {
    /// Set for the images whose content we know, and for mirrors of them.
    pub(crate) family: Option<Family>,
    /// Whether its name says that it is an etcd server.
    pub(crate) is_etcd: bool,
    /// From its tag.
    pub(crate) version: Option<Version>,
    pub(crate) lacks_shell: bool,
    /// It has etcd as its default command and no entrypoint, so `args` alone replace etcd.
    pub(crate) lacks_entrypoint: bool,
    /// When its tag was removed from the registry.
    pub(crate) withdrawn: Option<&'static str>,
}

struct Row {
    repository: &'static str,
    /// What a mirror keeps of it: the path, if there is more to that than `etcd`.
    path: &'static str,
    cells: Vec<&'static str>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = include_str!("../../rules/data/images.tsv")
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once('\t'));
    let row = |(repository, cells): (&'static str, &'static str)| {
        let path = repository
            .split_once('/')
            .map(|(_, path)| path)
            .filter(|path| path.contains('/'));
        Row {
            repository,
            path: path.unwrap_or(repository),
            cells: cells.split('\t').collect(),
        }
    };
    rows.map(row).collect()
});

impl ImageFacts {
    pub(crate) fn of(image: &Image) -> Self {
        let name = ["-amd64", "-arm64", "-server", "-rhel8", "-rhel9", "-fips"]
            .iter()
            .fold(image.name(), |name, end| {
                name.strip_suffix(end).unwrap_or(name)
            });
        let is_etcd = name == "etcd" || name.ends_with("-etcd") || name.ends_with("_etcd");
        let version = Self::tagged(image).filter(|_| is_etcd);
        let mut facts = Self {
            is_etcd,
            version,
            ..Self::default()
        };
        for Row {
            repository,
            path,
            cells,
        } in ROWS.iter()
        {
            let mut cells = cells.iter().copied();
            let mut cell = || cells.next().filter(|cell| *cell != "-");
            if !image
                .repository
                .strip_suffix(path)
                .is_some_and(|mirror| mirror.is_empty() || mirror.ends_with('/'))
            {
                continue;
            }
            facts.family = cell().map(|family| {
                if family == "bitnami" {
                    Family::Bitnami
                } else {
                    Family::Upstream
                }
            });
            let no_shell_from = cell().and_then(|from| from.parse::<Version>().ok());
            facts.lacks_shell = no_shell_from
                .zip(version)
                .is_some_and(|(from, version)| version >= from);
            let versioned =
                image.tag.starts_with(|c: char| c.is_ascii_digit()) && !image.has_digest;
            facts.withdrawn = cell().filter(|_| versioned && image.repository == *repository);
            facts.lacks_entrypoint = cell() == Some("no")
                && image.repository == *repository
                && version.is_some_and(|version| version.major >= 3);
        }
        facts
    }

    /// The etcd version that a tag would name.
    pub(super) fn tagged(image: &Image) -> Option<Version> {
        image
            .tag
            .parse()
            .ok()
            .filter(|version: &Version| matches!(version.major, 2 | 3))
    }

    /// Whether the image adds no settings of its own: etcd's, or a plain release under another name.
    pub(super) fn is_plain(&self, image: &Image) -> bool {
        // etcd tags its releases `v3.5.21`, and Kubernetes its builds `3.5.21-0`.
        let release = match image.tag.split_once('-') {
            Some((_, revision)) => revision.bytes().all(|b| b.is_ascii_digit()),
            None => image.tag.starts_with('v'),
        };
        self.family == Some(Family::Upstream)
            || (self.family.is_none() && self.version.is_some() && release)
    }
}
