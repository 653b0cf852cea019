//! Runs scripts both in the evaluator and in a real shell.

use std::process::{Command, Stdio};

use super::start;
use crate::value::Text;

/// What a real shell prints, and its exit status.
pub(super) fn really(
    shell: &str,
    script: &str,
    variables: &[(&str, &str)],
) -> (String, Option<i32>) {
    let directory = tempfile::tempdir().unwrap();
    let output = Command::new(shell)
        .args(["-c", script])
        .current_dir(&directory)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .envs(variables.iter().copied())
        .stdin(Stdio::null())
        .output()
        .unwrap_or_else(|error| panic!("these tests need {shell}: {error}"));
    (
        String::from_utf8_lossy(&output.stdout).into_owned(),
        output.status.code(),
    )
}

/// What the evaluator says that it prints, and its exit status.
pub(super) fn evaluated(shell: &str, script: &str) -> (Text, Option<i32>) {
    let mut trace = start(&[shell, "-c", &format!("cd /data; exec >/out\n{script}")]);
    assert!(trace.gave_up.is_none(), "{script}\n{:?}", trace.gave_up);
    (trace.files.remove("/out").unwrap(), trace.status)
}

/// How the evaluator differs from the shell. It must decide all the output, and may only leave
/// open which number a failure is.
pub(super) fn disagreement(shell: &str, script: &str) -> Option<String> {
    let ((printed, status), (expected, code)) =
        (evaluated(shell, script), really(shell, script, &[]));
    let agrees =
        printed.raw() == expected && (status == code || status.is_none() && code != Some(0));
    (!agrees).then(|| {
        format!(
            "{shell}: {script}\n  real: {expected:?} {code:?}\n  ours: {printed:?} {status:?}\n"
        )
    })
}

fn assert_agreement(shells: &[&str], scripts: &str) {
    let scripts: Vec<&str> = scripts.split("\n\n").collect();
    assert!(scripts.len() > 10);
    let each = |shell| {
        scripts
            .iter()
            .filter_map(move |script| disagreement(shell, script))
    };
    let differences: String = shells.iter().copied().flat_map(each).collect();
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn posix_scripts_agree_with_bash_and_dash() {
    assert_agreement(&["bash", "dash"], include_str!("posix.txt"));
}

#[test]
fn bash_scripts_agree_with_bash() {
    assert_agreement(&["bash"], include_str!("bash.txt"));
}
