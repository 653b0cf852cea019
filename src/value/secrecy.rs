//! Which names and which pieces of free text hold a password or token.

use std::ops::Range;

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
    const HARMLESS_ENDINGS: [&str; 9] = [
        "FILE",
        "PATH",
        "DIR",
        "TTL",
        "NAME",
        "REF",
        "ETCDAUTHTOKEN",
        "ETCDCTLKEY",
        "TOPOLOGYKEY",
    ];
    let squeezed: String = name
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_uppercase())
        .collect();
    let ends = |endings: &[&str]| endings.iter().any(|ending| squeezed.ends_with(ending));
    (WORDS.iter().any(|word| squeezed.contains(word)) || ends(&ENDINGS))
        && !ends(&HARMLESS_ENDINGS)
        && !["AUTHTOKEN", "KEY", "PRIVKEY", "PUBKEY"].contains(&squeezed.as_str())
}

/// The `user:password` of each URL in `text`.
pub(crate) fn url_credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, _)| {
        let rest = &text[at + 3..];
        let authority = &rest[..rest
            .find(|c: char| c.is_whitespace() || "/,\"'".contains(c))
            .unwrap_or(rest.len())];
        Some(at + 3..at + 3 + authority.rfind('@')?)
    })
}

/// The secrets in a line of YAML, shell or flags: `PASSWORD=x`, `--token x`, `--user root:x`.
pub(crate) fn secrets_in(line: &str) -> Vec<Range<usize>> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut secrets: Vec<_> = url_credentials(line).collect();
    let mut at = 0;
    while let Some(start) = line[at..].find(in_name).map(|found| at + found) {
        at = line[start..]
            .find(|c| !in_name(c))
            .map_or(line.len(), |found| start + found);
        let name = &line[start..at];
        let rest = &line[at..];
        // A flag's value may also be the next word or the next item of a list.
        let assigned = rest
            .trim_start_matches(['"', '\'', '\\'])
            .starts_with(['=', ':'])
            || name.starts_with('-');
        if !assigned || !(is_secret_name(name) || matches!(name, "--user" | "-u")) {
            continue;
        }
        let value = rest.trim_start_matches(['"', '\'', '\\', '=', ':', ',', ' ', '\t', '-']);
        let value_start = line.len() - value.len();
        let quote = line[at..value_start]
            .chars()
            .next_back()
            .filter(|c| matches!(c, '"' | '\''));
        let length = match quote {
            Some(quote) => value.find(quote),
            None if rest.starts_with(':') => value.find([',', '}']),
            None => value
                .find(char::is_whitespace)
                .map(|end| value[..end].trim_end_matches([',', '"', '\'']).len()),
        };
        at = value_start + length.unwrap_or(value.len());
        if !value.starts_with('$') {
            secrets.push(value_start..at);
        }
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_secrets_in_each_spelling() {
        for line in [
            "etcdctl --user root:hunter2 get x",
            "export ROOT_PASSWORD='hunter2' X=1",
            "[--discovery-password, hunter2, --name=a]",
            "\"--initial-cluster-token=hunter2\", \"--name=a\"",
            "initial-cluster-token: hunter2",
            "http://root:hunter2@host:2379",
        ] {
            let found: Vec<_> = secrets_in(line)
                .into_iter()
                .map(|range| &line[range])
                .collect();
            assert!(
                matches!(found[..], [secret] if secret.ends_with("hunter2")),
                "{line}: {found:?}"
            );
        }
    }

    #[test]
    fn leaves_paths_and_references() {
        assert!(
            secrets_in("--key-file=/k --auth-token=simple --password=$(PW) secretName: tls")
                .is_empty()
        );
    }
}
