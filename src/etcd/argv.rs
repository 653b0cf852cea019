//! The command line, as Go's `flag` package reads it.

use super::settings::Settings;
use super::{Flag, Reason, Refusal, Setting, Source, Version, values};
use crate::value::{Text, Unknown};

/// Applies `args`. Unlike etcd it reads on after a mistake, so that one run reports them all.
pub(super) fn apply(args: &[Text], settings: &mut Settings, refusals: &mut Vec<Refusal>) {
    let release = settings.release;
    let mut args = args.iter().peekable();
    let mut previous_switch = None;
    while let Some(arg) = args.next() {
        let after_switch = previous_switch.take();
        let (written, inline) = arg
            .split_once('=')
            .map_or_else(|| (arg.clone(), None), |(name, value)| (name, Some(value)));
        if let Some(why) = written.unknowns().find(|unknown| unknown.is_opaque()) {
            settings.forget_all(why);
            args.next_if(|next| !next.raw().starts_with('-'));
            continue;
        }
        let raw = written.raw();
        let name = raw
            .strip_prefix("--")
            .or(raw.strip_prefix('-'))
            .filter(|name| !name.is_empty());
        let Some(name) = name else {
            let stray = if arg.raw() == "--" {
                args.next()
            } else {
                Some(arg)
            };
            refusals.extend(stray.map(|stray| stray_argument(stray, after_switch)));
            continue;
        };
        let Some(flag) = Flag::named(name).filter(|flag| flag.exists_in(release)) else {
            refusals.push(unknown_flag(&written, &written.part(name), release));
            if inline.is_none() {
                args.next_if(|next| !next.raw().starts_with('-'));
            }
            // What it was meant to set would otherwise be judged at its default.
            if let Some(meant) =
                meant_flag(name, release).filter(|meant| settings.find(meant.name).is_none())
            {
                settings.insert(Setting::unknown(meant.name, Unknown::Runtime));
            }
            continue;
        };
        let value = match inline {
            Some(value) => value,
            None if flag.is_switch() => {
                previous_switch = Some(flag);
                Text::new("true", written.span())
            }
            None => match args.next() {
                Some(value) => value.clone(),
                None => {
                    let refusal = Refusal::new(
                        Reason::InvalidValue,
                        name,
                        format!("`--{name}` has no value"),
                        format!("write `--{name}=VALUE`"),
                    );
                    refusals.push(refusal.at(written.span(), "the last argument"));
                    continue;
                }
            },
        };
        let setting = Setting::new(flag, value, Source::Flag, written.span());
        refusals.extend(values::check(flag, &setting, release));
        if flag.holds_urls() && setting.value.is_empty() {
            // It changes nothing, but still counts as set.
            settings.insert(Setting {
                value: settings.get(flag.name).value,
                ..setting
            });
        } else if flag.name == "feature-gates"
            && let Some(Setting { mut value, .. }) = settings.take(flag.name)
        {
            // The one flag whose occurrences add up.
            value.push_str(",");
            value.push(&setting.value);
            settings.insert(Setting { value, ..setting });
        } else {
            settings.insert(setting);
        }
    }
}

fn stray_argument(arg: &Text, after_switch: Option<&Flag>) -> Refusal {
    let help = match (after_switch, arg.raw()) {
        (Some(flag), value) if values::boolean(value).is_some() && !arg.is_secret() => {
            format!(
                "a switch takes its value only after `=`: write `--{}={value}`",
                flag.name
            )
        }
        (_, program) if program.ends_with("etcd") => {
            "name the program in `command` or in `args`, not in both".to_owned()
        }
        (_, spaced)
            if spaced.trim_start().starts_with('-') && spaced.starts_with(char::is_whitespace) =>
        {
            "remove the space before the flag".to_owned()
        }
        _ => "remove it, or join it to its flag with `=`".to_owned(),
    };
    // Only the start is shown: the rest may be a value that was meant for a secret flag.
    let shown = arg
        .part(arg.raw().split_inclusive('=').next().unwrap_or_default())
        .brief();
    let message = if arg.is_empty() {
        "etcd exits on an empty argument".to_owned()
    } else {
        format!("etcd exits on the argument `{shown}`, which is not a flag")
    };
    Refusal {
        value: arg.clone(),
        ..Refusal::new(Reason::StrayArgument, &shown, message, help).at(arg.span(), "not a flag")
    }
}

fn meant_flag(name: &str, release: Version) -> Option<&'static Flag> {
    match Flag::named(name) {
        Some(flag) => flag.renamed().filter(|renamed| renamed.exists_in(release)),
        None => Flag::nearest(
            name.split_whitespace().next()?,
            release,
            1 + name.len().min(16) / 6,
        ),
    }
}

fn unknown_flag(written: &Text, name: &Text, release: Version) -> Refusal {
    let word = name.part(
        name.raw()
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default(),
    );
    let shown = word.brief();
    let stray = |message: String, help: String| {
        Refusal::new(Reason::StrayArgument, &shown, message, help)
            .at(written.span(), "etcd exits on this")
    };
    if matches!(name.raw(), "h" | "help") {
        return stray(
            format!("`{written}` makes etcd print its usage and exit"),
            "remove it".to_owned(),
        );
    }
    if word.len() < name.len() {
        return stray(
            format!("`--{shown}` and its value are one argument"),
            format!("write `--{shown}=VALUE`, or make the value an item of its own"),
        );
    }
    let meant = meant_flag(name.raw(), release);
    let (message, help) = match Flag::named(name.raw()) {
        Some(flag) => match flag.added_after(release) {
            Some(since) => {
                let earlier = Flag::named(&format!("experimental-{shown}"))
                    .filter(|earlier| earlier.exists_in(release));
                let instead = earlier.map_or("remove it".to_owned(), |earlier| {
                    format!("write `--{}`", earlier.name)
                });
                (
                    format!("`--{shown}` needs etcd {since} or later"),
                    format!("{instead}, or use a newer image"),
                )
            }
            None => (
                format!(
                    "`--{shown}` was removed in etcd 3.{}",
                    flag.removed_in.unwrap_or(release).minor
                ),
                flag.replacement()
                    .map_or("remove it".to_owned(), |replacement| {
                        format!("write `{replacement}` instead")
                    }),
            ),
        },
        None => (
            format!("etcd has no flag `--{shown}`"),
            meant.map_or("remove it".to_owned(), |meant| {
                format!("did you mean `--{}`?", meant.name)
            }),
        ),
    };
    let correction = Flag::named(name.raw())
        .and(meant)
        .map(|renamed| (name.clone(), renamed.name.to_owned()));
    Refusal {
        correction,
        value: name.clone(),
        ..Refusal::new(Reason::UnknownFlag, &shown, message, help)
            .at(written.span(), "etcd exits on this")
    }
}
