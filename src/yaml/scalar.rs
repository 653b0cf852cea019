//! The types that YAML 1.1 gives to unquoted scalars.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    String,
}

pub(super) fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

pub(super) fn resolve(plain: &str) -> Type {
    match plain {
        _ if is_null(plain) => Type::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Type::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Type::Bool(false)
        }
        _ if plain.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
            && !plain.starts_with("--") =>
        {
            let number = match plain.bytes().any(|byte| byte == b'_') {
                true => number(&plain.replace('_', "")),
                false => number(plain),
            };
            number.unwrap_or(Type::String)
        }
        _ => Type::String,
    }
}

/// The base that Go reads from an unsigned number's prefix, and the digits after it.
pub(crate) fn split_radix(digits: &str) -> (u32, &str) {
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, digits),
    }
}

fn number(text: &str) -> Option<Type> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, body) = split_radix(digits);
    if let Ok(magnitude) = u64::from_str_radix(body, radix)
        && !body.starts_with('+')
    {
        return Some(Type::Int(
            i128::from(magnitude) * if text.starts_with('-') { -1 } else { 1 },
        ));
    }
    let decimal = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    text.parse().ok().filter(|_| decimal).map(Type::Float)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_booleans_follow_yaml_1_1() {
        assert_eq!(resolve("0644"), Type::Int(420));
        assert_eq!(resolve("-1_000"), Type::Int(-1000));
        assert_eq!(resolve("8.589934592e+09"), Type::Float(8_589_934_592.0));
        assert_eq!(resolve("off"), Type::Bool(false));
        for text in ["3.5.21", "8Gi", "-inf", "--name", "-"] {
            assert_eq!(resolve(text), Type::String, "{text}");
        }
    }
}
