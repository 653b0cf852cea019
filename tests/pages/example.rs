//! Turns a page's fenced blocks into complete inputs.

use etcdlint::Severity;

use crate::diff::{self, DEFAULT_FILE, Files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Previous,
    Fails(Severity),
    Fixed,
    Silent,
}

#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) role: Role,
    pub(crate) line: usize,
    /// The heading above it.
    pub(crate) section: String,
    pub(crate) files: Files,
    /// What runs before the change. Empty unless the page is a change rule's.
    pub(crate) previous: Files,
    /// Options of `etcdlint check` without their dashes, such as `nodes=2`.
    pub(crate) facts: Vec<String>,
    pub(crate) has_server: bool,
}

/// A block as it is written.
struct Block {
    example: Example,
    diff: Option<String>,
    names_its_file: bool,
    inherits_facts: bool,
}

pub(crate) fn parse(page: &str) -> Result<Vec<Example>, String> {
    let mut examples: Vec<Example> = Vec::new();
    for block in blocks(page)? {
        let mut example = block.example;
        if let Some(diff) = block.diff {
            let base = examples.first().ok_or("a diff comes before any yaml")?;
            let changed = examples.last().filter(|last| last.role == Role::Previous);
            let start = &changed.unwrap_or(base).files;
            example.files = diff::apply(start, &diff)
                .map_err(|fault| format!("line {}: {fault}", example.line))?;
            if base.role == Role::Previous {
                example.previous = start.clone();
            }
            if block.inherits_facts {
                inherit(&mut example.facts, &base.facts);
            }
        }
        examples.push(example);
    }
    examples.retain(|example| example.role != Role::Previous);
    Ok(examples)
}

fn inherit(own: &mut Vec<String>, base: &[String]) {
    let mut kept = base.to_vec();
    kept.retain(|fact| {
        own.iter()
            .all(|own| own.split('=').next() != fact.split('=').next())
    });
    own.append(&mut kept);
}

fn blocks(page: &str) -> Result<Vec<Block>, String> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut section = "";
    let mut lines = page.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        section = text.strip_prefix("## ").unwrap_or(section);
        let Some(info) = text.strip_prefix("```") else {
            continue;
        };
        let inside = lines.by_ref().take_while(|(text, _)| *text != "```");
        let body: String = inside.flat_map(|(text, _)| [text, "\n"]).collect();
        if info == "text" {
            continue;
        }
        let block = block(info, body, line, section)
            .ok_or(format!("line {line}: `{info}` is no kind of example"))?;
        match blocks.last_mut() {
            Some(last) if block.is_another_file_of(last) => {
                last.example.files.extend(block.example.files);
            }
            _ => blocks.push(block),
        }
    }
    Ok(blocks)
}

fn block(info: &str, body: String, line: usize, section: &str) -> Option<Block> {
    let mut words: Vec<_> = info.split_whitespace().collect();
    let mut take = |prefix: &str| {
        let at = words.iter().position(|word| word.starts_with(prefix))?;
        Some(&words.remove(at)[prefix.len()..])
    };
    let file = take("file=");
    let severity = take("warning").map_or(Severity::Error, |_| Severity::Warning);
    let has_server = take("no-server").is_none();
    let inherits_facts = take("no-facts").is_none();
    take("refused");
    let [kind, role, facts @ ..] = &words[..] else {
        return None;
    };
    let role = match *role {
        "previous" => Role::Previous,
        "fails" => Role::Fails(severity),
        "fixed" => Role::Fixed,
        "silent" => Role::Silent,
        _ => return None,
    };
    let name = file.unwrap_or(DEFAULT_FILE).to_owned();
    let (files, diff) = match *kind {
        "yaml" => (Files::from([(name, body)]), None),
        "diff" => (Files::new(), Some(body)),
        _ => return None,
    };
    Some(Block {
        example: Example {
            role,
            line,
            section: section.to_owned(),
            files,
            previous: Files::new(),
            facts: facts.iter().map(ToString::to_string).collect(),
            has_server,
        },
        diff,
        names_its_file: file.is_some(),
        inherits_facts,
    })
}

impl Block {
    fn is_another_file_of(&self, last: &Self) -> bool {
        let (own, other) = (&self.example, &last.example);
        self.names_its_file
            && last.names_its_file
            && own.section == other.section
            && own.files.keys().all(|name| !other.files.contains_key(name))
    }
}
