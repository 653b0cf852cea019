//! `set`, `getopts` and a shell's own options.

use std::rc::Rc;

use crate::shell::limits::Outcome;
use crate::shell::machine::{Machine, Status, Variable};
use crate::shell::partial::{Words, runtime};
use crate::value::Text;

impl Machine<'_> {
    /// Applies leading options. Returns how many words they took, and the letters turned on.
    pub(in crate::shell) fn set_options(&mut self, arguments: &[Text]) -> (usize, String) {
        let (mut at, mut letters) = (0, String::new());
        while let Some(word) = arguments
            .get(at)
            .map(Text::raw)
            .filter(|word| word.starts_with(['-', '+']))
        {
            at += 1;
            if word == "--" || word == "-" {
                letters.push('-');
                break;
            }
            let on = word.starts_with('-');
            for letter in word[1..].chars().filter(|_| !word.starts_with("--")) {
                let mut name = "";
                if letter == 'o' || letter == 'O' {
                    name = arguments.get(at).map_or("", Text::raw);
                    at = (at + 1).min(arguments.len());
                }
                let options = &mut self.state.options;
                match (letter, name) {
                    ('a', _) | (_, "allexport") => options.export_all = on,
                    ('e', _) | (_, "errexit") => options.exit_on_error = on,
                    ('u', _) | (_, "nounset") => options.unset_is_error = on,
                    ('f', _) | (_, "noglob") => options.no_glob = on,
                    (_, "pipefail") => options.pipefail = on,
                    _ => letters.extend(on.then_some(letter)),
                }
            }
        }
        (at, letters)
    }

    pub(super) fn set_builtin(&mut self, argv: &Words) -> Outcome<Status> {
        let (count, letters) = self.set_options(&argv.items[1..]);
        if argv.items.len() == 1 {
            self.print(&runtime())?;
        } else if 1 + count < argv.items.len() || letters.contains('-') {
            self.state.arguments = Rc::new(Variable::list(argv.from(1 + count)));
        }
        Ok(Status::OK)
    }

    /// Decides only that there are no options, which is how a container mostly starts.
    pub(super) fn getopts(&mut self, arguments: &[Text]) -> Status {
        let first = arguments
            .get(2)
            .or(self.state.arguments.items.values().next());
        if first.is_none_or(|first| !first.raw().starts_with('-') && !first.is_opaque()) {
            return Status::Code(1);
        }
        for name in arguments
            .get(1)
            .into_iter()
            .chain(&["OPTARG".into(), "OPTIND".into()])
        {
            self.set(name, runtime());
        }
        Status::Unknown
    }
}
