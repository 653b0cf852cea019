//! Groups, conditionals, loops and `[[ ]]`.

use super::cursor::{Parser, name_length};
use super::words::Within;
use super::{Arm, ArmEnd, Block, Kind, Loop, Node, Pipeline, Statement, Test, Word};
use crate::shell::limits::Outcome;

type Parsed = Outcome<Box<Kind>>;

const COMPARISONS: [&str; 15] = [
    "==", "=~", "=", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef",
];

impl Parser<'_> {
    /// How to parse the compound command that starts here, if one does.
    pub(super) fn compound(&mut self) -> Option<fn(&mut Self) -> Parsed> {
        Some(if self.sees_arithmetic() {
            |parser| Ok(Box::new(Kind::Arithmetic(parser.arithmetic()?)))
        } else if self.eat("(") {
            |parser| Ok(Box::new(Kind::Subshell(parser.parenthesized()?)))
        } else if self.keyword("{") {
            |parser| Ok(Box::new(Kind::Group(parser.block_until("}")?)))
        } else if self.keyword("if") {
            Self::conditional
        } else if self.keyword("while") {
            |parser| parser.while_loop(false)
        } else if self.keyword("until") {
            |parser| parser.while_loop(true)
        } else if self.keyword("for") {
            Self::for_loop
        } else if self.keyword("case") {
            Self::case
        } else if self.keyword("[[") {
            Self::double_brackets
        } else {
            return None;
        })
    }

    pub(super) fn parenthesized(&mut self) -> Outcome<Block> {
        let block = self.block()?;
        self.expect(")")?;
        Ok(block)
    }

    fn block_until(&mut self, keyword: &str) -> Outcome<Block> {
        let block = self.block()?;
        self.expect_keyword(keyword)?;
        Ok(block)
    }

    fn conditional(&mut self) -> Parsed {
        let mut branches = Vec::new();
        while branches.is_empty() || self.keyword("elif") {
            branches.push((self.block_until("then")?, self.block()?));
        }
        let otherwise = if self.keyword("else") {
            self.block()?
        } else {
            Block::new()
        };
        self.expect_keyword("fi")?;
        Ok(Box::new(Kind::If(branches, otherwise)))
    }

    fn while_loop(&mut self, until: bool) -> Parsed {
        Ok(Box::new(Kind::Loop(Loop {
            start: Word::new(),
            condition: self.block_until("do")?,
            until,
            body: self.block_until("done")?,
            step: Word::new(),
        })))
    }

    fn for_loop(&mut self) -> Parsed {
        self.blanks();
        if self.eat("((") {
            return self.counting_loop();
        }
        let name = self.take(name_length(self.rest()));
        if name.is_empty() {
            return Err(self.expected("a variable name"));
        }
        self.blank_lines()?;
        let mut words = self.keyword("in").then(Vec::new);
        if let Some(words) = &mut words {
            self.blanks();
            while self.sees_word() {
                words.push(self.word(Within::Command)?);
                self.blanks();
            }
        }
        Ok(Box::new(Kind::For(name, words, self.loop_body()?)))
    }

    fn counting_loop(&mut self) -> Parsed {
        let mut clause = |end| {
            self.blanks();
            let word = self.word(Within::Arithmetic)?;
            self.expect(end).map(|()| word)
        };
        let (start, test, step) = (clause(";")?, clause(";")?, clause("))")?);
        let mut condition = Block::new();
        if !test.is_empty() {
            let kind = Box::new(Kind::Arithmetic(test));
            let stages = vec![Node {
                kind,
                redirects: Vec::new(),
                span: self.here(),
            }];
            let first = Pipeline {
                negated: false,
                stages,
            };
            condition.push(Statement {
                first,
                rest: Vec::new(),
                background: None,
            });
        }
        let body = self.loop_body()?;
        Ok(Box::new(Kind::Loop(Loop {
            start,
            condition,
            until: false,
            body,
            step,
        })))
    }

    fn loop_body(&mut self) -> Outcome<Block> {
        self.blanks();
        self.eat(";");
        self.blank_lines()?;
        if self.keyword("{") {
            return self.block_until("}");
        }
        self.expect_keyword("do")?;
        self.block_until("done")
    }

    fn case(&mut self) -> Parsed {
        let subject = self.required_word()?;
        self.blank_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.blank_lines()?;
            if self.keyword("esac") {
                return Ok(Box::new(Kind::Case(subject, arms)));
            }
            arms.push(self.arm()?);
        }
    }

    fn arm(&mut self) -> Outcome<Arm> {
        self.eat("(");
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.eat("|") {
            patterns.push(self.required_word()?);
            self.blanks();
        }
        self.expect(")")?;
        let body = self.block()?;
        let end = if self.eat(";;&") {
            ArmEnd::TestNext
        } else if self.eat(";&") {
            ArmEnd::FallThrough
        } else if self.eat(";;") || self.sees_keyword("esac") {
            ArmEnd::Done
        } else {
            return Err(self.missing(";;"));
        };
        Ok(Arm {
            patterns,
            body,
            end,
        })
    }

    fn double_brackets(&mut self) -> Parsed {
        let test = self.test()?;
        self.expect("]]")?;
        Ok(Box::new(Kind::Test(test)))
    }

    fn test(&mut self) -> Outcome<Test> {
        let mut any = Vec::new();
        while any.is_empty() || self.eat("||") {
            let mut all = Vec::new();
            while all.is_empty() || self.eat("&&") {
                all.push(self.nested(Self::test_operand)?);
                self.blank_lines()?;
            }
            any.push(Test::All(all));
        }
        Ok(Test::Any(any))
    }

    fn test_operand(&mut self) -> Outcome<Test> {
        self.blank_lines()?;
        if self.keyword("!") {
            return Ok(Test::Not(Box::new(self.nested(Self::test_operand)?)));
        }
        if self.eat("(") {
            let test = self.test()?;
            return self.expect(")").map(|()| test);
        }
        if let [b'-', letter, b' ' | b'\t', ..] = self.rest().as_bytes()
            && letter.is_ascii_alphabetic()
        {
            let operator = self.take(2).raw().to_owned();
            return Ok(Test::Unary(operator, self.required_word()?));
        }
        let left = self.required_word()?;
        self.blanks();
        let Some(operator) = COMPARISONS.into_iter().find(|operator| self.eat(operator)) else {
            return Ok(Test::Unary("-n".to_owned(), left));
        };
        self.blanks();
        Ok(Test::Binary(left, operator, self.word(Within::Pattern)?))
    }
}
