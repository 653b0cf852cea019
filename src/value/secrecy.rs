//! Which names and which pieces of free text hold a password or token.

use std::ops::Range;

use super::Text;

/// Whether a variable, flag or key of this name holds a secret rather than a path or a switch.
pub(crate) fn is_secret_name(name: &str) -> bool {
    const WORDS: [&str; 9] = [
        "PASSWORD",
        "PASSWD",
        "PASSPHRASE",
        "TOKEN",
        "SECRET",
        "CREDENTIAL",
        "APIKEY",
        "PRIVATEKEY",
        "ACCESSKEY",
    ];
    const ENDINGS: [&str; 5] = ["PASS", "PWD", "KEY", "ETCDCTLUSER", "DISCOVERY"];
    const HARMLESS_ENDINGS: [&str; 15] = [
        "FILE",
        "PATH",
        "DIR",
        "TTL",
        "NAME",
        "NAMESPACE",
        "REF",
        "HOST",
        "PORT",
        "ENDPOINTS",
        "ENABLED",
        "STDIN",
        "ETCDAUTHTOKEN",
        "ETCDCTLKEY",
        "TOPOLOGYKEY",
    ];
    // Each word and ending above has one of these, and most names have none.
    let may_be_secret = name.as_bytes().windows(2).any(|pair| {
        matches!(
            &[pair[0] | 0x20, pair[1] | 0x20],
            b"ss" | b"ke" | b"cr" | b"pw" | b"se" | b"sc"
        )
    });
    if !may_be_secret {
        return false;
    }
    let mut squeezed = name.to_ascii_uppercase();
    squeezed.retain(|c| c.is_ascii_alphanumeric());
    let ends = |endings: &[&str]| endings.iter().any(|ending| squeezed.ends_with(ending));
    (WORDS.iter().any(|word| squeezed.contains(word)) || ends(&ENDINGS))
        && !ends(&HARMLESS_ENDINGS)
        && !name.ends_with(".sh")
        && !["AUTHTOKEN", "KEY", "PRIVKEY", "PUBKEY", "PWD", "OLDPWD"].contains(&squeezed.as_str())
}

/// Whether a value is plainly no secret, whatever it is called: a switch, or a reference to another
/// variable, which may be the very fault that is being shown.
pub(crate) fn is_plain_value(value: &str) -> bool {
    let names_variable = |rest: &str| rest.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    ["", "true", "false", "yes", "no", "null"].contains(&value)
        || value.starts_with("$(") && value.ends_with(')')
        || value.starts_with("${") && value.ends_with('}') && !value.contains(['-', '='])
        || value.strip_prefix('$').is_some_and(names_variable)
}

/// The `user:password` of each URL in `text`.
pub(crate) fn url_credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    let searched = memchr::memchr(b'@', text.as_bytes()).map_or("", |_| text);
    searched.split("://").skip(1).filter_map(|rest| {
        let start = rest.as_ptr() as usize - text.as_ptr() as usize;
        let url = rest.split(|c: char| c.is_whitespace() || c == '`').next()?;
        let authority = url.split(['/', ',', '"', '\'']).next()?;
        // What is no port is the start of a password that should have been escaped.
        let is_cut = authority
            .rsplit_once(':')
            .is_some_and(|(_, port)| !port.bytes().all(|b| b.is_ascii_digit()));
        Some(start..start + if is_cut { url } else { authority }.rfind('@')?)
    })
}

/// The secrets in a line of YAML, shell or flags: `PASSWORD=x`, `--token x`, `--user root:x`.
pub(crate) fn secrets_in(line: &str) -> Vec<Range<usize>> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut secrets: Vec<_> = url_credentials(line).collect();
    let mut at = 0;
    while let Some(start) = line[at..].find(in_name).map(|found| at + found) {
        // The `n` of an escaped line break is no part of the name.
        let is_escape = line[..start].ends_with('\\') && line[start..].starts_with(['n', 't']);
        let start = start + usize::from(is_escape);
        at = line[start..]
            .find(|c| !in_name(c))
            .map_or(line.len(), |found| start + found);
        if let Some(value) = secret_after(&line[..start], &line[start..at], &line[at..]) {
            let start = value.as_ptr() as usize - line.as_ptr() as usize;
            at = start + value.len();
            secrets.push(start..at);
        }
    }
    secrets
}

