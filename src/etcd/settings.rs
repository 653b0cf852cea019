//! The value of each flag, and where it came from.

use std::fmt;

use super::{Flag, Version, values, variable_name};
use crate::value::{Span, Text, Unknown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Flag,
    Variable,
    ConfigFile,
    /// Set by the image's entrypoint.
    Image,
    Default,
    Unknown,
}

impl Source {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Variable => "variable",
            Self::ConfigFile => "config file",
            Self::Image => "image",
            Self::Default => "default",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) name: &'static str,
    pub(crate) value: Text,
    pub(crate) source: Source,
    /// Where the flag, variable or key is named.
    pub(crate) place: Option<Span>,
}

impl Setting {
    pub(super) fn new(flag: &Flag, value: Text, source: Source, place: Option<Span>) -> Self {
        let value = match flag.is_secret {
            true => value.into_secret(),
            false => value.with_secrets_marked(),
        };
        Self {
            name: flag.name,
            value,
            source,
            place,
        }
    }

    pub(super) fn by_default(name: &'static str, value: &'static str) -> Self {
        Self {
            name,
            value: Text::fixed(value),
            source: Source::Default,
            place: None,
        }
    }

    pub(super) fn unknown(name: &'static str, why: Unknown) -> Self {
        Self {
            name,
            value: why.into(),
            source: Source::Unknown,
            place: None,
        }
    }

    /// Whether the manifest sets it.
    pub(crate) fn is_written(&self) -> bool {
        matches!(
            self.source,
            Source::Flag | Source::Variable | Source::ConfigFile
        )
    }

    /// The best place to point at: the value, else the name.
    pub(crate) fn span(&self) -> Option<Span> {
        self.value.span().or(self.place)
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        values::boolean(self.value.known()?)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.as_bool() == Some(true)
    }

    pub(crate) fn as_int(&self) -> Option<i128> {
        values::integer(self.value.known()?)
    }

    /// Whether it holds any text, or `None` if that is unknown.
    pub(crate) fn is_filled(&self) -> Option<bool> {
        self.value.is_filled()
    }
}

/// The setting's name as the user wrote it, in backticks.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Source::Variable | Source::Image => write!(f, "`{}`", variable_name(self.name)),
            Source::ConfigFile => write!(f, "`{}`", self.name),
            _ => write!(f, "`--{}`", self.name),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The release whose flags and defaults apply.
    pub(super) release: Version,
    /// Sorted by name.
    set: Vec<Setting>,
    /// Why flags that we did not see being set may be set all the same.
    pub(super) open: Option<Unknown>,
}

impl Settings {
    pub(super) fn new(release: Version) -> Self {
        Self {
            release,
            set: Vec::with_capacity(16),
            open: None,
        }
    }

    pub(super) fn insert(&mut self, setting: Setting) {
        match self.set.binary_search_by_key(&setting.name, |set| set.name) {
            Ok(at) => self.set[at] = setting,
            Err(at) => self.set.insert(at, setting),
        }
    }

    /// The setting, if anything has put it here. With so few, a scan beats a binary search.
    pub(super) fn find(&self, name: &str) -> Option<&Setting> {
        self.set.iter().find(|setting| setting.name == name)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Setting> {
        let at = self.set.iter().position(|setting| setting.name == name)?;
        Some(self.set.remove(at))
    }

    /// After an argument that may be any flags, of which the last occurrence wins.
    pub(super) fn forget_all(&mut self, why: Unknown) {
        for setting in &mut self.set {
            *setting = Setting::unknown(setting.name, why);
        }
        self.open = Some(why);
    }

    /// The effective value: what was set, else unknown, else the default.
    pub(crate) fn get(&self, name: &'static str) -> Setting {
        if let Some(setting) = self.find(name) {
            return setting.clone();
        }
        let flag = Flag::named(name).filter(|flag| flag.exists_in(self.release));
        match (flag, self.open) {
            (Some(_), Some(why)) => Setting::unknown(name, why),
            _ => Setting::by_default(name, flag.map_or("", |flag| flag.default(self.release))),
        }
    }

    /// The setting, if the manifest or the image sets it.
    pub(crate) fn given(&self, name: &str) -> Option<&Setting> {
        self.find(name)
            .filter(|setting| setting.is_written() || setting.source == Source::Image)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.set.iter()
    }

    /// What holds whichever of two branches of a script starts etcd.
    pub(super) fn either(&self, other: &Self) -> Self {
        let mut merged = Self {
            open: self.open.or(other.open),
            ..Self::new(self.release)
        };
        for name in self.iter().chain(other.iter()).map(|setting| setting.name) {
            let setting = self.get(name);
            let same = setting.value.raw() == other.get(name).value.raw();
            merged.insert(if same {
                setting
            } else {
                Setting::unknown(name, Unknown::Runtime)
            });
        }
        merged
    }
}
