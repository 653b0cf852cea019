//! `awk` programs that print fields, such as `/pattern/ {print $1 "-" $NF}`.

use super::{Arguments, Attempt, Escapes, Fault, supported, unescape};
use crate::shell::machine::Machine;
use crate::shell::partial::{may_hide, undecided};
use crate::shell::regex::Regex;
use crate::value::Text;

enum Term {
    Literal(Text),
    Field(usize),
    /// `$NF` is zero.
    FromEnd(usize),
    FieldCount,
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let after = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - after.len()].parse().ok()?, after))
}

/// The pattern before the action, and what the action prints.
fn parse(program: &Text) -> Option<(&str, Vec<Term>)> {
    let (pattern, action) = program.raw().rsplit_once('{')?;
    let mut rest = action
        .trim_end()
        .strip_suffix('}')?
        .trim()
        .trim_end_matches(';')
        .strip_prefix("print")?;
    let mut terms = Vec::new();
    while let Some(next) = Some(rest.trim_start()).filter(|next| !next.is_empty()) {
        let term;
        (term, rest) = if let Some(after) = next.strip_prefix("$NF").or(next.strip_prefix("$(NF)"))
        {
            (Term::FromEnd(0), after)
        } else if let Some(after) = next.strip_prefix("$(NF") {
            let (back, after) = leading_number(after.trim_start().strip_prefix('-')?.trim_start())?;
            (Term::FromEnd(back), after.strip_prefix(')')?)
        } else if let Some(after) = next.strip_prefix('$') {
            leading_number(after).map(|(number, after)| (Term::Field(number), after))?
        } else if let Some(after) = next.strip_prefix("NF") {
            (Term::FieldCount, after)
        } else if let Some(after) = next.strip_prefix(',') {
            (Term::Literal(" ".into()), after)
        } else {
            let (literal, after) = next
                .strip_prefix('"')?
                .split_once('"')
                .filter(|(literal, _)| !literal.ends_with('\\'))?;
            (
                Term::Literal(unescape(&program.part(literal), Escapes::Format)),
                after,
            )
        };
        terms.push(term);
    }
    if terms.is_empty() {
        terms.push(Term::Field(0));
    }
    Some((pattern.trim(), terms))
}

/// What a term prints for a line, unless an unknown piece may hide a separator that moves it.
fn value(term: &Term, line: &Text, separator: Option<char>) -> Option<Text> {
    let fields: Vec<&str> = match separator {
        Some(separator) if !line.is_empty() => line.raw().split(separator).collect(),
        _ => line.raw().split_ascii_whitespace().collect(),
    };
    let are_clear = |fields: &[&str]| {
        !fields
            .iter()
            .any(|field| may_hide(field, |c| Some(c) == separator))
    };
    match *term {
        Term::Literal(ref text) => Some(text.clone()),
        Term::Field(0) => Some(line.clone()),
        Term::Field(number) => are_clear(&fields[..number.min(fields.len())])
            .then(|| line.part(fields.get(number - 1).unwrap_or(&""))),
        Term::FromEnd(back) => {
            let last = &fields[fields.len().checked_sub(back.checked_add(1)?)?..];
            are_clear(last).then(|| line.part(last[0]))
        }
        Term::FieldCount => are_clear(&fields).then(|| line.derive(&fields.len().to_string())),
    }
}

impl Machine<'_> {
    pub(super) fn awk(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = supported(Arguments::parse(arguments, "F:"))?;
        let (program, paths) = supported(parsed.operands.split_first())?;
        let (pattern, terms) = supported(parse(program))?;
        let separator = match *parsed.value('F').map_or(" ", Text::raw).as_bytes() {
            [b' '] => None,
            [c] | [b'\\', c @ b'.'] | [b'[', c, b']'] => Some(char::from(c)),
            _ => return Err(Fault::Unsupported),
        };
        let (mut regex, mut only_line) = (None, None);
        if let Some(source) = pattern
            .strip_prefix('/')
            .and_then(|rest| rest.strip_suffix('/'))
            .filter(|source| !source.contains('/'))
        {
            regex = Some(supported(Regex::new(
                source,
                true,
                false,
                &mut self.budget,
            )?)?);
        } else if !pattern.is_empty() {
            only_line = Some(supported(
                pattern
                    .replace(' ', "")
                    .strip_prefix("NR==")
                    .and_then(|number| number.parse::<usize>().ok()),
            )?);
        }
        let (lines, status) = self.input_lines(paths)?;
        let mut out = Vec::new();
        for (number, line) in (1..).zip(&lines) {
            self.budget
                .bytes(program.len() + terms.len() * (64 + 4 * line.len()))?;
            let matched = regex.as_ref().map_or(Ok(Some(true)), |regex| {
                regex.is_match(line.raw(), &mut self.budget)
            })?;
            if matched.ok_or_else(|| Fault::Undecided(undecided(line)))?
                && only_line.is_none_or(|only| only == number)
            {
                let values: Vec<Text> = terms
                    .iter()
                    .map(|term| value(term, line, separator).unwrap_or_else(|| undecided(line)))
                    .collect();
                out.push(Text::join(&values, ""));
            }
        }
        self.emit_lines(out, status)
    }
}
