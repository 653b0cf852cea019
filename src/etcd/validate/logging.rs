//! Log settings.

use crate::etcd::{Config, Refusal};

const STREAMS: [&str; 4] = ["default", "stdout", "stderr", "systemd/journal"];

pub(super) fn check(config: &Config) -> impl Iterator<Item = Refusal> {
    [level, logger, format, outputs, rotation]
        .into_iter()
        .filter_map(|check| check(config))
}

fn level(config: &Config) -> Option<Refusal> {
    let level = config.given("log-level")?;
    let text = level.value.known()?;
    let strict = config.release().minor == 4;
    let levels = ["debug", "info", "warn", "error", "dpanic", "panic", "fatal"];
    let valid = if strict {
        levels.contains(&text)
    } else {
        text.is_empty() || levels.contains(&text.to_lowercase().as_str())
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
    let text = logger.value.known()?;
    (text != "zap" && !(text == "capnslog" && config.release().minor == 4))
        .then(|| Refusal::invalid(logger, "is not a logger of this etcd", "write `zap`"))
}

fn format(config: &Config) -> Option<Refusal> {
    let format = config.given("log-format")?;
    (!matches!(format.value.known()?, "" | "json" | "console"))
        .then(|| Refusal::invalid(format, "is not a log format", "write `json` or `console`"))
}

fn outputs(config: &Config) -> Option<Refusal> {
    let outputs = config.given("log-outputs")?;
    let mut items: Vec<_> = outputs.value.known()?.split(',').collect();
    items.dedup();
    if items.len() > 1 && items.contains(&"default") {
        return Some(Refusal::invalid(
            outputs,
            "combines `default` with another output",
            "write `stderr` instead of `default`",
        ));
    }
    let simple = matches!(items[..], [only] if STREAMS[..3].contains(&only));
    (!simple && config.get("logger").value.raw() == "capnslog").then(|| {
        Refusal::invalid(
            outputs,
            "needs the zap logger on etcd 3.4",
            "add `--logger=zap`",
        )
    })
}

fn rotation(config: &Config) -> Option<Refusal> {
    let rotation = config
        .given("enable-log-rotation")
        .filter(|rotation| rotation.is_on())?;
    let outputs = config.get("log-outputs");
    let files = outputs
        .value
        .known()?
        .split(',')
        .filter(|output| !STREAMS[..3].contains(output))
        .count();
    (files != 1).then(|| {
        Refusal::conflict(
            &[rotation, &outputs],
            format!("{rotation} needs exactly one file in `log-outputs`"),
            "name one log file, or turn rotation off",
        )
    })
}
