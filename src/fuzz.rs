//! What each target under `fuzz/` does with its input. Any panic is a finding.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, panic};

use crate::diagnose::Reader;
use crate::engine::{self, Input, Report, Settings};
use crate::etcd::{Etcdctl, Invocation, Startup, Url, Version};
use crate::report::{self, Look, Places};
use crate::rules::{self, Severity};
use crate::shell::{self, File, Host, Process};
use crate::value::{Environment, FileId, Span, Text, Unknown, secrets_in};
use crate::yaml::{self, Node};

/// Parts one input into several, and may not occur in YAML.
const PART: char = '\u{1}';
const SECRET: &str = "Zq9Xw4Kv";

/// Replaces the fuzzer's panic hook, and proves that the new one lets a panic of ours through to
/// it, but not one that `yaml` contains.
pub fn abort_on_our_panics() {
    static ARMED: AtomicBool = AtomicBool::new(false);
    static REACHED: AtomicBool = AtomicBool::new(false);
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        REACHED.store(true, Ordering::Relaxed);
        if ARMED.load(Ordering::Relaxed) {
            abort(info);
        }
    }));
    let upsetting = "a: [!x,";
    let contained = yaml::parse(upsetting, 0..upsetting.len(), FileId(0)).is_err()
        && !REACHED.load(Ordering::Relaxed);
    let caught = panic::catch_unwind(|| panic!("ours")).is_err() && REACHED.load(Ordering::Relaxed);
    ARMED.store(true, Ordering::Relaxed);
    assert!(contained, "a contained panic of the YAML library aborts");
    assert!(caught, "a panic of ours does not abort");
}

/// A stream of documents, which both YAML readers and the header must read alike.
pub fn trees(data: &[u8]) {
    let text = yaml::decode(data.to_vec());
    for document in yaml::split(&text) {
        let written = &text[document.range.clone()];
        let has_plain_keys = yaml::agrees_with_libyaml(written)
            && !written.contains("\n\"")
            && !written.contains("\n'");
        let header = yaml::header(written).filter(|_| has_plain_keys);
        match yaml::parse(&text, document.range, FileId(0)) {
            Ok(root) => {
                assert_spans(&root, &text);
                let parsed = ["kind", "metadata.name", "metadata.namespace"]
                    .map(|path| root.at(path).as_str());
                assert!(header.is_none_or(|read| [
                    Some(read.kind),
                    Some(read.name),
                    read.namespace
                ] == parsed));
            }
            Err(error) => assert!(text.is_char_boundary(error.at)),
        }
    }
}

/// A stream of manifests, then optionally what ran before it.
pub fn documents(data: &[u8]) {
    let text = yaml::decode(data.to_vec());
    text.lines().for_each(|line| drop(secrets_in(line)));

    let (current, previous) = text.split_once(PART).unwrap_or((&text, ""));
    let input = |text: &str| vec![Input::new("etcd.yaml", text)];
    let mut settings = Settings::default();
    if data.len().is_multiple_of(2) {
        settings.facts.cluster_domains = vec!["example.org".to_owned()];
        settings.facts.namespace = Some("db".to_owned());
        settings.facts.fresh_install = previous.is_empty();
        settings.facts.nodes = Some(2);
    }
    let look = look(data);
    let report = engine::check(input(current), input(previous), &settings);
    let fixes = report.findings.iter().flat_map(|finding| &finding.fix);
    for edit in fixes.flat_map(|fix| &fix.edits) {
        assert!(current.get(edit.bytes.clone()).is_some(), "{edit:?}");
    }
    render(&report, look).expect("a report can be written");
    if data.len().is_multiple_of(5) {
        let inspection = engine::inspect(input(current), input(previous), &settings);
        look.inspection(&mut io::sink(), &inspection)
            .expect("a table can be written");
    }
}

fn look(data: &[u8]) -> Look {
    Look {
        color: true,
        columns: Some(data.len() % 200),
    }
}

fn assert_spans(node: &Node, source: &str) {
    for span in node.span().into_iter().chain(node.text().spans()) {
        assert!(source.get(span.range()).is_some(), "{span:?}");
    }
    for child in node.children() {
        assert_spans(child, source);
    }
}

