use std::path::PathBuf;

use super::{diff, write};
use crate::cli::plan::Job;
use crate::engine::{Input, InputError, Report};
use crate::value::count;

/// What fixing came to.
pub(crate) struct Rewrites {
    pub(super) files: Vec<Rewrite>,
    /// The titles of the fixes that were left out.
    pub(super) refused: Vec<String>,
}

pub(super) struct Rewrite {
    /// Its position among the job's inputs.
    pub(super) index: usize,
    pub(super) path: PathBuf,
    pub(super) titles: Vec<String>,
    pub(super) before: Vec<u8>,
    pub(super) after: Input,
}

impl Rewrites {
    /// Saves the files, and hands `job` those that were saved.
    pub(crate) fn write(self, job: &mut Job, report: &mut Report) {
        self.note_refusals(report);
        for file in self.files {
            let name = file.after.name.clone();
            match write::replace(&file.path, &file.before, &file.after.bytes) {
                Ok(()) => {
                    report.notes.extend(
                        file.titles
                            .iter()
                            .map(|title| format!("fixed {name}: {title}")),
                    );
                    job.inputs[file.index] = file.after;
                }
                Err(error) => report.errors.push(InputError {
                    file: name,
                    line: None,
                    message: format!("cannot be rewritten, and is unchanged: {error}"),
                }),
            }
        }
    }

    pub(crate) fn diff(&self, report: &mut Report) -> String {
        self.note_refusals(report);
        report.notes.push(format!(
            "`--fix` would change {}",
            count(self.files.len(), "file")
        ));
        let diffs = self.files.iter().map(|file| {
            let name = &file.after.name;
            let patch = diff::unified(name, &file.before, &file.after.bytes);
            if patch.is_altered {
                let note =
                    format!("the diff of {name} hides a secret, so only `--fix` can apply it");
                report.notes.push(note);
            }
            patch.text
        });
        diffs.collect()
    }

    fn note_refusals(&self, report: &mut Report) {
        let note = |title| format!("not applied, since the result would not lint as well: {title}");
        report.notes.extend(self.refused.iter().map(note));
    }
}
