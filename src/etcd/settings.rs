//! The value of each flag, and where it came from.

use std::collections::BTreeMap;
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
    pub(super) fn new(
        name: &'static str,
        value: Text,
        source: Source,
        place: Option<Span>,
    ) -> Self {
        Self {
            name,
            value: value.guarded(name),
            source,
            place,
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
        self.value.equals(&Text::default()).map(|empty| !empty)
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
    pub(super) set: BTreeMap<&'static str, Setting>,
    /// Why flags that we did not see being set may be set all the same.
    pub(super) open: Option<Unknown>,
}

impl Settings {
    pub(super) fn new(release: Version) -> Self {
        Self {
            release,
            set: BTreeMap::new(),
            open: None,
        }
    }

    pub(super) fn insert(&mut self, setting: Setting) {
        self.set.insert(setting.name, setting);
    }

    /// The effective value: what was set, else unknown, else the default.
    pub(crate) fn get(&self, name: &'static str) -> Setting {
        if let Some(setting) = self.set.get(name) {
            return setting.clone();
        }
        let flag = Flag::named(name).filter(|flag| flag.exists_in(self.release));
        match (flag, self.open) {
            (Some(_), Some(why)) => Setting::unknown(name, why),
            _ => Setting {
                name,
                value: flag.map_or("", |flag| flag.default(self.release)).into(),
                source: Source::Default,
                place: None,
            },
        }
    }

    /// The setting, if the manifest or the image sets it.
    pub(crate) fn given(&self, name: &str) -> Option<&Setting> {
        self.set
            .get(name)
            .filter(|setting| setting.is_written() || setting.source == Source::Image)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.set.values()
    }

    /// What holds whichever of two branches of a script starts etcd.
    pub(super) fn either(&self, other: &Self) -> Self {
        let mut merged = Self {
            open: self.open.or(other.open),
            ..Self::new(self.release)
        };
        for &name in self.set.keys().chain(other.set.keys()) {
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
