//! What etcd makes of its arguments, environment and config file.

use super::settings::Settings;
use super::{
    Config, Dropped, Reason, Refusal, Setting, Source, Version, argv, config_file, validate,
    variables,
};
use crate::value::{Environment, Text};

/// One way in which etcd is started.
pub(crate) struct Invocation<'a> {
    /// Without the program.
    pub(crate) args: &'a [Text],
    pub(crate) env: &'a Environment,
    /// The content of a file, which is unknown if it cannot be read.
    pub(crate) read: &'a dyn Fn(&Text) -> Text,
}

#[derive(Clone, Debug)]
pub(crate) struct Startup {
    pub(crate) config: Config,
    pub(crate) refusals: Vec<Refusal>,
    pub(crate) dropped: Vec<Dropped>,
}

impl Startup {
    /// Keeps only the faults that hold in every release that `version` may be.
    pub(crate) fn of(invocation: &Invocation, version: Option<Version>) -> Self {
        let mut releases = Version::candidates(version).into_iter();
        let mut best = Self::on(invocation, releases.next().unwrap_or(Version::new(3, 5, 0)));
        // The settings are those of the release that understands the most of them.
        let mut fewest = best.refusals.len();
        for release in releases {
            if fewest == 0 && best.dropped.is_empty() {
                break;
            }
            let other = Self::on(invocation, release);
            best.keep_common(&other);
            if other.refusals.len() < fewest {
                (fewest, best.config) = (other.refusals.len(), other.config);
            }
        }
        if let Some(version) = version.filter(|version| !version.is_tabled()) {
            let binds_names = version.series() < (3, 2);
            best.refusals.retain(|refusal| {
                refusal.reason != Reason::UnknownFlag
                    && !(binds_names && refusal.reason == Reason::ListenHostNotIp)
            });
            best.dropped
                .retain(|dropped| dropped.cause == "config-file");
        }
        best
    }

    /// What holds whichever of two branches of a script starts etcd.
    pub(crate) fn either(mut self, other: &Self) -> Self {
        self.keep_common(other);
        Self {
            config: Config::new(self.config.either(&other.config)),
            ..self
        }
    }

    fn keep_common(&mut self, other: &Self) {
        self.refusals.retain(|own| {
            other
                .refusals
                .iter()
                .any(|their| (own.reason, &own.subject) == (their.reason, &their.subject))
        });
        self.dropped
            .retain(|own| other.dropped.iter().any(|their| own.cause == their.cause));
    }

    fn on(invocation: &Invocation, release: Version) -> Self {
        const MAX_REPORTED: usize = 100;
        let (mut settings, mut refusals) = (Settings::new(release), Vec::new());
        argv::apply(invocation.args, &mut settings, &mut refusals);
        let from_variable = || {
            variables::settings(invocation.env, release)
                .map(|(_, setting)| setting)
                .find(|setting| setting.name == "config-file" && release.minor >= 4)
        };
        let named_by = settings
            .find("config-file")
            .filter(|file| !file.value.is_empty())
            .cloned()
            .or_else(from_variable);
        let mut dropped;
        if let Some(named_by) = named_by.filter(|file| !file.value.is_empty()) {
            let mut file =
                config_file::read(&(invocation.read)(&named_by.value), &named_by, release);
            let overruled = settings
                .iter()
                .cloned()
                .chain(variables::settings(invocation.env, release).map(|(_, setting)| setting));
            dropped = overruled
                .filter_map(|setting| overruled_by(&file.settings, &named_by, &setting))
                .collect::<Vec<_>>();
            dropped.append(&mut file.dropped);
            refusals.append(&mut file.refusals);
            if let Some(version) = settings.take("version") {
                file.settings.insert(version);
            }
            file.settings.insert(named_by);
            settings = file.settings;
        } else {
            variables::apply(invocation.env, &mut settings, &mut refusals);
            // A variable that only feeds an argument or another variable has done its job.
            let feeds = |name: &str| {
                let own: Vec<_> = invocation
                    .env
                    .get(name)
                    .into_iter()
                    .flat_map(Text::spans)
                    .take(1)
                    .collect();
                settings
                    .iter()
                    .flat_map(|setting| setting.value.spans())
                    .any(|span| {
                        own.iter()
                            .any(|own| own.start < span.end && span.start < own.end)
                    })
            };
            dropped = variables::dropped(invocation.env, release)
                .filter(|dropped| !feeds(&dropped.cause))
                .collect();
        }
        let config = Config::new(settings);
        validate::validate(&config, &mut refusals);
        refusals.truncate(MAX_REPORTED);
        dropped.truncate(MAX_REPORTED);
        Self {
            config,
            refusals,
            dropped,
        }
    }
}

/// With a config file, etcd drops every other flag and variable.
fn overruled_by(file: &Settings, named_by: &Setting, setting: &Setting) -> Option<Dropped> {
    let effective = file.get(setting.name);
    let same = setting.value.equals(&effective.value) != Some(false)
        || (setting.as_bool().is_some() && setting.as_bool() == effective.as_bool());
    let counts = setting.is_written()
        && !matches!(setting.name, "config-file" | "version")
        && !(setting.source == Source::Variable && setting.value.is_empty());
    (counts && !same).then(|| Dropped {
        cause: "config-file".to_owned(),
        message: format!(
            "{setting} is ignored, because etcd reads only its config file `{}`",
            named_by.value
        ),
        help: "move every flag and `ETCD_*` setting into the file, or do without the file"
            .to_owned(),
        place: setting.place,
    })
}
