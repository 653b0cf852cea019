//! Lists, pipelines and simple commands.

use std::rc::Rc;

use super::cursor::{Parser, ends_word, name_length};
use super::words::Within;
use super::{
    Assigned, Assignment, Block, Declared, Kind, Node, Pipeline, Redirect, Statement, Word,
};
use crate::shell::limits::{Outcome, Stop};

const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Parser<'_> {
    pub(super) fn script(&mut self) -> (Block, Option<Stop>) {
        let mut block = Block::new();
        let error = self.statements(&mut block).err();
        let unread = || (!self.rest().is_empty()).then(|| self.expected("a command"));
        (block, error.or_else(unread))
    }

    pub(super) fn block(&mut self) -> Outcome<Block> {
        let mut block = Block::new();
        self.nested(|parser| parser.statements(&mut block))?;
        Ok(block)
    }

    fn statements(&mut self, block: &mut Block) -> Outcome {
        loop {
            self.blank_lines()?;
            if self.at_block_end() {
                return Ok(());
            }
            let mut statement = self.statement()?;
            if self.sees("&") {
                statement.background = Some(self.take(1));
            } else if !(self.at_block_end() || self.eat(";") || self.sees("\n")) {
                return Err(self.expected("the end of the command"));
            }
            block.push(statement);
        }
    }

    fn at_block_end(&self) -> bool {
        self.rest().is_empty()
            || [")", ";;", ";&"].iter().any(|end| self.sees(end))
            || CLOSERS.iter().any(|closer| self.sees_keyword(closer))
    }

    fn statement(&mut self) -> Outcome<Statement> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while self.sees("&&") || self.sees("||") {
            let on_success = self.sees("&&");
            self.at += 2;
            self.blank_lines()?;
            rest.push((on_success, self.pipeline()?));
        }
        Ok(Statement {
            first,
            rest,
            background: None,
        })
    }

    fn pipeline(&mut self) -> Outcome<Pipeline> {
        let mut negated = false;
        if self.keyword("time") {
            self.keyword("-p");
        }
        while self.keyword("!") {
            negated = !negated;
        }
        let mut stages = Vec::new();
        loop {
            stages.push(self.command()?);
            if self.sees("||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(Pipeline { negated, stages });
            }
            self.blank_lines()?;
        }
    }

    fn command(&mut self) -> Outcome<Node> {
        self.blanks();
        let span = self.here();
        let mut redirects = Vec::new();
        let kind = if let Some(name) = self.function_header() {
            self.function(name)?
        } else if let Some(parse) = self.compound() {
            parse(self)?
        } else {
            self.simple(&mut redirects)?
        };
        self.redirects(&mut redirects)?;
        Ok(Node {
            kind,
            redirects,
            span,
        })
    }

    fn function(&mut self, name: String) -> Outcome<Box<Kind>> {
        self.blank_lines()?;
        // The body's own block counts as the level of nesting.
        let body = if self.sees("{") {
            self.command()
        } else {
            self.nested(Self::command)
        };
        Ok(Box::new(Kind::Function(name, Rc::new(body?))))
    }

    fn function_header(&mut self) -> Option<String> {
        let start = self.at;
        let announced = self.keyword("function");
        self.blanks();
        let rest = self.rest();
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_-:.".contains(c));
        let name = &rest[..length.unwrap_or(rest.len())];
        self.at += name.len();
        self.blanks();
        let after_name = self.at;
        let parentheses = self.eat("(") && {
            self.blanks();
            self.eat(")")
        };
        if name.is_empty() || !(announced || parentheses) {
            self.at = start;
            return None;
        }
        if !parentheses {
            self.at = after_name;
        }
        Some(name.to_owned())
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Outcome<Box<Kind>> {
        let (mut assignments, mut words) = (Vec::new(), Vec::new());
        self.redirects(redirects)?;
        while self.sees_assignment() {
            assignments.push(self.assignment()?);
            self.redirects(redirects)?;
        }
        if assignments.is_empty()
            && let Some(name) = DECLARATIONS.iter().find(|name| self.sees_keyword(name))
        {
            return self.declaration(name, redirects);
        }
        while self.sees_word() {
            words.push(self.word(Within::Command)?);
            self.redirects(redirects)?;
        }
        if assignments.is_empty() && words.is_empty() && redirects.is_empty() {
            return Err(self.expected("a command"));
        }
        Ok(Box::new(Kind::Simple(assignments, words)))
    }

    fn declaration(&mut self, name: &str, redirects: &mut Vec<Redirect>) -> Outcome<Box<Kind>> {
        self.at += name.len();
        let mut declared = Vec::new();
        self.redirects(redirects)?;
        while self.sees_word() {
            declared.push(if self.sees_assignment() {
                Declared::Assignment(self.assignment()?)
            } else {
                Declared::Word(self.word(Within::Command)?)
            });
            self.redirects(redirects)?;
        }
        Ok(Box::new(Kind::Declaration(name.to_owned(), declared)))
    }

    pub(super) fn sees_word(&self) -> bool {
        self.peek().is_some_and(|c| !ends_word(c)) || self.sees("<(") || self.sees(">(")
    }

    pub(super) fn required_word(&mut self) -> Outcome<Word> {
        self.blanks();
        if !self.sees_word() {
            return Err(self.expected("a word"));
        }
        self.word(Within::Command)
    }

    fn sees_assignment(&self) -> bool {
        let length = name_length(self.rest());
        length > 0 && starts_with_equals(&self.rest()[length..])
    }

    fn assignment(&mut self) -> Outcome<Assignment> {
        let name = self.take(name_length(self.rest()));
        let index = self.subscript()?;
        let append = self.eat("+");
        self.expect("=")?;
        let value = if self.eat("(") {
            Assigned::Array(self.elements()?)
        } else {
            Assigned::Scalar(self.word(Within::Command)?)
        };
        Ok(Assignment {
            name,
            index,
            append,
            value,
        })
    }

    pub(super) fn subscript(&mut self) -> Outcome<Option<Word>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let index = self.word(Within::Until("]"))?;
        self.expect("]")?;
        Ok(Some(index))
    }

    fn elements(&mut self) -> Outcome<Vec<(Option<Word>, Word)>> {
        let mut elements = Vec::new();
        loop {
            self.blank_lines()?;
            if self.eat(")") {
                return Ok(elements);
            }
            if self.sees("[") && starts_with_equals(self.rest()) {
                let key = self.subscript()?;
                self.expect("=")?;
                elements.push((key, self.word(Within::Command)?));
            } else {
                elements.push((None, self.required_word()?));
            }
        }
    }
}

/// Whether `=` or `+=` comes next, perhaps after a subscript.
fn starts_with_equals(mut text: &str) -> bool {
    const LONGEST_SUBSCRIPT: usize = 256;
    if text.starts_with('[') {
        let mut open = 0;
        let close = text.bytes().take(LONGEST_SUBSCRIPT).position(|b| {
            open += i32::from(b == b'[') - i32::from(b == b']');
            open == 0
        });
        text = close.map_or("", |close| &text[close + 1..]);
    }
    text.starts_with('=') || text.starts_with("+=")
}
