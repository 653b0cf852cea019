//! Sets of characters, as in `[a-z[:digit:]]`.

#[derive(Clone)]
pub(super) enum Set {
    One(char),
    Any,
    Ranges {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
}

impl Set {
    pub(super) fn contains(&self, c: char) -> bool {
        match self {
            Self::One(one) => *one == c,
            Self::Any => true,
            Self::Ranges { negated, ranges } => {
                ranges.iter().any(|&(low, high)| low <= c && c <= high) != *negated
            }
        }
    }

    /// Reads a bracket expression from just after its `[`, and says how many characters it took.
    pub(super) fn bracket(chars: &[char], negators: &str) -> Option<(Self, usize)> {
        const LONGEST: usize = 256;
        let chars = &chars[..chars.len().min(LONGEST)];
        let negated = negators.contains(*chars.first()?);
        let mut at = usize::from(negated);
        let mut ranges = Vec::new();
        loop {
            match chars[at..] {
                [']', ..] if !ranges.is_empty() => {
                    return Some((Self::Ranges { negated, ranges }, at + 1));
                }
                ['[', ':', ..] => {
                    let name: String = chars[at + 2..]
                        .iter()
                        .take_while(|c| c.is_ascii_lowercase())
                        .collect();
                    ranges.extend(class(&name)?);
                    at = (at + name.len() + 4).min(chars.len());
                }
                [low, '-', high, ..] if high != ']' => {
                    ranges.push((low, high));
                    at += 3;
                }
                [c, ..] => {
                    ranges.push((c, c));
                    at += 1;
                }
                [] => return None,
            }
        }
    }
}

/// The ranges of a class such as `[:digit:]`.
pub(super) fn class(name: &str) -> Option<Vec<(char, char)>> {
    let bounds = match name {
        "digit" => "09",
        "lower" => "az",
        "upper" => "AZ",
        "alpha" => "AZaz",
        "alnum" => "09AZaz",
        "word" => "09AZ__az",
        "xdigit" => "09AFaf",
        "space" => "\t\r  ",
        "blank" => "\t\t  ",
        "punct" => "!/:@[`{~",
        "print" => " ~",
        "graph" => "!~",
        "cntrl" => "\0\x1f\x7f\x7f",
        _ => return None,
    };
    Some(
        bounds
            .as_bytes()
            .chunks(2)
            .map(|pair| (pair[0].into(), pair[1].into()))
            .collect(),
    )
}
