//! Seeded property tests on generated scripts.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::real_shells::{disagreement, evaluated, really};
use super::start;
use crate::shell::partial::alphabet;
use crate::value::Unknown;

/// In a template, `%w` is a word, `%c` a condition and `%s` a statement; the rest are `LEAVES`.
const LEAVES: [(&str, &[&str]); 4] = [
    ("%v", &["a", "b", "c"]),
    ("%n", &["0", "1", "2", "3"]),
    (
        "%l",
        &[
            "etcd-0",
            "my-etcd-12",
            "x.y.z",
            "http://h:2380",
            "p,q,,r",
            "7",
            "-",
            ".",
        ],
    ),
    (
        "%p",
        &[
            "*-", "-*", "*.", ".*", "*[!0-9]", "[a-e]*", "?", "*:*", "etcd", "*,", "*0", "*",
        ],
    ),
];

const WORDS: &[&str] = &[
    "%l",
    "$%v",
    "\"$%v\"",
    "'%l  %l'",
    "%w%w",
    "${%v:-%w}",
    "${%v:+%w}",
    "\"${%v-%l %l}\"",
    "${%v#%p}",
    "${%v##%p}",
    "\"${%v%%p}\"",
    "${%v%%%p}",
    "${#%v}",
    "$((%n * (%n - 5) / 2 + ${#%v}))",
    "\"$@\"",
    "$#",
    "$(printf '%%s' %w)",
    "$(seq %n %n)",
    "\"$(echo \"$%v\" | cut -d- -f1)\"",
    "$(echo \"$%v\" | cut -d. -f2-)",
    "$(echo \"$%v\" | sed 's/.*-//')",
    "$(echo \"$%v\" | sed 's/[0-9]/<&>/g')",
    "$(echo \"$%v\" | tr .a-c ,A-C)",
    "$(echo \"$%v\" | rev)",
    "$(echo \"$%v\" | awk -F: '{print $2}')",
];
const BASH_WORDS: &[&str] = &[
    "${%v//%p/%l}",
    "\"${%v/%p/_}\"",
    "${%v:%n:%n}",
    "${%v: -%n}",
    "${%v^^}",
    "\"${list[@]}\"",
    "${list[%n]}",
    "${#list[@]}",
];
const CONDITIONS: &[&str] = &[
    "[ -z \"$%v\" ]",
    "[ \"$%v\" = %l ]",
    "[ \"$%v\" != \"$%v\" ]",
    "[ ${#%v} -gt %n ]",
    "! { %c; }",
    "%c && %c",
    "%c || %c",
    "echo \"$%v\" | grep -q etcd",
];
const BASH_CONDITIONS: &[&str] = &[
    "[[ $%v == %p ]]",
    "[[ $%v =~ -[0-9]+$ ]]",
    "(( ${#%v} < %n ))",
];
const STATEMENTS: &[&str] = &[
    "%v=%l",
    "%v=\"$%v%l\"",
    "printf '<%%s>' %w %w",
    "%v=$(printf '%%s' %w)",
    "set -- %w %w",
    "%s\n%s",
    "if %c; then %s; else %s; fi",
    "%c && { %s; }",
    "for %v in %w %l; do %s; done",
    "for %v in %l %l; do %c && break; %s; done",
    "case $%v in %p) %s ;; *) %s ;; esac",
    "( %s; %s )",
    "f() { %c && return; %s; }; f %w",
    "unset %v",
    "IFS=. read -r %v %v <<EOF\n$%v\nEOF\n:",
];
const BASH_STATEMENTS: &[&str] = &[
    "list=(%w %w)",
    "list+=(%w)",
    "%v+=%l",
    "for %v in {1..2}; do %s; done",
];

