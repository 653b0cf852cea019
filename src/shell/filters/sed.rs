//! `sed` with `s`, `d`, `p` and `q`.

use super::sed_script::{self, Action, Address, Instruction, Piece};
use super::{Arguments, Attempt, Fault, supported};
use crate::shell::limits::Budget;
use crate::shell::machine::{Machine, Status};
use crate::shell::partial::{line, runtime, undecided};
use crate::shell::pattern::Found;
use crate::shell::regex::Groups;
use crate::value::Text;

struct Edit<'a> {
    instructions: &'a [Instruction],
    quiet: bool,
    quit: bool,
    budget: &'a mut Budget,
}

impl Edit<'_> {
    fn all(&mut self, input: &Text) -> Attempt<Text> {
        let mut out = Text::default();
        let count = input.raw().split_terminator('\n').count();
        let mut numbered = true;
        for (number, text) in (1..).zip(input.raw().split_terminator('\n')) {
            let text = input.part(text);
            // An opaque piece may hold line breaks.
            numbered &= !text.is_opaque();
            match self.line(text.clone(), numbered.then_some(number), number == count)? {
                Some(printed) => printed
                    .into_iter()
                    .for_each(|printed| out.push(&line(printed))),
                None => out.push(&line(undecided(&text))),
            }
            if self.quit {
                return Ok(out);
            }
        }
        Ok(if input.raw().ends_with('\n') {
            out
        } else {
            out.part(out.raw().strip_suffix('\n').unwrap_or(out.raw()))
        })
    }

    /// What is printed for one line, or `None` if that is unknown.
    fn line(
        &mut self,
        mut text: Text,
        number: Option<usize>,
        last: bool,
    ) -> Attempt<Option<Vec<Text>>> {
        let mut printed = Vec::new();
        for Instruction {
            address,
            negated,
            action,
        } in self.instructions
        {
            self.budget.text(&text)?;
            let selected = match address {
                Address::Every => Some(true),
                Address::Lines(first, last) => {
                    number.map(|number| (*first..=*last).contains(&number))
                }
                Address::Last => (!text.is_opaque()).then_some(last),
                Address::Matching(regex) => regex.is_match(text.raw(), self.budget)?,
            };
            match (selected.map(|selected| selected != *negated), action) {
                (None, Action::Quit) => return Err(Fault::Undecided(undecided(&text))),
                (None, _) => return Ok(None),
                (Some(false), _) => {}
                (_, Action::Delete) => return Ok(Some(printed)),
                (_, Action::Print) => printed.push(text.clone()),
                (_, Action::Quit) => {
                    self.quit = true;
                    break;
                }
                (
                    _,
                    Action::Substitute {
                        regex,
                        with,
                        occurrence,
                        global,
                        print,
                    },
                ) => {
                    let groups = with.iter().any(|piece| matches!(piece, Piece::Group(1..)));
                    let most = if *global { usize::MAX } else { *occurrence };
                    let Found::Yes(matches) =
                        regex.find_all(text.raw(), most, groups, self.budget)?
                    else {
                        return Ok(None);
                    };
                    let chosen = matches.get(occurrence - 1..).unwrap_or_default();
                    text = self.replace(&text, chosen, with)?;
                    printed.extend((*print && !chosen.is_empty()).then(|| text.clone()));
                }
            }
        }
        printed.extend((!self.quiet).then_some(text));
        Ok(Some(printed))
    }

    fn replace(&mut self, text: &Text, matches: &[Groups], with: &[Piece]) -> Attempt<Text> {
        let (mut out, mut done) = (Text::default(), 0);
        for groups in matches {
            let group = |number: usize| groups.get(number).cloned().flatten().unwrap_or(0..0);
            out.push(&text.slice(done..group(0).start));
            for piece in with {
                let piece = match piece {
                    Piece::Literal(literal) => literal.clone(),
                    Piece::Group(number) => text.slice(group(*number)),
                };
                self.budget.text(&piece)?;
                out.push(&piece);
            }
            done = group(0).end;
        }
        out.push(&text.slice(done..text.len()));
        Ok(out)
    }
}

impl Machine<'_> {
    pub(super) fn sed(&mut self, arguments: &[Text]) -> Attempt {
        // Whatever follows `-i` in its word is the suffix of a backup.
        let is_in_place =
            |word: &Text| word.raw().starts_with("-i") || word.raw().starts_with("--in-place");
        let others: Vec<Text> = arguments
            .iter()
            .filter(|word| !is_in_place(word))
            .cloned()
            .collect();
        let parsed = Arguments::parse_loosely(&others, "e:f:");
        let mut paths = &parsed.operands[..];
        let script = if parsed.has('e') || parsed.has('f') {
            Text::join(parsed.values('e'), "\n")
        } else {
            supported(paths.split_off_first())?.clone()
        };
        let extended = parsed.has('E') || parsed.has('r');
        let instructions = match supported(Arguments::parse(&others, "nErie:"))
            .and_then(|_| sed_script::parse(&script, extended, &mut self.budget))
        {
            Err(Fault::Unsupported) => None,
            other => Some(other?),
        };
        let edit = |machine: &mut Self, paths: &[Text]| {
            let (input, status) = machine.input(paths)?;
            let instructions = supported(instructions.as_deref())?;
            let mut edit = Edit {
                instructions,
                quiet: parsed.has('n'),
                quit: false,
                budget: &mut machine.budget,
            };
            edit.all(&input).map(|out| (out, status))
        };
        if others.len() == arguments.len() && !parsed.has('i') {
            let (out, status) = edit(self, paths)?;
            return self.emit(&out).map(|_| status);
        }
        for path in paths {
            let edited = match edit(self, std::slice::from_ref(path)) {
                Ok((_, Status::Failure)) => continue,
                Ok((edited, _)) => edited,
                Err(Fault::Stop(stop)) => return Err(stop.into()),
                Err(_) => runtime(),
            };
            if let Some(path) = self.writable(path) {
                self.write(&path, edited);
            }
        }
        // A mounted file is often read-only.
        Ok(Status::Unknown)
    }
}
