use std::fmt;
use std::str::FromStr;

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
}

/// Reads `v3.5.21`, `3.5` or `3.5.21-debian-12-r4`.
impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.strip_prefix('v').unwrap_or(text);
        let numbers: Option<Vec<u32>> = bare
            .split(['-', '+', '_'])
            .next()
            .unwrap_or(bare)
            .split('.')
            .map(|n| n.parse().ok())
            .collect();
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
