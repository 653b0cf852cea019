//! `--config-file`: YAML, turned into JSON and decoded into typed fields.

use super::settings::Settings;
use super::{Dropped, Flag, Reason, Refusal, Setting, Source, Version, gates, values};
use crate::value::{Text, Unknown};
use crate::yaml::{self, Node, Type};

pub(super) struct ConfigFile {
    pub(super) settings: Settings,
    pub(super) refusals: Vec<Refusal>,
    pub(super) dropped: Vec<Dropped>,
}

/// Reads `content`, the file that `named_by` points to.
pub(super) fn read(content: &Text, named_by: &Setting, release: Version) -> ConfigFile {
    let mut file = ConfigFile {
        settings: Settings::new(release),
        refusals: Vec::new(),
        dropped: Vec::new(),
    };
    // An unknown that starts a line may be any keys.
    let hidden = content
        .raw()
        .lines()
        .find_map(|line| Unknown::from_char(line.trim_start().chars().next()?));
    match yaml::parse_embedded(content) {
        Ok(root) if hidden.is_none() && (root.is_mapping() || !root.is_set()) => {
            file.section(&root, "")
        }
        Err(error) if error.limit => file.settings.open = Some(Unknown::TooLarge),
        parsed => {
            file.settings.open = hidden.or(Some(Unknown::Runtime));
            if !content.is_opaque() {
                let (at, problem) = parsed
                    .err()
                    .map_or((0, "it is not a mapping".to_owned()), |error| {
                        (error.at, error.message)
                    });
                let line = content.part(
                    content
                        .raw()
                        .get(at..)
                        .and_then(|rest| rest.lines().next())
                        .unwrap_or_default(),
                );
                let message = format!(
                    "the config file `{}` is not valid YAML: {problem}",
                    named_by.value
                );
                let refusal = Refusal::new(
                    Reason::InvalidValue,
                    "config-file",
                    message,
                    "correct the file",
                );
                file.refusals.push(
                    refusal
                        .at(line.span(), "etcd exits on this")
                        .at(named_by.span(), "read from here"),
                );
            }
        }
    }
    if release.minor < 6
        && file.settings.open.is_none()
        && file.settings.find("auto-compaction-mode").is_none()
    {
        file.settings
            .insert(Setting::by_default("auto-compaction-mode", ""));
    }
    file
}

/// From 3.6 etcd reads some keys a second time, and does not expect null there.
fn needs_a_value(key: &str, release: Version) -> bool {
    let by_gate = Flag::named(key).is_some_and(|flag| flag.gate().is_some());
    (release.minor >= 6 && key == "peer-transport-security")
        || (release.minor == 6 && (by_gate || key == "experimental-snapshot-catch-up-entries"))
}

impl ConfigFile {
    fn section(&mut self, section: &Node, prefix: &str) {
        let release = self.settings.release;
        let keyed: Vec<_> = (Flag::all().iter())
            .filter_map(|flag| Some((flag, flag.config_key(release)?)))
            .collect();
        let keyed = || keyed.iter().copied();
        if prefix.is_empty() {
            let empty = section
                .entries()
                .filter(|(name, _, value)| !value.is_set() && needs_a_value(name, release));
            self.refusals.extend(empty.map(|(name, key, _)| {
                Refusal::new(
                    Reason::InvalidValue,
                    name,
                    format!("`{name}` in the config file has no value"),
                    "remove the key, or give it a value",
                )
                .at(key.span(), "etcd exits on this")
            }));
        }
        // The JSON in between has sorted keys, and of keys that differ in case the last wins.
        let mut entries: Vec<_> = section
            .entries()
            .filter(|(.., value)| value.is_set())
            .collect();
        entries.sort_by_key(|(name, ..)| *name);
        for (name, key, value) in entries {
            let path = format!("{prefix}{}", name.to_ascii_lowercase());
            let nested = format!("{path}.");
            if name.contains('.') {
                self.unread(key, &path);
            } else if let Some((flag, (_, ty))) = keyed().find(|(_, (known, _))| *known == path) {
                self.field(flag, ty, key, value);
            } else if !keyed().any(|(_, (known, _))| known.starts_with(&nested)) {
                self.unread(key, &path);
            } else if value.is_mapping() {
                self.section(value, &nested);
            } else if !value.text().is_opaque() {
                let refusal = Refusal::new(
                    Reason::InvalidValue,
                    &path,
                    format!("`{path}` in the config file is not a mapping"),
                    "put its keys below it, indented",
                );
                self.refusals
                    .push(refusal.at(key.span(), "etcd exits on this"));
            } else {
                self.settings.open = Some(Unknown::Runtime);
            }
        }
    }

