//! Which pod or node a record is about.

use std::sync::LazyLock;

use regex::Regex;

use super::records::Record;
use super::text::pattern;

/// Names come early in a line.
const NAMING_BYTES: usize = 1000;
/// Safe in a command: no word of a shell, and no flag.
const NAME: &str = "[a-z0-9][a-z0-9.-]{0,252}";

/// The ways in which a line names its own pod or node.
static NAMING: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        // `kubectl logs --prefix`
        r"^\[pod/(?<pod>NAME)/(?<container>NAME)\]",
        // `kubectl get events`
        r"^(?:(?<namespace>NAME)\s+[0-9][!-~]*\s+(?:Normal|Warning)|[ -~]*?(?:Normal|Warning))\s+\w+\s+(?i:pod)/(?<pod>NAME)",
        // `kubectl get pods`
        r"^(?:(?<namespace>NAME)\s+)?(?:pod/)?(?<pod>NAME)\s+\d+/\d+\s+[A-Z]",
        // The kubelet's log
        r#"\spod="(?<namespace>NAME)/(?<pod>NAME)""#,
        // `kubectl get nodes`
        r"^(?:node/)?(?<node>NAME)\s+NotReady",
    ]
    .map(|source| pattern(&format!("(?-u){}", source.replace("NAME", NAME))))
});

static WHOLE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{NAME}$")));

#[derive(Clone, Debug, Default)]
pub(super) struct Subject {
    pub(super) pod: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) node: Option<String>,
    /// Nothing suggests that this object has to do with etcd.
    pub(super) is_foreign: bool,
}

/// Follows the `kubectl describe` block or the pasted command that the records belong to.
#[derive(Default)]
pub(super) struct Scope {
    subject: Subject,
    /// From the `Name:` field on the line before.
    last_name: Option<String>,
    /// The object being described, until a `Node:` field shows that it is a pod.
    described: Option<String>,
}

impl Scope {
    pub(super) fn follow(&mut self, record: &Record<'_>) {
        let line = record.head(NAMING_BYTES);
        let field = |key: &str| line.strip_prefix(key).map(str::trim);
        let last_name = self.last_name.take();
        if let Some(value) = field("Name:") {
            self.last_name = name(value);
        } else if let (Some(value), Some(object)) = (field("Namespace:"), last_name) {
            self.subject = Subject {
                namespace: name(value),
                is_foreign: !object.contains("etcd"),
                ..Subject::default()
            };
            self.described = Some(object);
        } else if let Some(value) = field("Node:").filter(|_| self.described.is_some()) {
            self.subject.pod = self.described.take();
            self.subject.node = value.split('/').next().and_then(name);
        } else if let Some(image) = field("Image:") {
            self.subject.is_foreign &= !image.contains("etcd");
        } else if let Some(subject) = record.lines.iter().rev().find_map(|line| command(line)) {
            self.enter(subject);
        } else if line.starts_with("```")
            || line.starts_with("NAME")
            || (self.subject.is_foreign && record.is_log_line())
        {
            self.enter(Subject::default());
        }
    }

    fn enter(&mut self, subject: Subject) {
        self.subject = subject;
        self.described = None;
    }

    pub(super) fn subject_of(&self, record: &Record<'_>) -> Subject {
        let line = record.head(NAMING_BYTES);
        let Some(names) = NAMING.iter().find_map(|naming| naming.captures(line)) else {
            return self.subject.clone();
        };
        let part = |part: &str| Some(names.name(part)?.as_str().to_owned());
        let is_etcd = |name: &str| part(name).is_some_and(|name| name.contains("etcd"));
        Subject {
            is_foreign: part("pod").is_some() && !is_etcd("pod") && !is_etcd("container"),
            pod: part("pod"),
            namespace: part("namespace").or_else(|| self.subject.namespace.clone()),
            node: part("node"),
        }
    }
}

fn name(text: &str) -> Option<String> {
    WHOLE_NAME.is_match(text).then(|| text.to_owned())
}

/// The subject of a pasted `kubectl` command. Whoever asks for a pod's log means that pod, so it is
/// never foreign.
fn command(line: &str) -> Option<Subject> {
    const LONGEST: usize = 300;
    let (prompt, arguments) = (line.len() < LONGEST).then(|| line.split_once("kubectl "))??;
    let prompt = prompt.trim_end();
    if !prompt.is_empty() && !prompt.ends_with(['$', '#', '%', '>', '❯']) {
        return None;
    }
    let mut subject = Subject::default();
    let mut words = arguments.split_whitespace();
    let mut positionals = Vec::new();
    while let Some(word) = words.next() {
        match word.split_once('=').unwrap_or((word, "")) {
            ("-n" | "--namespace", "") => subject.namespace = words.next().and_then(name),
            ("-n" | "--namespace", value) => subject.namespace = name(value),
            ("-c" | "-l" | "--container" | "--context" | "--since" | "--tail", "") => {
                words.next();
            }
            _ if word.starts_with('-') => {}
            _ => positionals.push(word),
        }
    }
    if let ["logs", pod, ..] | ["describe", "pod" | "pods" | "po", pod, ..] = positionals[..] {
        subject.pod = name(pod.strip_prefix("pod/").unwrap_or(pod));
    }
    Some(subject)
}
