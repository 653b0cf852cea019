use std::fmt;
use std::str::FromStr;

use smallvec::SmallVec;

use super::flags;

/// A release such as `3.5.21`, or a whole series such as `3.5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version {
    pub(crate) major: u32,
    pub(crate) minor: u32,
    pub(crate) patch: Option<u32>,
}

impl Version {
    pub(crate) const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self {
            major,
            minor,
            patch: Some(patch),
        }
    }

    pub(crate) fn series(self) -> (u32, u32) {
        (self.major, self.minor)
    }

    /// Whether this release has a change that first came in each of `firsts`, oldest series first.
    pub(super) fn has_backport(self, firsts: &[Self]) -> bool {
        firsts
            .iter()
            .any(|first| first.series() == self.series() && *first <= self)
            || firsts.last().is_some_and(|last| self >= *last)
    }

    /// Whether the flag table describes this version of etcd.
    pub(crate) fn is_tabled(self) -> bool {
        self.major == 3 && flags::series().contains(&self.minor)
    }

    /// The etcd releases that stand for `version`, newest first: a fault must hold in all of them.
    pub(super) fn candidates(version: Option<Self>) -> Vec<Self> {
        let ends = |minor: &u32| [Self::new(3, *minor, u32::MAX), Self::new(3, *minor, 0)];
        let series = flags::series().iter().rev();
        match version {
            Some(exact @ Self { patch: Some(_), .. }) if exact.is_tabled() => vec![exact],
            Some(whole) if whole.is_tabled() => ends(&whole.minor).into(),
            Some(older) if older.series() < (3, 3) => series.flat_map(ends).collect(),
            _ => series.filter(|minor| **minor >= 4).flat_map(ends).collect(),
        }
    }

    /// Whether every release that `version` may be has a change (see [`Self::has_backport`]), or
    /// none has it. `None` if they differ.
    pub(crate) fn all_have(version: Option<Self>, firsts: &[Self]) -> Option<bool> {
        if let Some(version) =
            version.filter(|version| version.patch.is_some() || !version.is_tabled())
        {
            return Some(version.has_backport(firsts));
        }
        let mut answers = Self::candidates(version)
            .into_iter()
            .map(|release| release.has_backport(firsts));
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)
    }
}

/// Reads `v3.5.21`, `3.5` or `3.5.21-debian-12-r4`.
impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.strip_prefix('v').unwrap_or(text);
        let bare = &bare[..bare.find(['-', '+', '_']).unwrap_or(bare.len())];
        let numbers: Option<SmallVec<[u32; 4]>> = bare.split('.').map(|n| n.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major, minor]) => Ok(Self {
                major,
                minor,
                patch: None,
            }),
            Some(&[major, minor, patch]) => Ok(Self::new(major, minor, patch)),
            _ => Err(format!(
                "`{text}` is not a version: write MAJOR.MINOR or MAJOR.MINOR.PATCH"
            )),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}
