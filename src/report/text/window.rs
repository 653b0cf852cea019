//! The part of a source line that is worth showing.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::wrap;
use crate::engine::{Label, Location};
use crate::report::escape::{visible, visible_char};

const ELLIPSIS: char = '…';
/// The `╰── ` before a label's text.
const POINTER: usize = 4;
/// A label is folded rather than given more room than this at the cost of the line's start.
const LABEL_ROOM: usize = 36;
/// What stays of the text before a mark that is too wide to show whole.
const LEAD_IN: usize = 12;

/// One source line, cut to fit, and its label.
#[derive(Debug)]
pub(super) struct Window {
    pub(super) location: Location,
    pub(super) text: String,
    /// The marked bytes of `text`.
    pub(super) mark: Range<usize>,
    pub(super) label: String,
}

impl Window {
    pub(super) fn new(label: &Label, width: usize) -> Self {
        let line: Vec<char> = label.excerpt.trim_end().chars().map(visible_char).collect();
        let index = |column: usize| column.saturating_sub(label.excerpt_column).min(line.len());
        let start = index(label.location.column);
        let end = index(label.end_column).max(start + 1).min(line.len());
        let indent = line[..start].iter().take_while(|c| **c == ' ').count();
        let (before, marked, after) = (&line[indent..start], &line[start..end], &line[end..]);
        let is_whole = label.excerpt_column <= 1;

        let remark = visible(&label.text);
        let label_room = POINTER + remark.width().min(LABEL_ROOM);
        let mark_room = width - columns(before).min(LEAD_IN) - columns(after).min(1);
        let shown = shorten(marked, mark_room);
        let spare = width.saturating_sub(shown.width());
        let before_room = (spare
            - columns(after)
                .min(spare / 3)
                .max(columns(after).min(spare).min(1)))
        .min(width.saturating_sub(shown.width() / 2 + label_room));

        let mut text = match tail(before, before_room) {
            _ if before.is_empty() && is_whole => String::new(),
            all if all.len() == before.len() && is_whole => all.iter().collect(),
            _ => once_then(tail(before, before_room.saturating_sub(1))),
        };
        let hinge = text.width() + shown.width() / 2;
        let mark = text.len()..text.len() + shown.len();
        text.push_str(&shown);
        let after_room = width.saturating_sub(text.width());
        if columns(after) <= after_room {
            text.extend(after);
        } else {
            text.extend(head(after, after_room.saturating_sub(1)));
            text.push(ELLIPSIS);
        }
        if text.is_empty() {
            text.push(' ');
        }

        let room = width.saturating_sub(hinge + POINTER).max(LEAD_IN);
        Self {
            location: label.location.clone(),
            text,
            mark,
            label: wrap::lines(&remark, room, room).join("\n"),
        }
    }
}

fn once_then(rest: &[char]) -> String {
    std::iter::once(&ELLIPSIS).chain(rest).collect()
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
