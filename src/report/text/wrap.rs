//! Breaks sentences into lines, and never a command that someone will paste.

use unicode_width::UnicodeWidthStr;

/// The columns that text without control characters takes.
pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}

/// The first line has room for `first` columns and the others for `rest`. A word that is wider
/// than that overflows.
pub(super) fn lines(text: &str, first: usize, rest: usize) -> Vec<String> {
    let is_tidy = text.trim_ascii().len() == text.len() && !text.contains("  ");
    if text.len() <= first && is_tidy {
        return vec![text.to_owned()];
    }
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut room = first;
    for word in words(text) {
        let needed = width(word) + usize::from(!line.is_empty());
        let fits_below = lines.is_empty() && width(word) <= rest;
        if needed > room && (!line.is_empty() || fits_below) {
            lines.push(std::mem::take(&mut line));
            room = rest;
        }
        if !line.is_empty() {
            line.push(' ');
            room = room.saturating_sub(1);
        }
        line.push_str(word);
        room = room.saturating_sub(width(word));
    }
    lines.push(line);
    lines
}

/// Splits at spaces, except between backticks and after `--set`.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        match c {
            '`' => in_code = !in_code && text[at + 1..].contains('`'),
            ' ' if !in_code && !matches!(&text[start..at], "--set" | "--set-string") => {
                words.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::lines;

    #[test]
    fn commands_stay_whole() {
        assert_eq!(
            lines("run `etcdctl member add a` or pass --set a.b=c now", 12, 12),
            [
                "run",
                "`etcdctl member add a`",
                "or pass",
                "--set a.b=c",
                "now"
            ]
        );
    }

    #[test]
    fn a_lone_backtick_opens_nothing() {
        assert_eq!(lines("a ` b c d", 3, 3), ["a `", "b c", "d"]);
    }

    #[test]
    fn a_word_too_wide_for_the_first_line_starts_the_second() {
        assert_eq!(lines("abcdef g", 3, 10), ["", "abcdef g"]);
    }
}
