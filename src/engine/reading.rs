//! What went wrong while reading, and what was passed over.

use super::locate::Locator;
use super::run::Inputs;
use super::{InputError, Role};
use crate::k8s::{Problem, Store};
use crate::value::FileId;

/// The errors and the notes of every input, in the inputs' order.
pub(super) fn remarks(
    inputs: &Inputs,
    store: &Store,
    locator: &Locator,
) -> (Vec<InputError>, Vec<String>) {
    let (mut errors, mut notes) = (inputs.errors.clone(), Vec::new());
    for (index, (source, role)) in inputs.sources.iter().zip(&inputs.roles).enumerate() {
        if matches!(role, Role::Backup | Role::Context) {
            continue;
        }
        let (file, reported) = (FileId(index as u32), errors.len());
        let mut fail = |line, message| {
            errors.push(InputError {
                file: source.name.clone(),
                line,
                message,
            })
        };
        let mut is_template = false;
        for problem in store.problems(file) {
            match problem {
                Problem::Malformed(error) if error.limit => {
                    fail(Some(locator.line(file, error.at)), error.message.clone())
                }
                Problem::Malformed(error) => fail(
                    Some(locator.line(file, error.at)),
                    format!("not valid YAML: {}", error.message),
                ),
                Problem::Template => is_template = true,
            }
        }
        let advice = "a template that has not been rendered; check the output of `helm template`, or the chart's directory";
        match role {
            Role::Stream if is_template => fail(None, advice.to_owned()),
            _ if is_template => notes.push(format!("{}: skipped {advice}", source.name)),
            _ => {}
        }
        if *role == Role::Stream && errors.len() == reported && !store.has_objects(file) {
            let what = if source.text.trim().is_empty() {
                "is empty"
            } else {
                "holds no Kubernetes object"
            };
            errors.push(InputError {
                file: source.name.clone(),
                line: None,
                message: format!("the input {what}; did the command that writes it fail?"),
            });
        }
    }
    (errors, notes)
}