impl Text {
    /// Marks the secrets in the value of a variable or setting, so that no part of it shows them.
    pub(crate) fn guarded(self, name: &str) -> Self {
        match is_secret_name(name) {
            true => self.into_secret(),
            false => self.with_secrets_marked(),
        }
    }

    /// Marks the secrets that the text itself announces.
    pub(crate) fn with_secrets_marked(self) -> Self {
        // Only a URL, or flags that ended up in a value, can hold one.
        let raw = self.raw().as_bytes();
        if !raw.starts_with(b"-") && memchr::memchr2(b'@', b' ', raw).is_none() {
            return self;
        }
        let mut secrets = secrets_in(self.raw());
        secrets.sort_by_key(|secret| secret.start);
        let (mut guarded, mut at) = (Self::default(), 0);
        for secret in secrets {
            let (start, end) = (secret.start.max(at), secret.end.max(at));
            guarded.push(&self.slice(at..start));
            guarded.push(&self.slice(start..end).into_secret());
            at = end;
        }
        guarded.push(&self.slice(at..self.len()));
        guarded
    }
}

const QUOTES: [char; 2] = ['"', '\''];

/// The secret in `rest` that `name` announces.
fn secret_after<'a>(before: &str, name: &str, rest: &'a str) -> Option<&'a str> {
    let is_login = matches!(name, "--user" | "-u") || name == "add" && before.ends_with("user ");
    let is_scheme = name == "Bearer" || name == "Basic" && before.ends_with("ation: ");
    let is_flag = name.starts_with('-');
    let sign = rest.trim_start_matches(['"', '\'', '\\']);
    if !(is_login || is_scheme || (is_flag || sign.starts_with(['=', ':'])) && is_secret_name(name))
    {
        return None;
    }
    let value = if let Some(value) = rest.strip_prefix('=') {
        // In a member list, the name before a URL is a member's.
        let is_member = !is_flag
            && name.contains(char::is_lowercase)
            && !name.ends_with("discovery")
            && value.starts_with("http");
        word(value).filter(|_| !is_member)?
    } else if let Some(value) = sign.strip_prefix(':') {
        after_colon(before, value)?
    } else {
        // The value is the next word, or the next item of a list.
        let next = after_gap(sign);
        word(next).filter(|value| next.len() < sign.len() && !value.starts_with("--"))?
    };
    let is_password = |(_, password): (_, &str)| !is_plain_value(password);
    let has_password = !value.starts_with('+') && value.split_once(':').is_some_and(is_password);
    (!is_plain_value(value) && (has_password || !is_login)).then_some(value)
}

/// Skips blanks, commas and line breaks, whether continued or escaped.
fn after_gap(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        match text
            .strip_prefix('\\')
            .filter(|rest| !rest.starts_with('"'))
        {
            Some(rest) => text = rest.strip_prefix(['n', 'r', 't']).unwrap_or(rest),
            None => return text,
        }
    }
}

fn after_colon<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    if before.ends_with("${") {
        let default = rest.strip_prefix(['-', '='])?.split('}').next()?;
        return Some(default.trim_matches(QUOTES));
    }
    let value = rest.trim_start();
    let is_quoted = value.trim_start_matches('\\').starts_with(QUOTES);
    // A host and its port, or an image and its tag.
    let is_address = value.len() == rest.len()
        && (before.ends_with(['/', '.']) || value.starts_with(|c: char| c.is_ascii_digit()));
    if is_quoted {
        word(value)
    } else if is_address
        || value
            .trim_start_matches('[')
            .starts_with(['{', ']', '|', '>', '#'])
    {
        None
    } else if before.trim_end_matches([' ', '-']).is_empty() {
        // A key that starts its line owns the rest of it.
        value.split(" #").next().map(str::trim_end)
    } else {
        word(value)
    }
}

