//! `ETCD_*` variables, which fill the flags that the command line leaves unset.

use super::settings::Settings;
use super::{Dropped, Flag, Reason, Refusal, Setting, Source, Version, values, variable_name};
use crate::value::{Environment, Unknown};

/// The flags that `env` sets in this release, empty ones included.
pub(super) fn settings(
    env: &Environment,
    release: Version,
) -> impl Iterator<Item = (&'static Flag, Setting)> {
    env.iter().filter_map(move |(name, value)| {
        let flag = Flag::of_variable(name).filter(|flag| flag.exists_in(release))?;
        let place = env.place(name);
        let source = if place.is_some() {
            Source::Variable
        } else {
            Source::Image
        };
        // Images often carry ETCD_VERSION, so from 3.5 it is discarded.
        (flag.name != "version" || release.minor < 5)
            .then(|| (flag, Setting::new(flag, value.clone(), source, place)))
    })
}

pub(super) fn apply(env: &Environment, settings: &mut Settings, refusals: &mut Vec<Refusal>) {
    let release = settings.release;
    for (flag, setting) in self::settings(env, release) {
        match settings.find(flag.name) {
            Some(given) if given.source == Source::Flag => {
                // An unknown value may come from a source that does not define the variable at all.
                if release.minor >= 4
                    && setting.source == Source::Variable
                    && !setting.value.has(Unknown::Unseen)
                    && !setting.value.has(Unknown::Runtime)
                {
                    refusals.push(conflict(given, &setting));
                }
            }
            _ if setting.value.is_empty() || flag.name == "config-file" => {}
            _ => {
                refusals.extend(values::check(flag, &setting, release));
                settings.insert(setting);
            }
        }
    }
    if env.may_hide("ETCD_") {
        settings.open = settings.open.or(Some(Unknown::Unseen));
    }
}

fn conflict(flag: &Setting, variable: &Setting) -> Refusal {
    let message =
        format!("{flag} and {variable} are both set, which stops etcd even if they agree");
    let help = format!(
        "keep one of them; if the variable only feeds the flag, rename it to something like `MY_{}`",
        variable_name(flag.name)
    );
    Refusal::new(Reason::FlagAndVariable, flag.name, message, help)
        .at(variable.place, "the variable")
        .at(flag.place, "the flag")
}

/// Variables that look meant for etcd, and that this release does not read.
pub(super) fn dropped(env: &Environment, release: Version) -> impl Iterator<Item = Dropped> {
    env.iter().filter_map(move |(name, value)| {
        let (prefix, tail) = name.split_at_checked(5)?;
        (prefix.eq_ignore_ascii_case("ETCD_") && !value.is_empty()).then_some(())?;
        let place = env.place(name)?;
        let (message, help) = match Flag::of_variable(name) {
            Some(flag) if flag.exists_in(release) => return None,
            Some(flag) => {
                let instead = flag.renamed().filter(|renamed| renamed.exists_in(release));
                let help = instead.map_or("remove it".to_owned(), |renamed| {
                    format!("rename it to `{}`", variable_name(renamed.name))
                });
                (
                    format!("`{name}` has no effect: this etcd has no `--{}`", flag.name),
                    help,
                )
            }
            None => {
                let meant =
                    variable_name(Flag::nearest(tail, release, (tail.len() / 7).min(2))?.name);
                if env.get(&meant).is_some() {
                    return None;
                }
                (
                    format!("etcd does not read `{name}`"),
                    format!("did you mean `{meant}`?"),
                )
            }
        };
        Some(Dropped {
            cause: name.to_owned(),
            message,
            help,
            place: Some(place),
        })
    })
}