/// Fills in a template, with each choice taken from `dice`.
fn fill(
    template: &str,
    depth: usize,
    bash: bool,
    dice: &mut impl Iterator<Item = usize>,
) -> String {
    let mut script = String::new();
    let mut rest = template;
    while let Some(at) = rest.find('%') {
        let (hole, after) = (&rest[at..at + 2], &rest[at + 2..]);
        script.push_str(&rest[..at]);
        // `%%s` is printf's own, and in `%%p` the first sign is the shell's.
        if hole == "%%" {
            script.push('%');
            rest = if after.starts_with('s') {
                after
            } else {
                &rest[at + 1..]
            };
            continue;
        }
        let (common, extra) = match hole {
            "%w" => (WORDS, BASH_WORDS),
            "%c" => (CONDITIONS, BASH_CONDITIONS),
            "%s" => (STATEMENTS, BASH_STATEMENTS),
            _ => (
                LEAVES.iter().find(|(name, _)| *name == hole).unwrap().1,
                &[][..],
            ),
        };
        let mut choices = [common, if bash { extra } else { &[] }].concat();
        choices.truncate(if depth == 0 && !extra.is_empty() {
            3
        } else {
            usize::MAX
        });
        let choice = choices[dice.next().unwrap_or(0) % choices.len()];
        script.push_str(&fill(choice, depth.saturating_sub(1), bash, dice));
        rest = after;
    }
    script + rest
}

fn scripts(bash: bool) -> impl Strategy<Value = String> {
    prop::collection::vec(0..1000usize, 200).prop_map(move |dice| {
        let template =
            "%s\n%s\nprintf '<%%s>' %w %w\n%s\n%s\nprintf '[%%s]' \"$a\" \"$b\" \"$c\" %w";
        fill(template, 4, bash, &mut dice.into_iter())
    })
}

/// Matches every text that `partial` may stand for.
fn instances(partial: &str) -> regex::Regex {
    let piece = |c: char| match Unknown::from_char(c).map(alphabet) {
        Some(Some(letters)) => format!("[{}]+", regex::escape(letters)),
        Some(None) => ".*".to_owned(),
        None => regex::escape(c.encode_utf8(&mut [0; 4])),
    };
    regex::Regex::new(&format!(
        "(?s)^{}$",
        partial.chars().map(piece).collect::<String>()
    ))
    .unwrap()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2380), failure_persistence: None, ..Config::default() })]

    #[test]
    fn posix_scripts_agree_with_dash_and_bash(script in scripts(false), shell in select(&["dash", "bash"][..])) {
        let difference = disagreement(shell, &format!("a=etcd-1 b='u v.w'\n{script}"));
        prop_assert!(difference.is_none(), "{}", difference.unwrap());
    }

    #[test]
    fn bash_scripts_agree_with_bash(script in scripts(true)) {
        let difference = disagreement("bash", &format!("a=etcd-1 b='u v.w'\n{script}"));
        prop_assert!(difference.is_none(), "{}", difference.unwrap());
    }

    #[test]
    fn what_is_decided_holds_for_any_value_of_the_unknowns(
        script in scripts(true),
        address in select(&["10.0.0.7", "fd00::a"][..]),
        namespace in select(&["etcd", "a-1", "0"][..]),
        secret in select(&["", "etcd-0", "x y.z"][..]),
    ) {
        let script = format!("a=etcd-1.$NS.svc b=http://$POD_IP:2380 c=$SECRET\n{script}");
        let (printed, _) = evaluated("bash", &script);
        let (real, _) = really("bash", &script, &[("POD_IP", address), ("NS", namespace), ("SECRET", secret)]);
        prop_assert!(instances(printed.raw()).is_match(&real), "{script}\nreal: {real:?}\nours: {printed:?}");
    }

    #[test]
    fn a_damaged_script_never_panics(
        script in scripts(true),
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[ -~\né\u{10FF00}\u{10FF0B}]{0,2}"), 1..6),
    ) {
        let mut script = script;
        for (at, text) in edits {
            let at = script.floor_char_boundary(at.index(script.len()));
            script.replace_range(at..script.ceil_char_boundary(at + 1), &text);
        }
        let trace = start(&["bash", "-c", &script]);
        prop_assert!(trace.scripted && (trace.gave_up.is_none() || trace.status.is_none()));
    }
}
