//! A patch that shows no secret.

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use crate::engine::{self, Line};
use crate::report::visible;

const CONTEXT_LINES: usize = 3;

pub(super) struct Patch {
    pub(super) text: String,
    /// A changed line is not shown as it is, so the patch cannot be applied.
    pub(super) is_altered: bool,
}

/// Context is given up before a line is masked, since only true lines can be applied.
pub(super) fn unified(name: &str, before: &[u8], after: &[u8]) -> Patch {
    let (old, new) = (engine::lines(before), engine::lines(after));
    let mut patch = with_context(name, &old, &new, CONTEXT_LINES);
    for context in (0..CONTEXT_LINES).rev() {
        if patch.is_altered {
            patch = with_context(name, &old, &new, context);
        }
    }
    patch
}

fn with_context(name: &str, old: &[Line], new: &[Line], context: usize) -> Patch {
    let name = visible(name.trim_start_matches('/'));
    // `patch` reads a name up to the first blank, unless a tab ends it.
    let end = if name.contains(' ') { "\t" } else { "" };
    let mut patch = Patch {
        text: format!("--- a/{name}{end}\n+++ b/{name}{end}\n"),
        is_altered: false,
    };
    let [old_texts, new_texts] =
        [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| &line.text)));
    let steps = capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts);
    for hunk in group_diff_ops(steps, context) {
        patch.text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk
            .iter()
            .flat_map(|step| step.iter_changes(&old_texts, &new_texts))
        {
            let old_line = change.old_index().map(|index| &old[index]);
            if let Some(line) = old_line.or(change.new_index().map(|index| &new[index])) {
                patch.push(change.tag(), line);
            }
        }
    }
    patch
}

impl Patch {
    fn push(&mut self, tag: ChangeTag, line: &Line) {
        let body = line.masked.trim_end_matches(['\r', '\n']);
        let line_end = &line.masked[body.len()..];
        // Tabs and a byte order mark do no harm, and the patch needs them.
        let pieces = body.split_inclusive(['\t', '\u{feff}']).map(|piece| {
            let text = piece.trim_end_matches(['\t', '\u{feff}']);
            visible(text).into_owned() + &piece[text.len()..]
        });
        let shown = pieces.collect::<String>() + line_end;
        self.is_altered |= shown != line.text;
        self.text += &format!("{tag}{shown}");
        if !line_end.ends_with('\n') {
            self.text += "\n\\ No newline at end of file\n";
        }
    }
}
