//! `cut`, `tr` and `rev`.

use std::ops::RangeInclusive;

use super::{Arguments, Attempt, Escapes, Fault, supported, unescape};
use crate::shell::character_set::class;
use crate::shell::machine::Machine;
use crate::shell::partial::{blur, is_unknown, may_hide, undecided};
use crate::value::Text;

/// Positions counted from 1, as in `1,3-5,7-`.
struct Selection(Vec<RangeInclusive<usize>>);

impl Selection {
    fn parse(list: &str) -> Option<Self> {
        let bound = |text: &str, open: usize| {
            if text.is_empty() {
                Some(open)
            } else {
                text.parse().ok().filter(|&n| n > 0)
            }
        };
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(bound(first, 1)?..=bound(last, usize::MAX)?)
        };
        list.split(',')
            .map(range)
            .collect::<Option<_>>()
            .map(Self)
            .filter(|_| (1..64).contains(&list.len()))
    }

    /// The chosen items. The one at `unsure` may be several, which moves those after it.
    fn choose<'a>(&self, items: &[&'a str], unsure: Option<usize>) -> Option<Vec<&'a str>> {
        let is_safe = |range: &RangeInclusive<usize>| {
            unsure.is_none_or(|at| {
                *range.end() <= at || *range.end() == usize::MAX && *range.start() <= at + 1
            })
        };
        let chosen = (1..)
            .zip(items)
            .filter(|(position, _)| self.0.iter().any(|range| range.contains(position)));
        self.0
            .iter()
            .all(is_safe)
            .then(|| chosen.map(|(_, item)| *item).collect())
    }
}

fn characters(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.char_indices()
        .map(|(at, c)| &text[at..at + c.len_utf8()])
}

impl Machine<'_> {
    pub(super) fn cut(&mut self, arguments: &[Text]) -> Attempt {
        let parsed = supported(Arguments::parse(arguments, "d:f:c:b:s"))?;
        let list = parsed
            .value('f')
            .or(parsed.value('c'))
            .or(parsed.value('b'));
        let selection = supported(list.and_then(|list| Selection::parse(list.raw())))?;
        let delimiter = supported(
            Some(parsed.value('d').map_or("\t", Text::raw))
                .filter(|delimiter| delimiter.len() == 1),
        )?;
        let (lines, status) = self.input_lines(&parsed.operands)?;
        let mut out = Vec::new();
        for line in lines {
            let (items, separator): (Vec<&str>, _) = if parsed.has('f') {
                (line.raw().split(delimiter).collect(), delimiter)
            } else {
                (characters(line.raw()).collect(), "")
            };
            let unsure = items.iter().position(|item| {
                if parsed.has('f') {
                    may_hide(item, |c| delimiter.contains(c))
                } else {
                    !item.is_ascii()
                }
            });
            if parsed.has('f') && items.len() == 1 {
                let whole = if unsure.is_some() {
                    Some(undecided(&line))
                } else {
                    (!parsed.has('s')).then_some(line)
                };
                out.extend(whole);
                continue;
            }
            out.push(match selection.choose(&items, unsure) {
                Some(chosen) => Text::join(
                    &chosen
                        .iter()
                        .map(|item| line.part(item))
                        .collect::<Vec<_>>(),
                    separator,
                ),
                None => undecided(&line),
            });
        }
        self.emit_lines(out, status)
    }

    pub(super) fn rev(&mut self, arguments: &[Text]) -> Attempt {
        let (input, status) =
            self.clear_input(&supported(Arguments::parse(arguments, ""))?.operands)?;
        let input = blur(&input, |_| true);
        let mut out = Text::default();
        for line in input.raw().split_inclusive('\n') {
            let (text, ending) = line.split_at(line.trim_end_matches('\n').len());
            characters(text)
                .rev()
                .chain([ending])
                .for_each(|piece| out.push(&input.part(piece)));
        }
        self.emit(&out).map(|_| status)
    }

    pub(super) fn tr(&mut self, arguments: &[Text]) -> Attempt {
        let is_option = |word: &&Text| word.len() > 1 && word.raw().starts_with('-');
        let (options, sets) = arguments.split_at(arguments.iter().take_while(is_option).count());
        let parsed = supported(Arguments::parse(options, "dsc"))?;
        let sets: Vec<Vec<char>> = supported(sets.iter().map(character_set).collect())?;
        let (delete, squeeze, complement) = (parsed.has('d'), parsed.has('s'), parsed.has('c'));
        let (from, to) = match &sets[..] {
            [from] if delete != squeeze => (from, from),
            [from, to]
                if !to.is_empty() && (!delete || squeeze) && (!complement || to.len() == 1) =>
            {
                (from, to)
            }
            _ => return Err(Fault::Unsupported),
        };
        let chosen = |c: char| from.contains(&c) != complement;
        let squeezed = |c: char| {
            squeeze
                && if sets.len() == 1 {
                    chosen(c)
                } else {
                    to.contains(&c)
                }
        };
        let translate = |c: char| match from.iter().rposition(|&found| found == c) {
            _ if is_unknown(c) || !chosen(c) => Some(c),
            _ if delete => None,
            _ if sets.len() == 1 => Some(c),
            at => at.and_then(|at| to.get(at)).or(to.last()).copied(),
        };
        let input = self.read_input()?;
        self.budget
            .bytes(input.len() * (16 + from.len() + to.len()))?;
        let input = blur(&input, |c| translate(c) != Some(c) || squeezed(c));
        let mut out = Text::default();
        for (piece, c) in characters(input.raw()).zip(input.raw().chars()) {
            match translate(c)
                .filter(|&new| is_unknown(new) || !(squeezed(new) && out.raw().ends_with(new)))
            {
                Some(new) if new == c => out.push(&input.part(piece)),
                Some(new) => out.push(&input.part(piece).derive(new.encode_utf8(&mut [0; 4]))),
                None => {}
            }
        }
        self.emit(&out)
    }
}

fn character_set(set: &Text) -> Option<Vec<char>> {
    let set = unescape(set, Escapes::Format);
    let mut rest =
        Some(set.raw()).filter(|set| set.is_ascii() && set.len() < 256 && !set.contains("*]"))?;
    let mut ranges = Vec::new();
    while !rest.is_empty() {
        if let Some((name, after)) = rest
            .strip_prefix("[:")
            .and_then(|rest| rest.split_once(":]"))
        {
            ranges.extend(class(name)?);
            rest = after;
        } else if let [low, b'-', high, ..] = *rest.as_bytes() {
            ranges.push((low <= high).then_some((low.into(), high.into()))?);
            rest = &rest[3..];
        } else {
            ranges.extend(rest.chars().next().map(|c| (c, c)));
            rest = &rest[1..];
        }
    }
    Some(
        ranges
            .into_iter()
            .flat_map(|(low, high)| low..=high)
            .collect(),
    )
}
