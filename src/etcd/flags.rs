//! The flag table, from `rules/data/flags.tsv`.

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Version;
use crate::value::is_secret_name;

/// One row. A cell `3.4.0:a;3.5.0:b` means `a` from 3.4.0 and `b` from 3.5.0.
#[derive(Debug)]
pub(crate) struct Flag {
    pub(crate) name: &'static str,
    pub(super) is_secret: bool,
    ty: &'static str,
    default: &'static str,
    /// The first release of each series that has it.
    since: Vec<Version>,
    pub(crate) removed_in: Option<Version>,
    replacement: &'static str,
    config_key: &'static str,
    config_type: &'static str,
}

struct Table {
    /// The minor versions of etcd 3 that the table covers, oldest first.
    series: Vec<u32>,
    flags: Vec<Flag>,
    positions: HashMap<&'static str, usize>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut rows = include_str!("../../rules/data/flags.tsv").lines();
    let columns: Vec<_> = rows.next().unwrap_or_default().split('\t').collect();
    let series_of = |column: &&str| column.strip_prefix("since_3.")?.parse().ok();
    let since: Vec<_> = columns.iter().map(series_of).collect();
    let wanted = [
        "name",
        "type",
        "default",
        "removed_in",
        "replacement",
        "config_key",
        "config_type",
    ]
    .map(|name| columns.iter().position(|column| *column == name));
    let version = |cell: &str| if cell == "-" { None } else { cell.parse().ok() };
    let flag = |row: &'static str| {
        let cells: SmallVec<[_; 16]> = row.split('\t').collect();
        let [
            name,
            ty,
            default,
            removed_in,
            replacement,
            config_key,
            config_type,
        ] = wanted.map(|at| at.and_then(|at| cells.get(at).copied()).unwrap_or_default());
        let firsts = cells
            .iter()
            .zip(&since)
            .filter(|(_, series)| series.is_some());
        Flag {
            name,
            is_secret: is_secret_name(name),
            ty,
            default,
            since: firsts.filter_map(|(cell, _)| version(cell)).collect(),
            removed_in: version(removed_in),
            replacement,
            config_key,
            config_type,
        }
    };
    let mut flags: Vec<_> = rows.map(flag).collect();
    flags.sort_by_key(|flag| flag.name);
    Table {
        series: since.into_iter().flatten().collect(),
        positions: flags.iter().map(|flag| flag.name).zip(0..).collect(),
        flags,
    }
});

pub(super) fn series() -> &'static [u32] {
    &TABLE.series
}

/// The variable that sets a flag: `ETCD_DATA_DIR` for `data-dir`.
pub(crate) fn variable_name(flag: &str) -> String {
    let upper = flag.chars().map(|c| {
        if c == '-' {
            '_'
        } else {
            c.to_ascii_uppercase()
        }
    });
    "ETCD_".chars().chain(upper).collect()
}

