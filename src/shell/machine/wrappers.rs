//! Programs that only start another.

use std::rc::Rc;

use super::Machine;
use super::process::program_name;
use crate::shell::filters::Arguments;
use crate::shell::limits::{Outcome, weight};
use crate::shell::partial::Words;
use crate::value::Text;

/// Each wrapper, its options that take a value, and how many operands come before the command.
const WRAPPERS: [(&str, &[&str], usize); 23] = [
    ("busybox", &[], 0),
    ("catatonit", &[], 0),
    ("chpst", &["-u", "-U", "-n", "-o"], 0),
    ("chroot", &["--userspec", "--groups"], 1),
    ("chrt", &[], 1),
    ("docker-init", &[], 0),
    ("dumb-init", &["-r", "--rewrite"], 0),
    ("exec", &["-a"], 0),
    ("flock", &["-w", "--timeout", "-E"], 1),
    ("go-runner", &["-log-file", "--log-file"], 0),
    ("gosu", &[], 1),
    ("ionice", &["-c", "-n", "--class", "--classdata"], 0),
    ("nice", &["-n", "--adjustment"], 0),
    ("nohup", &[], 0),
    ("runuser", &["-u", "-g"], 0),
    (
        "setpriv",
        &["--reuid", "--regid", "--groups", "--inh-caps"],
        0,
    ),
    ("setsid", &[], 0),
    ("stdbuf", &["-i", "-o", "-e"], 0),
    ("su-exec", &[], 1),
    ("taskset", &[], 1),
    ("timeout", &["-s", "-k", "--signal", "--kill-after"], 1),
    ("tini", &["-p", "-e"], 0),
    ("tini-static", &["-p", "-e"], 0),
];

impl Machine<'_> {
    /// The command that `argv` starts, if it is a wrapper.
    pub(super) fn unwrap(&mut self, argv: &Words) -> Outcome<Option<Words>> {
        let program = argv.items.first().map_or("", program_name);
        if program == "su" {
            return Ok(su(&argv.items));
        }
        self.state.may_have_failed |= matches!(program, "timeout" | "flock");
        let start = if program == "env" {
            self.env(&argv.items)
        } else {
            wrapped_at(program, &argv.items)
        };
        let Some(start) = start.filter(|&start| start < argv.items.len()) else {
            return Ok(None);
        };
        self.budget.bytes(argv.items.iter().map(weight).sum())?;
        let mut inner = argv.from(start);
        if program == "flock" && inner.items[0].raw() == "-c" {
            inner.items.insert(0, "sh".into());
        }
        Ok(Some(inner))
    }

    /// Applies the arguments of `env`, and says where its command starts.
    fn env(&mut self, argv: &[Text]) -> Option<usize> {
        let mut at = 1;
        loop {
            let argument = argv.get(at)?;
            match argument.raw() {
                "--" => {}
                "-" | "-i" | "--ignore-environment" => {
                    (self.state.variables, self.state.unseen) = Default::default()
                }
                "-u" | "--unset" => {
                    at += 1;
                    self.state.restore(argv.get(at)?.raw(), Some(Rc::default()));
                }
                "-C" | "--chdir" => {
                    at += 1;
                    self.change_directory(argv.get(at)?);
                }
                option if option.starts_with('-') => return None,
                _ => match argument.split_once('=') {
                    Some((name, value)) if name.known().is_some() => {
                        self.set(&name, value);
                        self.update(&name, |variable| variable.exported = true);
                    }
                    Some(_) => self.forget_variables(),
                    // As in `env $(cat settings) etcd`.
                    None if argument.is_opaque()
                        && argv
                            .get(at + 1)
                            .is_some_and(|next| !next.raw().starts_with('-')) =>
                    {
                        self.forget_variables()
                    }
                    None => return Some(at),
                },
            }
            at += 1;
        }
    }
}

/// `su USER -c SCRIPT`. A login shell has another environment, so it is not followed.
fn su(argv: &[Text]) -> Option<Words> {
    let parsed = Arguments::parse(&argv[1..], "mps:c:")?;
    let shell = parsed.value('s').cloned().unwrap_or_else(|| "sh".into());
    let items = vec![shell, "-c".into(), parsed.value('c')?.clone()];
    parsed
        .operands
        .iter()
        .all(|operand| operand.raw() != "-")
        .then_some(Words {
            items,
            vague: false,
        })
}

fn wrapped_at(program: &str, argv: &[Text]) -> Option<usize> {
    let (_, valued, operands) = WRAPPERS.iter().find(|(name, ..)| *name == program)?;
    let mut at = 1;
    while let Some(option) = argv
        .get(at)
        .map(Text::raw)
        .filter(|word| word.starts_with('-'))
    {
        at += 1 + usize::from(valued.contains(&option));
        if option == "--" {
            break;
        }
    }
    if program == "chroot" && argv.get(at)?.raw() != "/" {
        return None;
    }
    at += operands;
    Some(at + usize::from(argv.get(at)?.raw() == "--"))
}
