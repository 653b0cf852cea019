//! Finds every signature's phrases in one pass over a record.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem;

use super::records::Record;
use super::text::squeeze;
use crate::rules::{Guide, Kind, Signature};

/// The most that a `*` stands for. It keeps the work for each match bounded.
const LONGEST_GAP: usize = 600;

/// Which of a signature's lists a phrase is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Match,
    With,
    Until,
    Unless,
}

struct Phrase {
    signature: usize,
    role: Role,
    /// The squeezed text between the `*`s.
    pieces: Vec<Vec<u8>>,
    /// The longest piece, which is searched for first.
    anchor: usize,
}

/// A phrase in a record.
#[derive(Clone, Debug)]
pub(super) struct Hit {
    pub(super) signature: usize,
    pub(super) role: Role,
    /// In the squeezed record.
    pub(super) bytes: Range<usize>,
    /// Less is better: the more telling kind, then the longer phrase.
    weakness: (Kind, Reverse<usize>),
}

pub(super) struct Matcher<'a> {
    /// Each signature and its page.
    pub(super) signatures: Vec<(&'a Guide, &'a Signature)>,
    phrases: Vec<Phrase>,
    anchors: AhoCorasick,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(guides: &'a [Guide]) -> Result<Self, String> {
        let of = |guide: &'a Guide| guide.signatures.iter().map(move |found| (guide, found));
        let signatures: Vec<_> = guides.iter().flat_map(of).collect();
        let mut phrases = Vec::new();
        for (index, (_, signature)) in signatures.iter().enumerate() {
            for (role, texts) in [
                (Role::Match, &signature.phrases),
                (Role::With, &signature.with),
                (Role::Until, &signature.until),
                (Role::Unless, &signature.unless),
            ] {
                phrases.extend(texts.iter().map(|text| Phrase::new(index, role, text)));
            }
        }
        let anchors = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::DFA))
            .build(phrases.iter().map(|phrase| &phrase.pieces[phrase.anchor]))
            .map_err(|error| format!("the signatures cannot be used: {error}"))?;
        Ok(Self {
            signatures,
            phrases,
            anchors,
        })
    }

    /// In order. Where several signatures fit one line, only the best is given.
    pub(super) fn hits(&self, record: &Record<'_>) -> Vec<Hit> {
        let mut text = Vec::new();
        let mut line_ends = Vec::new();
        for line in &record.lines {
            squeeze(line, &mut text);
            line_ends.push(text.len());
        }
        let line_of = |at: usize| line_ends.partition_point(|end| *end <= at);

        let mut hits: Vec<Hit> = Vec::new();
        // The position in `hits` of the best match so far on this line.
        let mut best: Option<usize> = None;
        for found in self.anchors.find_overlapping_iter(&text) {
            let phrase = &self.phrases[found.pattern()];
            let Some(bytes) = phrase.around(found.range(), &text) else {
                continue;
            };
            let signature = self.signatures[phrase.signature].1;
            let length = phrase.pieces.iter().map(Vec::len).sum();
            let hit = Hit {
                signature: phrase.signature,
                role: phrase.role,
                bytes,
                weakness: (signature.kind, Reverse(length)),
            };
            // Whether a signature with a condition applies is known only at the end of the input.
            if hit.role != Role::Match || !signature.with.is_empty() {
                hits.push(hit);
                continue;
            }
            // A paste that lost its line ends has many messages on one line.
            let is_rival = |rival: &&mut Hit| {
                line_of(hit.bytes.start) <= line_of(rival.bytes.end - 1)
                    && hit.bytes.start <= rival.bytes.end + LONGEST_GAP
            };
            match best.and_then(|at| hits.get_mut(at)).filter(is_rival) {
                Some(rival) if hit.weakness < rival.weakness => *rival = hit,
                Some(_) => {}
                None => {
                    best = Some(hits.len());
                    hits.push(hit);
                }
            }
        }
        hits
    }
}

impl Phrase {
    fn new(signature: usize, role: Role, text: &str) -> Self {
        let squeezed = |piece: &str| {
            let mut bytes = Vec::new();
            squeeze(piece, &mut bytes);
            bytes
        };
        let pieces: Vec<_> = text.split('*').map(squeezed).collect();
        let longest = (0..pieces.len()).max_by_key(|at| pieces[*at].len());
        Self {
            signature,
            role,
            anchor: longest.unwrap_or(0),
            pieces,
        }
    }

    /// The whole phrase, if its other pieces lie around the anchor.
    fn around(&self, anchor: Range<usize>, text: &[u8]) -> Option<Range<usize>> {
        let Range { mut start, mut end } = anchor;
        for piece in self.pieces[..self.anchor].iter().rev() {
            let from = start.saturating_sub(LONGEST_GAP + piece.len());
            start = from + memmem::rfind(&text[from..start], piece)?;
        }
        for piece in &self.pieces[self.anchor + 1..] {
            let to = text.len().min(end + LONGEST_GAP + piece.len());
            end += memmem::find(&text[end..to], piece)? + piece.len();
        }
        Some(start..end)
    }
}
