//! `cat`, `tee` and `ls`.

use super::{Arguments, Attempt, Fault, supported};
use crate::shell::File;
use crate::shell::machine::{Machine, Status};
use crate::value::Text;

impl Machine<'_> {
    pub(super) fn cat(&mut self, arguments: &[Text]) -> Attempt {
        let (input, status) = self.input(&supported(Arguments::parse(arguments, "u"))?.operands)?;
        self.emit(&input).map(|_| status)
    }

    pub(super) fn tee(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = Arguments::parse_loosely(arguments, "");
        let input = self.read_input()?;
        for operand in &parsed.operands {
            let Some(path) = self.writable(operand) else {
                continue;
            };
            if !parsed.has('a') && !arguments.iter().any(|word| word.raw() == "--append") {
                self.write(&path, Text::default());
            }
            self.append(&path, &input)?;
        }
        self.emit(&input)
    }

    /// Decides only that there is nothing to list.
    pub(super) fn ls(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = supported(Arguments::parse(arguments, "A1qtr"))?;
        let [path] = &parsed.operands[..] else {
            return Err(Fault::Unsupported);
        };
        match self.file(path) {
            File::EmptyDirectory => Ok(Status::OK),
            File::Absent => Ok(Status::Failure),
            File::Content(_) | File::Exists => self.emit_line(path.clone()),
            File::Directory | File::Unknown => Err(Fault::Unsupported),
        }
    }
}
