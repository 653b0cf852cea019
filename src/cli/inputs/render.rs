//! Runs the user's own helm, kustomize or kubectl.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use super::{display_name, input_error, kustomization, or_here, read};
use crate::config::Release;
use crate::engine::{Input, InputError, MAX_INPUT_BYTES, Role};
use crate::model::Facts;

const CHART_FILE: &str = "Chart.yaml";
/// How much of a tool's complaint is passed on.
const MAX_MESSAGE_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Renderer {
    Helm,
    Kustomize,
}

impl Renderer {
    /// The tool that makes manifests of this path, if it is a chart or an overlay.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let is_package = path.extension().is_some_and(|extension| extension == "tgz");
        if (is_package && path.is_file()) || path.join(CHART_FILE).is_file() {
            Some(Self::Helm)
        } else {
            kustomization::file_in(path).map(|_| Self::Kustomize)
        }
    }
}

/// Renders `release` into an input called `name`.
pub(crate) fn render(
    release: &Release,
    name: String,
    facts: &Facts,
    is_upgrade: bool,
) -> Result<Input, InputError> {
    let failed = |message: String| input_error(display_name(&release.path), message);
    // From `./`, a path can be taken neither for a flag nor for a repository's address.
    let path = Path::new(".").join(or_here(&release.path));
    let has_values =
        !(release.values.is_empty() && release.set.is_empty() && release.set_string.is_empty());
    let commands = match Renderer::of(&path) {
        Some(Renderer::Helm) => vec![helm(release, &path, facts, is_upgrade)],
        Some(Renderer::Kustomize) if has_values => {
            return Err(failed(
                "is a kustomize overlay, which takes no Helm values".into(),
            ));
        }
        Some(Renderer::Kustomize) => [("kustomize", "build"), ("kubectl", "kustomize")]
            .map(|(program, verb)| {
                let mut command = Command::new(program);
                command.arg(verb).arg(&path);
                command
            })
            .into(),
        None => {
            return Err(failed(
                "is neither a Helm chart nor a kustomize overlay".into(),
            ));
        }
    };
    let bytes = run_first_installed(commands).map_err(failed)?;
    read::input(name, Ok(bytes), Role::Stream)
}

fn helm(release: &Release, chart: &Path, facts: &Facts, is_upgrade: bool) -> Command {
    let mut command = Command::new("helm");
    command.arg("template");
    command.args(
        facts
            .namespace
            .iter()
            .map(|namespace| format!("--namespace={namespace}")),
    );
    command.args(
        facts
            .kubernetes_version
            .map(|version| format!("--kube-version={version}")),
    );
    command.args(is_upgrade.then_some("--is-upgrade"));
    command.args(release.values.iter().map(|file| {
        let mut flag = OsString::from("--values=");
        flag.push(file);
        flag
    }));
    command.args(release.set.iter().map(|pair| format!("--set={pair}")));
    command.args(
        release
            .set_string
            .iter()
            .map(|pair| format!("--set-string={pair}")),
    );
    command.arg("--").args(&release.name).arg(chart);
    command
}

fn run_first_installed(commands: Vec<Command>) -> Result<Option<Vec<u8>>, String> {
    let mut missing = Vec::new();
    for mut command in commands {
        let program = command.get_program().to_string_lossy().into_owned();
        let command = command.stdin(Stdio::null());
        let spawned = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        match spawned.and_then(finish) {
            Ok(Ok(output)) => return Ok(output),
            Ok(Err(complaint)) => {
                return Err(format!("`{program}` failed to render it\n{complaint}"));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                missing.push(format!("`{program}`"))
            }
            Err(error) => return Err(format!("cannot run `{program}`: {error}")),
        }
    }
    Err(format!(
        "rendering it needs {} on the PATH; or render it elsewhere and pipe the output in",
        missing.join(" or ")
    ))
}

/// The tool's output (`None` if it passes the limit), or what it said when it failed.
fn finish(mut child: Child) -> io::Result<Result<Option<Vec<u8>>, String>> {
    let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(ErrorKind::BrokenPipe.into());
    };
    let listener = thread::Builder::new().spawn(move || {
        let mut said = Vec::new();
        let _ = (&mut stderr).take(MAX_MESSAGE_BYTES).read_to_end(&mut said);
        let _ = io::copy(&mut stderr, &mut io::sink());
        said
    })?;
    let output = read::read_up_to(stdout, 0, MAX_INPUT_BYTES);
    if !matches!(output, Ok(Some(_))) {
        child.kill()?;
        child.wait()?;
        return output.map(Ok);
    }
    let status = child.wait()?;
    if status.success() {
        return output.map(Ok);
    }
    let said = listener.join().unwrap_or_default();
    Ok(Err(match String::from_utf8_lossy(&said).trim() {
        "" => status.to_string(),
        said => said.to_owned(),
    }))
}

/// The file that stands for a whole chart or overlay.
pub(crate) fn entry_file(path: &Path) -> PathBuf {
    let chart = Some(path.join(CHART_FILE)).filter(|file| file.is_file());
    let file = chart.or_else(|| kustomization::file_in(path));
    file.unwrap_or_else(|| path.to_owned())
}
