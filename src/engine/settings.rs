use crate::model::Facts;

/// Everything that steers a run, apart from the inputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Facts that hold for every input.
    pub facts: Facts,
    /// Names of `${NAME}` placeholders that are filled in after rendering.
    pub(crate) placeholders: Vec<String>,
}

impl Settings {
    /// The facts that hold for the input of this name.
    pub(crate) fn facts_for(&self, _input: &str) -> Facts {
        self.facts.clone()
    }
}
