//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::Parser;
use super::words::Within;
use super::{Part, Redirect, Target, Word};
use crate::shell::limits::Outcome;
use crate::value::Text;

const OPERATORS: [&str; 12] = [
    "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>",
];

/// A here-document whose body starts on the next line.
pub(super) struct PendingDocument {
    delimiter: String,
    literal: bool,
    strip_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// Reads any redirections, and the blanks around them.
    pub(super) fn redirects(&mut self, redirects: &mut Vec<Redirect>) -> Outcome {
        loop {
            self.blanks();
            let after = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &self.rest()[..self.rest().len() - after.len()];
            let Some(operator) = OPERATORS.into_iter().find(|sign| after.starts_with(sign)) else {
                return Ok(());
            };
            let both_outputs = operator.starts_with('&');
            if after.starts_with("<(")
                || after.starts_with(">(")
                || both_outputs && !digits.is_empty()
            {
                return Ok(());
            }
            self.at += digits.len() + operator.len();
            let descriptor = digits
                .parse()
                .unwrap_or(u32::from(!operator.starts_with('<')));
            redirects.push(Redirect {
                descriptor,
                target: self.target(operator)?,
            });
            if both_outputs {
                let target = Target::Duplicate(vec![Part::Bare("1".into())]);
                redirects.push(Redirect {
                    descriptor: 2,
                    target,
                });
            }
        }
    }

    fn target(&mut self, operator: &str) -> Outcome<Target> {
        self.blanks();
        let start = self.at;
        let word = self.required_word()?;
        Ok(match operator {
            "<<<" => Target::HereString(word),
            "<<" | "<<-" => self.announce_document(start, operator == "<<-"),
            "<&" | ">&" => Target::Duplicate(word),
            "<" | "<>" => Target::Read(word),
            _ => Target::Write {
                path: word,
                append: operator.ends_with(">>"),
            },
        })
    }

    fn announce_document(&mut self, start: usize, strip_tabs: bool) -> Target {
        const QUOTES: [char; 3] = ['\'', '"', '\\'];
        let written = &self.source.raw()[start..self.at];
        let body = Rc::new(OnceCell::new());
        self.documents.push(PendingDocument {
            delimiter: written.replace(QUOTES, ""),
            literal: written.contains(QUOTES),
            strip_tabs,
            body: Rc::clone(&body),
        });
        Target::HereDocument(body)
    }

    pub(super) fn read_documents(&mut self) -> Outcome {
        for document in std::mem::take(&mut self.documents) {
            let mut text = Text::default();
            for mut line in self.rest().split_inclusive('\n') {
                self.at += line.len();
                if document.strip_tabs {
                    line = line.trim_start_matches('\t');
                }
                if line.strip_suffix('\n').unwrap_or(line) == document.delimiter {
                    break;
                }
                text.push(&self.source.part(line));
            }
            let body = if document.literal {
                vec![Part::Quoted(text)]
            } else {
                Parser::new(&text, self.depth).nested(|body| body.word(Within::Document))?
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }
}