fn cell_at(cell: &'static str, release: Version) -> &'static str {
    if !cell.starts_with("3.") || !cell.contains(':') {
        return cell;
    }
    let mut values = cell.split(';').filter_map(|part| part.split_once(':'));
    let first = values.next().map_or(cell, |(_, value)| value);
    values
        .rfind(|(since, _)| since.parse().is_ok_and(|since: Version| since <= release))
        .map_or(first, |(_, value)| value)
}

impl Flag {
    pub(super) fn all() -> &'static [Self] {
        &TABLE.flags
    }

    /// The flag of this name in any release.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        TABLE.positions.get(name).map(|&at| &TABLE.flags[at])
    }

    /// The flag that a variable sets in any release.
    pub(crate) fn of_variable(variable: &str) -> Option<&'static Self> {
        let spell = |byte: u8| match byte {
            b'_' => Some('-'),
            b'-' | b'a'..=b'z' => None,
            _ => Some(byte.to_ascii_lowercase().into()),
        };
        let name: Option<String> = variable.strip_prefix("ETCD_")?.bytes().map(spell).collect();
        Self::named(&name?)
    }

    /// The flag of this release whose name is within `distance` typing mistakes of `name`.
    pub(super) fn nearest(name: &str, release: Version, distance: usize) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase().replace('_', "-");
        let candidates = Self::all().iter().filter(|flag| {
            flag.exists_in(release)
                && flag.ty != "ignored"
                && flag.name.len().abs_diff(name.len()) <= distance
                && has_letters_of(flag.name, &name, distance)
        });
        let scored = candidates.map(|flag| (strsim::damerau_levenshtein(flag.name, &name), flag));
        scored
            .filter(|(score, _)| *score <= distance)
            .min_by_key(|(score, _)| *score)
            .map(|(_, flag)| flag)
    }

    pub(crate) fn exists_in(&self, release: Version) -> bool {
        self.since
            .iter()
            .any(|since| since.series() == release.series() && *since <= release)
    }

    /// The first release after `release` that has it.
    pub(super) fn added_after(&self, release: Version) -> Option<Version> {
        self.since.iter().copied().find(|since| *since > release)
    }

    pub(super) fn ty(&self, release: Version) -> &'static str {
        cell_at(self.ty, release)
    }

    pub(super) fn default(&self, release: Version) -> &'static str {
        cell_at(self.default, release)
    }

    /// Whether it leaves the next argument alone.
    pub(super) fn is_switch(&self) -> bool {
        matches!(self.ty, "bool" | "ignored")
    }

    pub(crate) fn holds_urls(&self) -> bool {
        self.ty == "urls"
    }

    /// Its key in a config file, with dots for nesting, and that key's type.
    pub(super) fn config_key(&self, release: Version) -> Option<(&'static str, &'static str)> {
        let key = cell_at(self.config_key, release);
        (key != "-" && self.exists_in(release)).then(|| (key, cell_at(self.config_type, release)))
    }

    /// What to write in its place once it is removed.
    pub(crate) fn replacement(&self) -> Option<String> {
        match self.replacement.strip_prefix("gate:") {
            Some(gate) => Some(format!("--feature-gates={gate}=true")),
            None => (self.replacement != "-").then(|| self.replacement.to_owned()),
        }
    }

    /// The flag that is this one under a new name, taking the same values.
    pub(super) fn renamed(&self) -> Option<&'static Self> {
        let successor = Self::named(self.replacement.strip_prefix("--")?)?;
        (self.name.ends_with(successor.name)
            || self.name.ends_with("ca-file")
            || self.name == "log-output")
            .then_some(successor)
    }

    pub(super) fn gate(&self) -> Option<&'static str> {
        self.replacement.strip_prefix("gate:")
    }
}

/// Whether `known` lacks at most `spare` of the letters of `typed`. It rules out nearly every flag
/// at a small part of the cost of an edit distance.
fn has_letters_of(known: &str, typed: &str, spare: usize) -> bool {
    let mut letters = [0_i16; 256];
    known.bytes().for_each(|b| letters[usize::from(b)] += 1);
    let mut lacking = typed.bytes().filter(|&b| {
        letters[usize::from(b)] -= 1;
        b.is_ascii() && letters[usize::from(b)] < 0
    });
    lacking.nth(spare).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_can_be_missing_from_the_next_series() {
        let flag = Flag::named("tls-min-version").unwrap();
        let has = |minor, patch| flag.exists_in(Version::new(3, minor, patch));
        assert_eq!(
            [has(4, 24), has(4, 25), has(5, 7), has(5, 8)],
            [false, true, false, true]
        );
    }

    #[test]
    fn cells_change_with_the_release() {
        let flag = Flag::named("logger").unwrap();
        assert_eq!(flag.default(Version::new(3, 4, 9)), "capnslog");
        assert_eq!(flag.default(Version::new(3, 6, 0)), "zap");
    }
}
