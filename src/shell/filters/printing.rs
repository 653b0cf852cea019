//! `echo` and `printf`.

use super::{Attempt, Fault, supported};
use crate::shell::machine::{Dialect, Machine, Status};
use crate::shell::partial::{either, line, runtime, undecided};
use crate::value::Text;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::shell) enum Escapes {
    /// In `echo`, an octal escape starts with a zero.
    Echo,
    Format,
}

pub(in crate::shell) fn unescape(text: &Text, escapes: Escapes) -> Text {
    let (mut out, mut rest) = (Text::default(), text.raw());
    while let Some(at) = rest.find('\\') {
        out.push(&text.part(&rest[..at]));
        let after = &rest[at + 1..];
        let number = |skip: usize, most: usize, radix: u32| {
            let length = after[skip..]
                .chars()
                .take(most)
                .take_while(|c| c.is_digit(radix))
                .count();
            let code = u8::from_str_radix(&after[skip..skip + length], radix).ok();
            (code.filter(u8::is_ascii).map(char::from), skip + length)
        };
        let (character, length) = match after.chars().next() {
            Some('0') if escapes == Escapes::Echo => number(0, 4, 8),
            Some('0'..='7') if escapes == Escapes::Format => number(0, 3, 8),
            Some('x') => number(1, 2, 16),
            Some('1'..='7' | 'c' | 'u' | 'U') => (None, 1),
            Some(quote @ ('\'' | '"')) if escapes == Escapes::Format => (Some(quote), 1),
            next => match next.and_then(|next| "abefnrtv\\".find(next)) {
                Some(index) => ("\x07\x08\x1b\x0c\n\r\t\x0b\\".chars().nth(index), 1),
                None => (Some('\\'), 0),
            },
        };
        let written = text.part(&rest[at..at + 1 + length]);
        out.push(&character.map_or_else(
            || undecided(&written),
            |c| written.derive(c.encode_utf8(&mut [0; 4])),
        ));
        rest = &after[length..];
    }
    out.push(&text.part(rest));
    out
}

/// What bash and BusyBox print.
fn bash_echo(arguments: &[Text]) -> Text {
    let is_option = |word: &&Text| {
        word.len() > 1
            && word
                .raw()
                .strip_prefix('-')
                .is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let options: String = options.iter().map(Text::raw).collect();
    let mut text = Text::join(words, " ");
    if options.rfind('e') > options.rfind('E') {
        text = unescape(&text, Escapes::Echo);
    }
    if options.contains('n') {
        text
    } else {
        line(text)
    }
}

fn dash_echo(arguments: &[Text]) -> Text {
    match arguments {
        [option, words @ ..] if option.raw() == "-n" => {
            unescape(&Text::join(words, " "), Escapes::Echo)
        }
        words => line(unescape(&Text::join(words, " "), Escapes::Echo)),
    }
}

impl Machine<'_> {
    pub(super) fn echo(&mut self, arguments: &[Text]) -> Attempt {
        self.emit(&match self.context.dialect {
            Dialect::Bash => bash_echo(arguments),
            Dialect::Dash => dash_echo(arguments),
            Dialect::Sh => either(&bash_echo(arguments), &dash_echo(arguments)),
        })
    }

    /// With an unknown number of operands, it is unknown which conversion takes which.
    pub(super) fn vague_printf(&mut self, arguments: &[Text]) -> Attempt {
        match arguments {
            [option, name, ..] if option.raw() == "-v" => self.set(name, runtime()),
            _ => self.print(&runtime())?,
        }
        Ok(Status::OK)
    }

    pub(super) fn printf(&mut self, arguments: &[Text]) -> Attempt {
        let (variable, arguments) = match arguments {
            [option, name, rest @ ..] if option.raw() == "-v" => (Some(name), rest),
            _ => (None, arguments),
        };
        let skipped = usize::from(arguments.first().is_some_and(|first| first.raw() == "--"));
        let (format, mut operands) = supported(arguments[skipped..].split_first())?;
        let mut out = Text::default();
        loop {
            let before = operands.len();
            self.budget.bytes(16 * format.len())?;
            match self.format_once(format, &mut operands, &mut out) {
                Err(Fault::Unsupported) => (out, operands) = (undecided(format), &[]),
                other => other?,
            }
            if operands.is_empty() || operands.len() == before {
                break;
            }
        }
        match variable {
            Some(name) => self.set(name, out),
            None => self.print(&out)?,
        }
        Ok(Status::OK)
    }

    fn format_once(
        &mut self,
        format: &Text,
        operands: &mut &[Text],
        out: &mut Text,
    ) -> Attempt<()> {
        let mut rest = format.raw();
        while let Some((before, after)) = rest.split_once('%') {
            out.push(&unescape(&format.part(before), Escapes::Format));
            let length = supported(after.find(|c: char| !c.is_ascii_digit() && !"-.".contains(c)))?;
            let conversion = supported(after[length..].chars().next())?;
            rest = &after[length + conversion.len_utf8()..];
            let converted = if conversion == '%' {
                format.part(&after[length..=length])
            } else {
                let operand = operands.split_off_first().cloned().unwrap_or_default();
                supported(convert(&operand, &after[..length], conversion))?
            };
            self.budget.text(&converted)?;
            out.push(&converted);
        }
        out.push(&unescape(&format.part(rest), Escapes::Format));
        Ok(())
    }
}

/// One conversion such as `%-5s`, of which `shape` is the `-5`.
fn convert(operand: &Text, shape: &str, conversion: char) -> Option<Text> {
    let (width, precision) = match shape.split_once('.') {
        Some((width, precision)) => (width, Some(precision.parse::<u8>().ok()?.into())),
        None => (shape, None),
    };
    let number = || match operand.raw() {
        "" => Some(0),
        digits if digits.starts_with('0') => i64::from_str_radix(digits, 8).ok(),
        digits => digits.parse::<i64>().ok(),
    };
    let (left, size) = (width.starts_with('-'), width.trim_start_matches('-'));
    let size = if size.is_empty() {
        0
    } else {
        usize::from(size.parse::<u8>().ok()?)
    };
    let zeros = precision.unwrap_or(if width.starts_with('0') { size } else { 0 });
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@".contains(c);
    let text = match conversion {
        's' if shape.is_empty() => return Some(operand.clone()),
        'b' if shape.is_empty() => return Some(unescape(operand, Escapes::Echo)),
        _ if !operand.raw().is_ascii() => return Some(undecided(operand)),
        's' => operand.slice(0..precision.unwrap_or(usize::MAX).min(operand.len())),
        'c' => operand.slice(0..1),
        'q' if !operand.is_empty() && operand.raw().chars().all(is_plain) => operand.clone(),
        'd' | 'i' => operand.derive(&format!("{:0zeros$}", number()?)),
        'u' => operand.derive(&format!("{:0zeros$}", number()? as u64)),
        'x' => operand.derive(&format!("{:0zeros$x}", number()?)),
        'o' => operand.derive(&format!("{:0zeros$o}", number()?)),
        _ => return None,
    };
    let padding = Text::from(" ".repeat(size.saturating_sub(text.len())).as_str());
    Some(Text::join(
        if left {
            [&text, &padding]
        } else {
            [&padding, &text]
        },
        "",
    ))
}
