//! Pasted logs, events and tables to their likely causes.

mod diagnosis;
mod evidence;
mod manifests;
mod matcher;
mod ranking;
mod records;
mod subject;
mod tally;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use diagnosis::{Cause, Diagnosis, Evidence, Explanation, Verdict};
pub(crate) use manifests::confirm;

use crate::rules::Guide;
use matcher::Matcher;
use tally::Sightings;

/// Reads texts one at a time, and keeps only their evidence.
pub(crate) struct Reader<'a> {
    guides: &'a [Guide],
    matcher: Matcher<'a>,
    sightings: Sightings,
    lines: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(guides: &'a [Guide]) -> Result<Self, String> {
        Ok(Self {
            guides,
            matcher: Matcher::new(guides)?,
            sightings: Sightings::default(),
            lines: 0,
        })
    }

    pub(crate) fn read(&mut self, file: &str, text: &str) {
        self.lines += self.sightings.read(file, text, &self.matcher);
    }

    /// `namespace` goes into the commands where the text names none.
    pub(crate) fn finish(&mut self, namespace: Option<&str>) -> Diagnosis {
        let notes = self.sightings.notes(&self.matcher);
        let found = std::mem::take(&mut self.sightings).into_causes(&self.matcher);
        let mut diagnosis = ranking::rank(found, self.guides, namespace);
        diagnosis.lines = std::mem::take(&mut self.lines);
        if diagnosis.causes.is_empty() {
            diagnosis.notes = notes;
        }
        diagnosis
    }
}
