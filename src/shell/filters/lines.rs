//! Filters that choose, count and order whole lines.

use super::{Arguments, Attempt, Escapes, Fault, supported, unescape};
use crate::shell::machine::{Machine, Status};
use crate::shell::partial::{any_of, integer, is_unknown, undecided};
use crate::shell::pattern::Found;
use crate::shell::regex::Regex;
use crate::value::Text;

fn decided<T>(value: Option<T>, input: &Text) -> Attempt<T> {
    value.ok_or_else(|| Fault::Undecided(undecided(input)))
}

impl Machine<'_> {
    pub(super) fn emit_lines(&mut self, lines: Vec<Text>, status: Status) -> Attempt {
        let ending = if lines.is_empty() { "" } else { "\n" };
        let mut all = Text::join(&lines, "\n");
        all.push_str(ending);
        self.emit(&all).map(|_| status)
    }

    pub(super) fn head_or_tail(&mut self, arguments: &[Text], head: bool) -> Attempt {
        let mut arguments = arguments.to_vec();
        if let Some(short) = arguments
            .first_mut()
            .filter(|word| integer(word).is_some_and(|count| count < 0))
        {
            *short = short.derive(&short.raw().replacen('-', "-n", 1));
        }
        let parsed = supported(
            Arguments::parse(&arguments, "n:c:").filter(|parsed| parsed.operands.len() < 2),
        )?;
        let count = parsed
            .value('c')
            .or(parsed.value('n'))
            .map_or("10", Text::raw);
        let number: usize = supported(count.trim_start_matches(['+', '-']).parse().ok())?;
        let (input, status) = self.clear_input(&parsed.operands)?;
        let mut ends = vec![0];
        if parsed.has('c') {
            ends.extend(decided(
                input.raw().is_ascii().then_some(1..=input.len()),
                &input,
            )?);
        } else {
            ends.extend(input.raw().split_inclusive('\n').scan(0, |end, line| {
                Some(*end + line.len()).inspect(|next| *end = *next)
            }));
        }
        let total = ends.len() - 1;
        let cut = ends[match (head, count.as_bytes().first()) {
            (false, Some(b'+')) => number.saturating_sub(1).min(total),
            (true, Some(b'-')) | (false, _) => total.saturating_sub(number),
            (true, _) => number.min(total),
        }];
        self.emit(&input.slice(if head { 0..cut } else { cut..input.len() }))
            .map(|_| status)
    }

    pub(super) fn wc(&mut self, arguments: &[Text]) -> Attempt {
        let [option] = arguments else {
            return Err(Fault::Unsupported);
        };
        let (input, _) = self.clear_input(&[])?;
        let count = match option.raw() {
            "-l" => input.raw().matches('\n').count(),
            "-w" => input.raw().split_ascii_whitespace().count(),
            "-c" => decided(input.known(), &input)?.len(),
            _ => return Err(Fault::Unsupported),
        };
        self.emit_line(input.derive(&count.to_string()))
    }

    pub(super) fn paste(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = supported(
            Arguments::parse(arguments, "sd:")
                .filter(|parsed| parsed.has('s') && parsed.operands.len() < 2),
        )?;
        let delimiter = unescape(
            &parsed.value('d').cloned().unwrap_or_else(|| "\t".into()),
            Escapes::Format,
        );
        let delimiter = supported(
            delimiter
                .known()
                .filter(|delimiter| delimiter.len() < 2 && *delimiter != "\0"),
        )?;
        let (lines, status) = self.input_lines(&parsed.operands)?;
        self.emit_line(Text::join(&lines, delimiter))
            .map(|_| status)
    }

    pub(super) fn sort(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = supported(Arguments::parse(arguments, "nru"))?;
        let (mut lines, status) = self.input_lines(&parsed.operands)?;
        if lines.len() > 1
            && let Some(unknown) = lines
                .iter()
                .find(|line| line.known().is_none() || parsed.has('n') && integer(line).is_none())
        {
            return Err(Fault::Undecided(undecided(unknown)));
        }
        // The order of the C locale, which is what container images have.
        let numeric = parsed.has('n');
        lines.sort_by_cached_key(|line| (integer(line).filter(|_| numeric), line.raw().to_owned()));
        if parsed.has('u') {
            lines.dedup_by(|a, b| a.raw() == b.raw());
        }
        if parsed.has('r') {
            lines.reverse();
        }
        self.emit_lines(lines, status)
    }

    pub(super) fn xargs(&mut self, arguments: &[Text]) -> Attempt {
        let (placeholder, arguments) = match arguments {
            [option, value, rest @ ..] if option.raw() == "-I" => (Some(value.raw()), rest),
            [option, rest @ ..] if option.raw().starts_with("-I") => {
                (Some(&option.raw()[2..]), rest)
            }
            _ => (None, arguments),
        };
        supported(
            arguments
                .first()
                .is_none_or(|command| command.raw() == "echo")
                .then_some(()),
        )?;
        let (input, _) = self.clear_input(&[])?;
        decided(
            (!input.raw().contains(['\'', '"', '\\'])).then_some(()),
            &input,
        )?;
        let mut words = arguments.get(1..).unwrap_or_default().to_vec();
        if let Some(placeholder) = placeholder {
            let template = Text::join(&words, " ");
            for line in input
                .raw()
                .lines()
                .map(str::trim_start)
                .filter(|line| !line.is_empty())
            {
                self.budget
                    .bytes((1 + template.len()) * (64 + line.len()))?;
                let pieces = template
                    .raw()
                    .split(placeholder)
                    .flat_map(|piece| [input.part(line), template.part(piece)]);
                self.echo(&[Text::join(&pieces.skip(1).collect::<Vec<_>>(), "")])?;
            }
            return Ok(Status::OK);
        }
        words.extend(
            input
                .raw()
                .split_ascii_whitespace()
                .map(|word| input.part(word)),
        );
        self.echo(&words)
    }

    pub(super) fn grep(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = supported(Arguments::parse(arguments, "EFqvicoxwshae:m:"))?;
        let (mut sources, mut paths): (Vec<_>, _) =
            (parsed.values('e').collect(), &parsed.operands[..]);
        if sources.is_empty() {
            sources.push(supported(paths.split_off_first())?);
        }
        let [only, inverted] = ['o', 'v'].map(|letter| parsed.has(letter));
        supported((paths.len() < 2 && !(only && (inverted || sources.len() > 1))).then_some(()))?;
        let most = supported(
            parsed
                .value('m')
                .map_or(Some(usize::MAX), |most| most.raw().parse().ok()),
        )?;
        let (lines, status) = self.input_lines(paths)?;
        let regexes = sources
            .into_iter()
            .map(|source| self.grep_regex(source, &parsed))
            .collect::<Attempt<Vec<_>>>()?;
        let mut chosen = Vec::new();
        for line in lines {
            let mut matched = Some(false);
            for regex in &regexes {
                matched = any_of(matched, regex.is_match(line.raw(), &mut self.budget)?);
            }
            if chosen.len() < most && decided(matched, &line)? != inverted {
                chosen.push(line);
            }
        }
        let status = if status == Status::OK {
            Some(!chosen.is_empty()).into()
        } else {
            status
        };
        if parsed.has('q') {
            return Ok(status);
        } else if parsed.has('c') {
            chosen = vec![chosen.len().to_string().as_str().into()];
        } else if only {
            chosen = self.matching_parts(&regexes[0], &chosen)?;
        }
        self.emit_lines(chosen, status)
    }

    fn grep_regex(&mut self, source: &Text, parsed: &Arguments) -> Attempt<Regex> {
        let mut pattern = String::new();
        for c in source.raw().chars() {
            supported((c != '\n').then_some(()))?;
            pattern.extend((parsed.has('F') && ".[\\*^$".contains(c)).then_some('\\'));
            pattern.push(c);
        }
        let (open, close) = if parsed.has('E') {
            ("(", ")")
        } else {
            ("\\(", "\\)")
        };
        if parsed.has('x') {
            pattern = format!("^{open}{pattern}{close}$");
        } else if parsed.has('w') {
            supported((!pattern.contains(is_unknown)).then_some(()))?;
            pattern = format!("\\b{open}{pattern}{close}\\b");
        }
        supported(Regex::new(
            &pattern,
            parsed.has('E'),
            parsed.has('i'),
            &mut self.budget,
        )?)
    }

    fn matching_parts(&mut self, regex: &Regex, lines: &[Text]) -> Attempt<Vec<Text>> {
        let mut parts = Vec::new();
        for line in lines {
            let Found::Yes(matches) =
                regex.find_all(line.raw(), usize::MAX, false, &mut self.budget)?
            else {
                return Err(Fault::Undecided(undecided(line)));
            };
            let ranges = matches.into_iter().filter_map(|groups| groups[0].clone());
            parts.extend(
                ranges
                    .filter(|range| !range.is_empty())
                    .map(|range| line.slice(range)),
            );
        }
        Ok(parts)
    }
}