    fn field(&mut self, flag: &'static Flag, ty: &str, key: &Node, value: &Node) {
        let release = self.settings.release;
        let mut setting = Setting::new(flag, value.text(), Source::ConfigFile, key.span());
        let whole = match value.ty() {
            Some(Type::Int(number)) => Some(number),
            Some(Type::Float(number)) if number.fract() == 0.0 && number.abs() < 1e21 => {
                Some(number as i128)
            }
            _ => None,
        };
        let is_string = |node: &Node| node.ty() == Some(Type::String);
        let respelled = match (ty, value.ty()) {
            _ if setting.value.is_opaque() => Ok(None),
            ("string", Some(Type::String)) => Ok(None),
            ("string", Some(_)) => Err(("is not a string", "put it in quotes")),
            ("string", None) => Err((
                "is not a string",
                "write it on one line, with commas between the items",
            )),
            ("bool", Some(Type::Bool(on))) => Ok(Some(setting.value.derive(&on.to_string()))),
            ("bool", _) => Err((
                "is not a boolean",
                "write `true` or `false`, without quotes",
            )),
            ("list", None)
                if value.is_sequence()
                    && value
                        .items()
                        .iter()
                        .all(|item| is_string(item) || !item.is_set()) =>
            {
                Ok(Some(Text::join(
                    &value.items().iter().map(Node::text).collect::<Vec<_>>(),
                    ",",
                )))
            }
            ("list", _) => Err(("is not a list of strings", "write it as `[first, second]`")),
            (_, _) => match whole.filter(|number| values::fits(flag.ty(release), *number)) {
                Some(number) => Ok(Some(setting.value.derive(&format!(
                    "{number}{}",
                    if ty == "integer-ns" { "ns" } else { "" }
                )))),
                None if ty == "integer-ns" => Err((
                    "is not a number",
                    "a config file takes durations as a number of nanoseconds",
                )),
                None if values::integer(setting.value.raw()).is_some() && is_string(value) => {
                    Err(("is a string, not a number", "remove the quotes"))
                }
                None => return self.refuse(values::not_an_integer(&setting), flag),
            },
        };
        match respelled {
            Err((problem, help)) if value.ty().is_none() => {
                let refusal = Refusal::new(
                    Reason::InvalidValue,
                    flag.name,
                    format!("{setting} in the config file {problem}"),
                    help,
                );
                return self.refuse(refusal.at(key.span(), "etcd exits on this"), flag);
            }
            Err((problem, help)) => {
                return self.refuse(Refusal::invalid(&setting, problem, help), flag);
            }
            Ok(respelled) => setting.value = respelled.unwrap_or(setting.value),
        }
        let flag_type = flag.ty(release);
        if setting.value.is_empty()
            && (flag_type.starts_with("urls")
                || flag_type.starts_with("enum")
                || (ty == "list" && value.items().is_empty()))
        {
            return;
        }
        self.refusals.extend(match flag.name {
            _ if flag_type.starts_with("urls") => {
                values::check_urls(&setting, flag_type == "urls-or-star", release)
            }
            "feature-gates" => gates::check(&setting, release),
            "initial-cluster-state" | "discovery-fallback" | "proxy" => {
                values::check(flag, &setting, release)
            }
            _ => None,
        });
        self.settings.insert(setting);
    }

    fn refuse(&mut self, refusal: Refusal, flag: &'static Flag) {
        self.refusals.push(refusal);
        self.settings
            .insert(Setting::unknown(flag.name, Unknown::Runtime));
    }

    fn unread(&mut self, key: &Node, path: &str) {
        let release = self.settings.release;
        let name = path.rsplit('.').next().unwrap_or(path);
        let meant =
            Flag::named(name).or_else(|| Flag::nearest(name, release, (name.len() / 6).min(2)));
        let help = match meant.map(|flag| (flag, flag.config_key(release))) {
            Some((_, Some((known, _)))) => match known.rsplit_once('.') {
                Some((section, key)) => format!("write it as `{key}` below `{section}`"),
                None => format!("write it as `{known}` at the top level"),
            },
            Some((flag, None)) if flag.exists_in(release) => {
                format!("`--{}` cannot be set in a config file", flag.name)
            }
            // etcd's own sample file keeps keys of flags that are gone.
            Some((flag, None))
                if flag.removed_in.is_some_and(|removed| removed <= release)
                    && flag.replacement().is_none() =>
            {
                return;
            }
            _ => "remove it, or correct its name".to_owned(),
        };
        let message = format!(
            "etcd does not read the key `{}` in its config file",
            key.text().brief()
        );
        self.dropped.push(Dropped {
            cause: path.to_owned(),
            message,
            help,
            place: key.span(),
        });
    }
}
