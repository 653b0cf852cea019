//! The parser's position in a script.

use super::redirects::PendingDocument;
use crate::shell::limits::{MAX_DEPTH, Outcome, Stop, TOO_DEEP, give_up};
use crate::value::{Span, Text};

pub(super) struct Parser<'a> {
    pub(super) source: &'a Text,
    pub(super) at: usize,
    pub(super) depth: usize,
    pub(super) documents: Vec<PendingDocument>,
}

/// The length of the variable name that `text` starts with.
pub(in crate::shell) fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes()
        .take_while(|b| b.is_ascii_alphanumeric() || *b == b'_')
        .count()
}

pub(in crate::shell) fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

pub(super) fn ends_word(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')'
    )
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: &'a Text, depth: usize) -> Self {
        Self {
            source,
            at: 0,
            depth,
            documents: Vec::new(),
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.source.raw().get(self.at..).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub(super) fn take(&mut self, bytes: usize) -> Text {
        self.at += bytes;
        self.source.slice(self.at - bytes..self.at)
    }

    pub(super) fn take_char(&mut self) -> Text {
        self.take(self.peek().map_or(0, char::len_utf8))
    }

    pub(super) fn sees_keyword(&self, keyword: &str) -> bool {
        self.rest().strip_prefix(keyword).is_some_and(|after| {
            after.chars().next().is_none_or(ends_word) || after.starts_with("\\\n ")
        })
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        self.blanks();
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    pub(super) fn expect_keyword(&mut self, keyword: &str) -> Outcome {
        if self.keyword(keyword) {
            Ok(())
        } else {
            Err(self.missing(keyword))
        }
    }

    pub(super) fn expect(&mut self, text: &str) -> Outcome {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.missing(text))
        }
    }

    /// Skips spaces, line continuations and a comment.
    pub(super) fn blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.sees("#") {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub(super) fn blank_lines(&mut self) -> Outcome {
        self.blanks();
        while self.eat("\n") {
            self.read_documents()?;
            self.blanks();
        }
        Ok(())
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= MAX_DEPTH {
            return Err(give_up(TOO_DEEP, self.here()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Where the next character was written, or else the last one.
    pub(super) fn here(&self) -> Option<Span> {
        let raw = self.source.raw();
        let start = raw.floor_char_boundary(self.at.min(raw.len().saturating_sub(1)));
        self.source
            .slice(start..raw.ceil_char_boundary(start + 1))
            .span()
    }

    pub(super) fn missing(&self, token: &str) -> Stop {
        self.expected(&format!("`{token}`"))
    }

    pub(super) fn expected(&self, what: &str) -> Stop {
        give_up(
            &format!("cannot parse the script: expected {what}"),
            self.here(),
        )
    }
}