/// The word or quoted string that `text` starts with, without its quotes.
fn word(text: &str) -> Option<&str> {
    if let Some(inner) = text.strip_prefix("\\\"") {
        return inner.split("\\\"").next();
    }
    let quote = text.chars().next().filter(|c| QUOTES.contains(c));
    let body = &text[usize::from(quote.is_some())..];
    let mut chars = body.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map(|(_, next)| *next);
        let closes = next.is_none_or(|next| next.is_whitespace() || ",;:)]}".contains(next));
        let ends = match quote {
            Some(quote) => c == quote && (closes || next == Some('\\') || next == Some('"')),
            None => {
                c.is_whitespace() || closes && "\"',;".contains(c) || (c, next) == ('\\', Some('n'))
            }
        };
        if ends {
            return Some(&body[..at]);
        }
        if c == '\\' && quote != Some('\'') {
            chars.next();
        }
    }
    Some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_secret_and_no_more() {
        // The secret is written between « and ».
        for marked in [
            "etcdctl --user «root:hunter2» get x",
            "etcdctl --user=\"«root:hunter 2»\" get x",
            "etcdctl --password \\\n  «hunter2» get x",
            "etcdctl user add «root:hunter2»; next",
            "curl -u «root:hunter2» -H 'Authorization: Bearer «abc»' url",
            "export ROOT_PASSWORD='«hunter 2»' X=1",
            r#"TOKEN="«a\"b»" X=1"#,
            r#""export TOKEN=\"«a b»\"\nPASSWORD=«c»\nexec etcd""#,
            r#""etcdctl \\\n--password \\\n  «hunter2» get x""#,
            "PW=${ROOT_PASSWORD:-«hunter2»} X=1",
            "PASSWORD=«${OTHER:-x}»",
            "PASSWORD=«$ecret» X=1",
            "[--discovery-password, «hunter2», --name=a]",
            r#"["--initial-cluster-token=«hunter2»","--name=a"]"#,
            r#"["--password","«hunter2»","--name=a"]"#,
            r#"{"password":"«hunter2»","name":"a"}"#,
            "--set auth.rootPassword=«a,b» --wait",
            "  initial-cluster-token: «two, words» # why",
            "password: '«it''s»' # why",
            "- --name=a # token: «hunter2» until May",
            "--discovery=«https://example.org/hunter2» --name=a",
            "a=http://«root:hunter2»@host:2379,b=http://«root:p/w@d»@host:2379",
        ] {
            let mut line = marked.replace(['«', '»'], "");
            for secret in secrets_in(&line).into_iter().rev() {
                line.insert(secret.end, '»');
                line.insert(secret.start, '«');
            }
            assert_eq!(line, marked);
        }
    }

    #[test]
    fn leaves_ordinary_text() {
        for line in [
            "--key-file=/k --auth-token=simple --password=$(PW) secretName: tls",
            "--user root:$PW --password \"${PW}\" --user=root",
            "--name=token # the token is no secret here",
            "--initial-cluster=secret-store-0=http://secret-store:2380,token-1=http://a.token:2380",
            "--endpoints=token-store:2379 image: vault/token:latest",
            "set -u; id -u; date -u +%H:%M; sort -u file",
            "{secret: {secretName: tls}, automountServiceAccountToken: false, a: b}",
            "ALLOW_EMPTY_PASSWORD=yes TOKEN= etcd --initial-cluster-token --name=a",
            ": ${ROOT_PASSWORD:?must be set}",
            "http://a:2379,b@c",
        ] {
            assert!(secrets_in(line).is_empty(), "{line}");
        }
    }
}
