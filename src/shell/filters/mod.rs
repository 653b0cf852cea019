//! The small programs that scripts compute text with.

mod arguments;
mod awk;
mod columns;
mod files;
mod lines;
mod names;
mod numbers;
mod printing;
mod sed;
mod sed_script;

use super::limits::{Outcome, Stop};
use super::machine::{Machine, Status};
use super::partial::{Words, line, undecided};
use crate::value::Text;
pub(super) use arguments::Arguments;
pub(super) use printing::{Escapes, unescape};

enum Fault {
    /// Used in a way that is not modelled, so it counts as an external command.
    Unsupported,
    /// The input is not known well enough, so the output is this unknown.
    Undecided(Text),
    Stop(Stop),
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

type Attempt<T = Status> = Result<T, Fault>;

fn supported<T>(value: Option<T>) -> Attempt<T> {
    value.ok_or(Fault::Unsupported)
}

impl Machine<'_> {
    /// Evaluates a utility, and says whether it is one that is modelled.
    pub(super) fn utility(&mut self, name: &str, argv: &Words) -> Outcome<bool> {
        let run: fn(&mut Self, &[Text]) -> Attempt = match name {
            "test" | "[" => {
                self.state.status = self.test(argv, name == "[")?;
                return Ok(true);
            }
            "true" => |_, _| Ok(Status::OK),
            "false" => |_, _| Ok(Status::Code(1)),
            "printf" if argv.vague => Self::vague_printf,
            "printf" => Self::printf,
            "echo" => Self::echo,
            "awk" | "gawk" | "mawk" => Self::awk,
            "basename" => Self::basename,
            "cat" => Self::cat,
            "cut" => Self::cut,
            "dirname" => Self::dirname,
            "dnsdomainname" => |machine, _| machine.hostname(&["-d".into()]),
            "egrep" => |machine, arguments| machine.grep(&[&["-E".into()], arguments].concat()),
            "envsubst" => Self::envsubst,
            "expr" => Self::expr,
            "grep" => Self::grep,
            "head" => |machine, arguments| machine.head_or_tail(arguments, true),
            "hostname" => Self::hostname,
            "ls" => Self::ls,
            "paste" => Self::paste,
            "printenv" => Self::printenv,
            "rev" => Self::rev,
            "sed" => Self::sed,
            "seq" => Self::seq,
            "sort" => Self::sort,
            "tail" => |machine, arguments| machine.head_or_tail(arguments, false),
            "tee" => Self::tee,
            "tr" => Self::tr,
            "uname" => Self::uname,
            "wc" => Self::wc,
            "xargs" => Self::xargs,
            _ => return Ok(false),
        };
        self.state.status = match run(self, &argv.items[1..]) {
            Ok(status) => status,
            Err(Fault::Undecided(output)) => self.print(&output).map(|()| Status::Unknown)?,
            Err(Fault::Unsupported) => return Ok(false),
            Err(Fault::Stop(stop)) => return Err(stop),
        };
        Ok(true)
    }

    fn emit(&mut self, text: &Text) -> Attempt {
        self.print(text)?;
        Ok(Status::OK)
    }

    fn emit_line(&mut self, text: Text) -> Attempt {
        self.emit(&line(text))
    }

    /// The content of the named files, or of standard input, and whether all could be read.
    fn input(&mut self, paths: &[Text]) -> Attempt<(Text, Status)> {
        let (mut all, mut status) = (Text::default(), Status::OK);
        let standard = ["-".into()];
        for path in if paths.is_empty() { &standard } else { paths } {
            match if path.raw() == "-" {
                Some(self.read_input()?)
            } else {
                self.read_file(path)?
            } {
                Some(content) => all.push(&content),
                None => status = Status::Failure,
            }
        }
        if status == Status::OK && !paths.is_empty() && all.is_opaque() {
            status = Status::Unknown;
        }
        Ok((all, status))
    }

    /// The same, for a filter that must know where the lines end.
    fn clear_input(&mut self, paths: &[Text]) -> Attempt<(Text, Status)> {
        let (input, status) = self.input(paths)?;
        if input.is_opaque() {
            return Err(Fault::Undecided(undecided(&input)));
        }
        self.budget
            .bytes(16 * input.len() + 128 * input.raw().matches('\n').count())?;
        Ok((input, status))
    }

    fn input_lines(&mut self, paths: &[Text]) -> Attempt<(Vec<Text>, Status)> {
        let (input, status) = self.clear_input(paths)?;
        Ok((
            input
                .raw()
                .split_terminator('\n')
                .map(|line| input.part(line))
                .collect(),
            status,
        ))
    }
}
