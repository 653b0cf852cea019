//! The syntax tree of POSIX sh with the common bash extensions, and its parser.

mod commands;
mod compound;
mod cursor;
mod parameters;
mod redirects;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

use super::limits::Stop;
use crate::value::{Span, Text};
use cursor::Parser;
pub(super) use cursor::{is_name, name_length};

/// The commands before the first syntax error, which a shell runs all the same, and that error.
pub(super) fn parse(source: &Text, depth: usize) -> (Block, Option<Stop>) {
    Parser::new(source, depth).script()
}

pub(super) type Block = Vec<Statement>;

/// Pipelines joined by `&&` and `||`.
pub(super) struct Statement {
    pub(super) first: Pipeline,
    /// Each runs if the success of what came before equals its flag.
    pub(super) rest: Vec<(bool, Pipeline)>,
    /// The `&` that sends it to the background.
    pub(super) background: Option<Text>,
}

pub(super) struct Pipeline {
    pub(super) negated: bool,
    pub(super) stages: Vec<Node>,
}

pub(super) struct Node {
    pub(super) kind: Box<Kind>,
    pub(super) redirects: Vec<Redirect>,
    pub(super) span: Option<Span>,
}

pub(super) enum Kind {
    Simple(Vec<Assignment>, Vec<Word>),
    /// `export`, `local` and the like, whose assignments are not split into words.
    Declaration(String, Vec<Declared>),
    Group(Block),
    Subshell(Block),
    If(Vec<(Block, Block)>, Block),
    Loop(Loop),
    For(Text, Option<Vec<Word>>, Block),
    Case(Word, Vec<Arm>),
    Function(String, Rc<Node>),
    Arithmetic(Word),
    Test(Test),
}

/// `while`, `until` and `for ((;;))`.
pub(super) struct Loop {
    pub(super) start: Word,
    pub(super) condition: Block,
    pub(super) until: bool,
    pub(super) body: Block,
    pub(super) step: Word,
}

pub(super) struct Arm {
    pub(super) patterns: Vec<Word>,
    pub(super) body: Block,
    pub(super) end: ArmEnd,
}

pub(super) enum ArmEnd {
    Done,
    FallThrough,
    TestNext,
}

/// The inside of `[[ ]]`.
pub(super) enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Unary(String, Word),
    Binary(Word, &'static str, Word),
}

pub(super) enum Declared {
    Word(Word),
    Assignment(Assignment),
}

pub(super) struct Assignment {
    pub(super) name: Text,
    pub(super) index: Option<Word>,
    pub(super) append: bool,
    pub(super) value: Assigned,
}

pub(super) enum Assigned {
    Scalar(Word),
    /// Elements, each with its `[key]=` if it has one.
    Array(Vec<(Option<Word>, Word)>),
}

pub(super) struct Redirect {
    pub(super) descriptor: u32,
    pub(super) target: Target,
}

pub(super) enum Target {
    Read(Word),
    Write {
        path: Word,
        append: bool,
    },
    Duplicate(Word),
    HereString(Word),
    /// Filled in when the parser reaches the end of the line.
    HereDocument(Rc<OnceCell<Word>>),
}

pub(super) type Word = Vec<Part>;

#[derive(Clone)]
pub(super) enum Part {
    Bare(Text),
    Quoted(Text),
    DoubleQuoted(Rc<Word>),
    Parameter(Rc<Parameter>),
    Substitution(Rc<Block>, Option<Span>),
    /// `<(...)`, or `>(...)` if it is not readable.
    Pipe {
        block: Rc<Block>,
        readable: bool,
    },
    Arithmetic(Rc<Word>),
}

pub(super) struct Parameter {
    pub(super) name: Text,
    pub(super) index: Option<Index>,
    pub(super) indirect: bool,
    pub(super) operation: Operation,
}

pub(super) enum Index {
    /// `[@]`, or `[*]` if joined.
    All {
        joined: bool,
    },
    One(Word),
}

pub(super) enum Operation {
    Value,
    Length,
    /// `-`, `=`, `?` or `+`; after a colon an empty value counts as unset.
    Default {
        sign: char,
        colon: bool,
        word: Word,
    },
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    Replace {
        which: Occurrence,
        pattern: Word,
        with: Word,
    },
    Slice(Word, Option<Word>),
    Case {
        upper: bool,
        all: bool,
    },
    Unsupported,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occurrence {
    First,
    Every,
    Prefix,
    Suffix,
}
