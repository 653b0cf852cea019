//! The syntax of flag values, as Go parses them.

use super::{Flag, Reason, Refusal, Setting, Url, Version, gates};
use crate::value::Text;
use crate::yaml::split_radix;

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// `strconv.ParseInt` with base 0.
pub(super) fn integer(text: &str) -> Option<i128> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, body) = split_radix(digits);
    if digits.starts_with('_')
        || digits.ends_with('_')
        || digits.contains("__")
        || body.contains(['+', '-'])
    {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(&body.replace('_', ""), radix).ok()?);
    Some(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

/// `time.ParseDuration`, in nanoseconds.
pub(super) fn duration(text: &str) -> Option<f64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0.0);
    }
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !in_number(c))?);
        let (unit, after) = after.split_at(after.find(in_number).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1.0,
            "us" | "µs" | "μs" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            _ => return None,
        };
        total += number.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            return (total <= i64::MAX as f64).then_some(if text.starts_with('-') {
                -total
            } else {
                total
            });
        }
    }
}

/// A size as Kubernetes writes it (`8Gi`, `8G`, `8e9`), in bytes. etcd itself takes none of these.
pub(crate) fn quantity(text: &str) -> Option<u64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let unit = unit
        .strip_suffix('B')
        .filter(|unit| unit.ends_with('i'))
        .unwrap_or(unit);
    let (prefix, base) = unit
        .strip_suffix('i')
        .map_or((unit, 1000f64), |prefix| (prefix, 1024.0));
    let power = ["", "K", "M", "G", "T", "P"]
        .iter()
        .position(|known| *known == prefix || (*known, prefix) == ("K", "k"))?;
    let bytes = number.parse::<f64>().ok()? * base.powi(power as i32);
    (bytes >= 0.0 && bytes < i64::MAX as f64 && bytes.fract() == 0.0).then_some(bytes as u64)
}

/// Whether a number fits a flag of this type.
pub(super) fn fits(ty: &str, number: i128) -> bool {
    match ty {
        "uint32" => u32::try_from(number).is_ok(),
        "uint" | "uint64" => u64::try_from(number).is_ok(),
        _ => i64::try_from(number).is_ok(),
    }
}

/// Checks a flag's or variable's value against the flag's type.
pub(super) fn check(flag: &Flag, setting: &Setting, release: Version) -> Option<Refusal> {
    let ty = flag.ty(release);
    if ty.starts_with("urls") {
        return check_urls(setting, ty == "urls-or-star", release);
    }
    let text = setting.value.known()?;
    match ty {
        "bool" if boolean(text).is_none() => Some(Refusal::invalid(
            setting,
            "is not a boolean",
            "write `true` or `false`",
        )),
        "int" | "int64" | "uint" | "uint32" | "uint64" => {
            let signed = ty.starts_with('u') && text.starts_with(['+', '-']);
            (signed || !integer(text).is_some_and(|number| fits(ty, number)))
                .then(|| not_an_integer(setting))
        }
        "duration" if duration(text).is_none() => Some(Refusal::invalid(
            setting,
            "is not a duration",
            "give a number with a unit of `ms`, `s`, `m` or `h`, such as `30s`",
        )),
        "gates" => gates::check(setting, release),
        _ => {
            let (kind, choices) = ty.strip_suffix(')')?.split_once('(')?;
            let allowed = |value: &str| choices.split('|').any(|choice| choice == value);
            let valid = if kind == "enum-list" {
                text.split(',').all(allowed)
            } else {
                allowed(text)
            };
            (!valid).then(|| {
                Refusal::invalid(
                    setting,
                    "is not one of its choices",
                    format!("write `{}`", choices.replace('|', "` or `")),
                )
            })
        }
    }
}

pub(super) fn not_an_integer(setting: &Setting) -> Refusal {
    let text = setting.value.raw();
    let is_size = setting.name.ends_with("-bytes") || text.contains("e+");
    let meant = quantity(text).filter(|_| is_size && !setting.value.is_secret());
    let help = match meant {
        Some(number) => format!(
            "write {number}; in Helm values, quote it so that it is not rendered as a float"
        ),
        None if matches!(setting.name, "heartbeat-interval" | "election-timeout") => {
            "write the milliseconds as a plain number".to_owned()
        }
        None => "write a plain whole number, without a unit".to_owned(),
    };
    let correction = meant.map(|number| (setting.value.clone(), number.to_string()));
    Refusal {
        correction,
        ..Refusal::invalid(setting, "is not an integer that etcd accepts", help)
    }
}

pub(super) fn check_urls(
    setting: &Setting,
    star_allowed: bool,
    release: Version,
) -> Option<Refusal> {
    if setting.value.raw() == if star_allowed { "*" } else { "" } {
        return None;
    }
    setting.value.split(',').find_map(|item| {
        Url::parse(&item, release)
            .err()
            .map(|problem| invalid_url(setting, &item, problem))
    })
}

pub(super) fn invalid_url(setting: &Setting, item: &Text, problem: &str) -> Refusal {
    Refusal::of_value(
        Reason::InvalidUrl,
        setting,
        item,
        problem,
        "write each URL as `http://host:port` or `https://host:port`, with commas between them",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_follow_go() {
        assert_eq!(
            ["0x2710", "10_000", "010", "-5"].map(integer),
            [Some(10_000), Some(10_000), Some(8), Some(-5)]
        );
        assert_eq!(
            ["8Gi", "08000", "", "1_", "8.5e+09", "5\n"].map(integer),
            [None; 6]
        );
    }

    #[test]
    fn durations_need_a_unit_except_zero() {
        assert_eq!(
            ["0", "1h30m", "1.5s"].map(duration),
            [Some(0.0), Some(5400e9), Some(1.5e9)]
        );
        assert_eq!(["5", "1d", "", "s", "1h5"].map(duration), [None; 5]);
    }

    #[test]
    fn quantities_are_exact_or_nothing() {
        assert_eq!(
            ["8Gi", "2G", "8.589934592e+09", "8GB"].map(quantity),
            [Some(8 << 30), Some(2_000_000_000), Some(8 << 30), None]
        );
    }
}