fn render(report: &Report, look: Look) -> io::Result<()> {
    let places = Places {
        findings: report.findings.iter().map(|f| f.location.clone()).collect(),
        rendered: HashSet::new(),
    };
    let out = &mut io::sink();
    look.findings(out, report)?;
    look.conclusion(out, report)?;
    look.input_errors(out, &report.errors)?;
    report::concise(out, report)?;
    report::versioned_json(out, report)?;
    report::github(out, report, &places)?;
    report::gitlab(out, report, &places)?;
    report::sarif(out, report, &places)?;
    report::junit(out, report, Severity::Error)
}

/// A pod with an empty volume at `/data`, and a mounted file at `/file`.
struct Pod(Text);

impl Host for Pod {
    fn hostname(&self) -> Text {
        "etcd-1".into()
    }

    fn fqdn(&self) -> Text {
        Text::join([&"etcd-1.peers".into(), &Unknown::Namespace.into()], ".")
    }

    fn address(&self) -> Text {
        Unknown::PodIp.into()
    }

    fn file(&self, path: &str) -> File {
        match path {
            "/file" => File::Content(self.0.clone()),
            "/data" => File::EmptyDirectory,
            _ if path.starts_with("/data/") => File::Absent,
            _ => File::Unknown,
        }
    }
}

/// The input as if a manifest held it, in at most `N` parts.
fn parts<const N: usize>(data: &[u8]) -> [Text; N] {
    let text = String::from_utf8_lossy(data);
    let text = Text::new(&text, Some(Span::new(FileId(0), 0..text.len())));
    let mut parts = text.split(PART);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// A script, then the content of `/file`.
pub fn shell(data: &[u8]) {
    let [script, file] = parts(data);
    let spells_secret = [&script, &file].iter().any(|text| text.raw().contains('Z'));
    let mut env = Environment::default();
    env.set("HOSTNAME", "etcd-1".into(), None);
    env.set("POD_IP", Unknown::PodIp.into(), None);
    env.set("UNSEEN", Unknown::Unseen.into(), None);
    env.set("PASSWORD", Text::from(SECRET).into_secret(), None);
    let pod = Pod(file);
    for program in ["sh", "bash"] {
        let process = Process {
            argv: vec![program.into(), "-c".into(), script.clone()],
            env: env.clone(),
            cwd: "/".into(),
        };
        let trace = shell::run(&process, &pod);
        let words = trace.commands.iter().flat_map(|command| &command.argv);
        for text in words.chain(trace.files.values()) {
            assert!(spells_secret || !text.to_string().contains(SECRET));
        }
    }
}

/// Arguments one a line, then `NAME=value` variables one a line, then a config file.
pub fn flags(data: &[u8]) {
    let [args, variables, file] = parts(data);
    let args: Vec<_> = args.split('\n').collect();
    let mut env = Environment::default();
    for (name, value) in variables.split('\n').flat_map(|line| line.split_once('=')) {
        env.set(name.raw(), value, name.span());
    }
    let invocation = Invocation {
        args: &args,
        env: &env,
        read: &|_| file.clone(),
    };
    let minor = 2 + data.len() as u32 % 7;
    let release = Version::new(3, minor, 16);
    Startup::of(&invocation, (minor < 8).then_some(release));
    for arg in &args {
        let _ = Url::parse(arg, release).map(|url| url.map(|url| (url.key().len(), url.address())));
    }
    let argv: Vec<_> = ["etcdctl".into()].into_iter().chain(args).collect();
    if let Some(call) = Etcdctl::parse(&argv, &env) {
        let _ = (call.endpoints(), call.request(), call.conflict());
        let _ = (call.foreign_word(2), call.foreign_word(3));
    }
}

/// Pasted logs, events or tables.
pub fn diagnose(data: &[u8]) {
    // Compiling the patterns takes far longer than reading one input.
    thread_local!(static READER: RefCell<Reader<'static>> = RefCell::new(
        Reader::new(rules::guides().leak()).expect("the patterns compile")
    ));
    let diagnosis = READER.with_borrow_mut(|reader| {
        reader.read("etcd.log", &yaml::decode(data.to_vec()));
        reader.finish(None)
    });
    let out = &mut io::sink();
    (look(data).diagnosis(out, &diagnosis))
        .and_then(|()| report::versioned_json(out, &diagnosis))
        .expect("a diagnosis can be written");
}

/// The body of a request to `/validate`.
#[cfg(feature = "webhook")]
pub fn admission(data: &[u8]) {
    for line in crate::webhook::fuzz::review(data).into_iter().flatten() {
        assert!(!line.contains('\n'));
        serde_json::from_str::<serde_json::Value>(&line).expect("an answer is JSON");
    }
}
