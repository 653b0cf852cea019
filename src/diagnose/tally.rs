//! Counts each signature's lines, and forgets the trouble that later lines show to have ended.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::Evidence;
use super::evidence::quote;
use super::matcher::{Matcher, Role};
use super::records::{Record, Records};
use super::subject::{Scope, Subject};
use crate::rules::{Guide, Signature};
use crate::value::count;

/// A text of up to this many records is an excerpt, in which someone chose each line.
const LONGEST_EXCERPT: usize = 25;

/// A signature that the input shows.
pub(super) struct Sighting {
    pub(super) evidence: Evidence,
    pub(super) subject: Subject,
    pub(super) count: usize,
    /// The position of its text among the inputs.
    pub(super) input: usize,
}

/// What all texts so far show. Signatures are known by their position in the matcher.
#[derive(Default)]
pub(super) struct Sightings {
    seen: BTreeMap<usize, Sighting>,
    /// The signatures whose `with` is met.
    enabled: HashSet<usize>,
    /// The signatures that were seen, and then their end.
    ended: BTreeSet<usize>,
    foreign_lines: usize,
    inputs: usize,
}

/// One signature's lines from one pod in one text.
#[derive(Default)]
struct Tally<'t> {
    first: Option<First<'t>>,
    count: usize,
    has_recovered: bool,
    is_excused: bool,
}

struct First<'t> {
    record: Rc<Record<'t>>,
    bytes: Range<usize>,
    subject: Subject,
}

impl Tally<'_> {
    fn is_noise(&self, signature: &Signature, records: usize) -> bool {
        let is_running = if signature.until.is_empty() {
            records > LONGEST_EXCERPT
        } else {
            self.has_recovered
        };
        self.is_excused || (is_running && self.count < signature.repeats)
    }
}

impl Sightings {
    /// Gives the number of lines.
    pub(super) fn read(&mut self, file: &str, text: &str, matcher: &Matcher<'_>) -> usize {
        let mut tallies: HashMap<(usize, Option<String>), Tally<'_>> = HashMap::new();
        let mut scope = Scope::default();
        let (mut records, mut lines) = (0, 0);
        for record in Records::new(text) {
            records += 1;
            lines += record.lines.len();
            scope.follow(&record);
            let hits = matcher.hits(&record);
            if hits.is_empty() {
                continue;
            }
            let subject = scope.subject_of(&record);
            let record = Rc::new(record);
            for hit in hits {
                let signature = matcher.signatures[hit.signature].1;
                let key = (hit.signature, subject.pod.clone());
                match hit.role {
                    Role::With if subject.is_foreign => {}
                    Role::With => _ = self.enabled.insert(hit.signature),
                    Role::Unless => tallies.entry(key).or_default().is_excused = true,
                    Role::Until => {
                        let tally = tallies.entry(key).or_default();
                        if tally.first.take().is_some() {
                            self.ended.insert(hit.signature);
                        }
                        tally.count = 0;
                        tally.has_recovered = true;
                    }
                    Role::Match if signature.generic && subject.is_foreign => {
                        self.foreign_lines += usize::from(signature.with.is_empty());
                    }
                    Role::Match => {
                        let tally = tallies.entry(key).or_default();
                        tally.count += 1;
                        tally.first.get_or_insert_with(|| First {
                            record: Rc::clone(&record),
                            bytes: hit.bytes,
                            subject: subject.clone(),
                        });
                    }
                }
            }
        }
        let standing = tallies.into_iter().filter_map(|((index, _), tally)| {
            let is_noise = tally.is_noise(matcher.signatures[index].1, records);
            Some((index, tally.count, tally.first.filter(|_| !is_noise)?))
        });
        self.keep(file, standing.collect());
        lines
    }

    /// Adds up the pods of one text. The earliest line is the evidence.
    fn keep(&mut self, file: &str, mut standing: Vec<(usize, usize, First<'_>)>) {
        standing.sort_by_key(|(_, _, first)| first.record.line);
        for (index, count, first) in standing {
            let sighting = self.seen.entry(index).or_insert_with(|| Sighting {
                evidence: quote(file, &first.record, first.bytes),
                subject: first.subject,
                count: 0,
                input: self.inputs,
            });
            sighting.count += count;
        }
        self.inputs += 1;
    }

    /// What was passed over, for someone who is told that nothing was found.
    pub(super) fn notes(&self, matcher: &Matcher<'_>) -> Vec<String> {
        let ended = self.ended.iter().map(|index| {
            let says = &matcher.signatures[*index].1.says;
            format!("later lines show that this has ended: {says}")
        });
        let foreign = (self.foreign_lines > 0).then(|| {
            format!(
                "passed over {} about pods without `etcd` in their name; \
                 if one runs etcd, pass its log or its `kubectl describe`",
                count(self.foreign_lines, "line")
            )
        });
        ended.chain(foreign).collect()
    }

    pub(super) fn into_causes<'a>(
        self,
        matcher: &Matcher<'a>,
    ) -> Vec<(&'a Guide, &'a Signature, Sighting)> {
        let causes = self.seen.into_iter().filter_map(|(index, sighting)| {
            let (guide, signature) = matcher.signatures[index];
            let applies = signature.with.is_empty() || self.enabled.contains(&index);
            applies.then_some((guide, signature, sighting))
        });
        causes.collect()
    }
}
