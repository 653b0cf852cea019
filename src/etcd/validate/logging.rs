//! Log settings.

use serde_json::Value;

use crate::etcd::{Config, Refusal, Setting, Source};

const STREAMS: [&str; 3] = ["default", "stdout", "stderr"];
const JOURNAL: &str = "systemd/journal";

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    [level, logger, format, outputs, old_output, rotation]
        .into_iter()
        .filter_map(|check| check(config))
}

/// Whether it logs through capnslog, the default of 3.4, or `None` if that is unknown.
pub(super) fn uses_capnslog(config: &Config) -> Option<bool> {
    if config.release().minor != 4 {
        return Some(false);
    }
    Some(config.get("logger").value.known()? == "capnslog")
}

fn level(config: &Config) -> Option<Refusal> {
    let level = config.given("log-level")?;
    let text = level.value.known()?;
    let is_level =
        |text: &str| ["debug", "info", "warn", "error", "dpanic", "panic", "fatal"].contains(&text);
    let valid = match (config.release().minor, text.to_lowercase().as_str()) {
        (4, _) => is_level(text) || (config.get("debug").as_bool()? && uses_capnslog(config)?),
        (_, "") | (7.., "warning") => true,
        (_, lower) => is_level(lower),
    };
    (!valid).then(|| {
        Refusal::invalid(
            level,
            "is not a log level",
            "write `debug`, `info`, `warn`, `error`, `panic` or `fatal`",
        )
    })
}

fn logger(config: &Config) -> Option<Refusal> {
    let logger = config.given("logger")?;
    (logger.value.known()? != "zap" && !uses_capnslog(config)?)
        .then(|| Refusal::invalid(logger, "is not a logger of this etcd", "write `zap`"))
}

fn format(config: &Config) -> Option<Refusal> {
    let format = config.given("log-format")?;
    (!matches!(format.value.known()?, "" | "json" | "console"))
        .then(|| Refusal::invalid(format, "is not a log format", "write `json` or `console`"))
}

/// A flag holds a set of outputs, a config file a list.
fn items(outputs: &Setting) -> Option<Vec<&str>> {
    let mut items: Vec<_> = outputs.value.known()?.split(',').collect();
    if outputs.source != Source::ConfigFile {
        items.sort_unstable();
        items.dedup();
    }
    Some(items)
}

fn outputs(config: &Config) -> Option<Refusal> {
    let outputs = config.given("log-outputs")?;
    let items = items(outputs)?;
    let capnslog = uses_capnslog(config);
    if capnslog != Some(false) && !package_levels_parse(config)? {
        // etcd then stops setting up its log, and never looks at the outputs.
        return None;
    }
    if items.contains(&"") {
        return Some(Refusal::invalid(
            outputs,
            "names an empty output",
            "write `stderr`, `stdout` or a file, with no comma at either end",
        ));
    }
    if let Some(alone) = ["default", JOURNAL]
        .iter()
        .find(|alone| items.len() > 1 && items.contains(alone))
    {
        return Some(Refusal::invalid(
            outputs,
            &format!("combines `{alone}` with another output"),
            format!("write `stderr` instead of `{alone}`"),
        ));
    }
    let simple = matches!(items[..], [only] if STREAMS.contains(&only));
    (!simple && capnslog?).then(|| {
        Refusal::invalid(
            outputs,
            "needs the zap logger on etcd 3.4",
            "add `--logger=zap`",
        )
    })
}

fn package_levels_parse(config: &Config) -> Option<bool> {
    let is_level = |level: &str| {
        [
            "CRITICAL", "ERROR", "WARNING", "NOTICE", "INFO", "DEBUG", "TRACE",
        ]
        .contains(&level)
            || (level.len() == 1 && "CEWNIDT012345".contains(level))
    };
    let levels = config.get("log-package-levels").value;
    Some(
        levels.is_empty()
            || levels.known()?.split(',').all(|pair| {
                pair.split_once('=')
                    .is_some_and(|(_, level)| is_level(level))
            }),
    )
}

/// etcd 3.4 has both `log-output` and `log-outputs`, and fails to reconcile some pairs.
fn old_output(config: &Config) -> Option<Refusal> {
    let old = config
        .given("log-output")
        .filter(|_| config.release().minor == 4)?;
    let new = config.get("log-outputs");
    let (old_items, new_items) = (items(old)?, items(&new)?);
    if old_items.len() > 1 && old_items.len() >= new_items.len() {
        return Some(Refusal::invalid(
            old,
            "has several outputs",
            "set them in `log-outputs`, with `--logger=zap`",
        ));
    }
    (old_items == new_items && old_items != ["default"]).then(|| {
        Refusal::conflict(
            &[old, &new],
            format!("{old} and {new} set the same thing, and etcd refuses the pair"),
            format!("remove {old}"),
        )
    })
}

fn rotation(config: &Config) -> Option<Refusal> {
    let rotation = config
        .given("enable-log-rotation")
        .filter(|rotation| rotation.is_on())?;
    let outputs = config.get("log-outputs");
    let items = items(&outputs)?;
    let files = items
        .iter()
        .filter(|output| !STREAMS.contains(output))
        .count();
    if files > 1 || (files == 0 && items.len() == 1) {
        let message = format!("{rotation} needs exactly one file in `log-outputs`");
        return Some(Refusal::conflict(
            &[rotation, &outputs],
            message,
            "name one log file, or turn rotation off",
        ));
    }
    let options = config.given("log-rotation-config-json")?;
    let valid = match rotation_options(options.value.known()?) {
        // With no option at all, etcd crashes when it opens the file.
        Some(count) => count > 0 || files == 0,
        None => false,
    };
    let help = r#"write JSON such as `{"maxsize": 100, "maxbackups": 5, "compress": true}`"#;
    (!valid).then(|| Refusal::invalid(options, "is not a set of rotation options", help))
}

/// How many options the JSON sets, or `None` if it does not decode.
fn rotation_options(json: &str) -> Option<usize> {
    let options: Option<serde_json::Map<String, Value>> = serde_json::from_str(json).ok()?;
    options.iter().flatten().try_fold(0, |count, (key, value)| {
        let fits = match key.to_lowercase().as_str() {
            "maxsize" | "maxage" | "maxbackups" => value.is_i64(),
            "localtime" | "compress" => value.is_boolean(),
            "filename" => value.is_string(),
            _ => return Some(count),
        };
        (fits || value.is_null()).then_some(count + 1)
    })
}
