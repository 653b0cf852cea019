//! The part of a source line that is worth showing.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::wrap;
use crate::engine::Label;
use crate::report::visible;

const ELLIPSIS: char = '…';
/// The `╰── ` before a label's text.
const POINTER: usize = 4;
/// A label is folded rather than given more room than this at the cost of the line's start.
const LABEL_ROOM: usize = 38;
/// The least that is worth showing of a label's text, or of the text just before a mark.
const GLIMPSE: usize = 8;

/// One source line, cut to fit, and its label.
pub(super) struct Window {
    pub(super) text: String,
    /// The marked bytes of `text`.
    pub(super) mark: Range<usize>,
    pub(super) mark_width: usize,
    /// Folded to fit.
    pub(super) label: Vec<String>,
}

impl Window {
    pub(super) fn new(label: &Label, width: usize) -> Self {
        let line: Vec<char> = visible(label.excerpt.trim_end()).chars().collect();
        let index = |column: usize| column.saturating_sub(label.excerpt_column).min(line.len());
        let start = index(label.location.column);
        let end = index(label.end_column).max(start + 1).min(line.len());
        let indent = line[..start].iter().take_while(|c| **c == ' ').count();
        let (before, marked, after) = (&line[indent..start], &line[start..end], &line[end..]);
        let is_whole = label.excerpt_column <= 1;

        let remark = visible(&label.text);
        let label_room = POINTER + wrap::width(&remark).min(LABEL_ROOM);
        let ellipsis_after = columns(after).min(1);
        let shown = shorten(
            marked,
            width
                - columns(before)
                    .min(width * 2 / 5)
                    .max(usize::from(!is_whole))
                - ellipsis_after,
        );
        let mark_width = wrap::width(&shown);
        // Most of what is left goes to the text before the mark, which names the setting.
        let spare = width.saturating_sub(mark_width + ellipsis_after);
        let before_room = (spare - columns(after).saturating_sub(1).min(spare / 3))
            .min(width.saturating_sub(mark_width / 2 + label_room));
        let mut text = lead_in(before, is_whole, before_room);
        let lead_width = wrap::width(&text);
        let hinge = lead_width + mark_width / 2;
        let mark = text.len()..text.len() + shown.len();
        text.push_str(&shown);
        let after_room = width.saturating_sub(lead_width + mark_width);
        if columns(after) <= after_room {
            text.extend(after);
        } else {
            text.extend(head(after, after_room.saturating_sub(1)));
            text.push(ELLIPSIS);
        }

        let room = width.saturating_sub(hinge + POINTER).max(GLIMPSE);
        Self {
            text,
            mark,
            mark_width,
            label: wrap::lines(&remark, room, room),
        }
    }
}

/// The text before a mark. If it must be cut, the key or flag at its start is kept where it fits.
fn lead_in(before: &[char], is_whole: bool, room: usize) -> String {
    if is_whole && columns(before) <= room.max(1) {
        return before.iter().collect();
    }
    let separator = before.iter().position(|c| matches!(c, '=' | ':'));
    let key = separator.map(|at| &before[..=at + usize::from(before.get(at + 1) == Some(&' '))]);
    let key = key.filter(|key| is_whole && columns(key) + GLIMPSE <= room);
    let key = key.unwrap_or_default();
    let rest = tail(before, room.saturating_sub(columns(key) + 1));
    key.iter().chain([&ELLIPSIS]).chain(rest).collect()
}

/// Takes the middle out of text that is wider than `room`.
fn shorten(text: &[char], room: usize) -> String {
    if columns(text) <= room {
        return text.iter().collect();
    }
    let front = head(text, room * 3 / 5);
    let back = tail(text, room - columns(front) - 1);
    front.iter().chain([&ELLIPSIS]).chain(back).collect()
}

fn columns(text: &[char]) -> usize {
    text.iter().filter_map(|c| c.width()).sum()
}

fn head(text: &[char], room: usize) -> &[char] {
    &text[..fitting(text.iter(), room)]
}

fn tail(text: &[char], room: usize) -> &[char] {
    &text[text.len() - fitting(text.iter().rev(), room)..]
}

fn fitting<'a>(text: impl Iterator<Item = &'a char>, room: usize) -> usize {
    let mut used = 0;
    text.take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= room
    })
    .count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use unicode_width::UnicodeWidthStr;

    use super::*;
    use crate::engine::Location;

    fn label(before: &str, marked: &str, after: &str, text: &str) -> Label {
        let column = before.chars().count() + 1;
        Label {
            text: text.to_owned(),
            location: Location {
                file: "a.yaml".into(),
                line: 1,
                column,
            },
            end_column: column + marked.chars().count(),
            excerpt: [before, marked, after].concat(),
            excerpt_column: 1,
            template: None,
        }
    }

    #[test]
    fn a_short_line_loses_only_its_indentation() {
        let window = Window::new(&label("    a: ", "b", " # c", "here"), 40);
        assert_eq!((window.text.as_str(), window.mark), ("a: b # c", 3..4));
    }

    #[test]
    fn a_wide_mark_loses_its_middle() {
        let marked = format!("start{}end", "x".repeat(900));
        let window = Window::new(&label("- --list=", &marked, "", "here"), 30);
        assert_eq!(window.text, "- --list=startxxxxxxx…xxxxxend");
    }

    #[test]
    fn a_far_mark_keeps_the_name_of_its_setting() {
        let before = format!("  - --list={}", "x".repeat(200));
        let window = Window::new(&label(&before, "mark", &"y".repeat(200), "here"), 36);
        assert_eq!(window.text, "- --list=…xxxxxxxxxxxmarkyyyyyyyyyy…");
    }

    proptest! {
        #[test]
        fn any_line_fits_and_shows_its_mark(
            before in "[ a:=界\t\u{1b}\u{301}]{0,200}",
            marked in "[b界]{0,200}",
            after in "[ c界]{0,200}",
            text in "(word ){0,20}",
            width in 25..200usize,
        ) {
            let window = Window::new(&label(&before, &marked, &after, &text), width);
            prop_assert!(window.text.width() <= width, "{}", window.text);
            let shown = &window.text[window.mark];
            if (1..width / 2).contains(&marked.width()) {
                prop_assert_eq!(shown, marked);
            }
        }
    }
}
