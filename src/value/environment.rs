use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;

use super::{Span, Text, Unknown};

/// The variables that a process is given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Environment {
    /// Shared between clones until one changes it.
    variables: Arc<BTreeMap<CompactString, (Text, Option<Span>)>>,
    /// Name prefixes under which a source that we cannot see may define more variables.
    unseen_prefixes: Vec<String>,
}

impl Environment {
    /// Defines a variable; `place` is where its name was written.
    pub(crate) fn set(&mut self, name: &str, value: Text, place: Option<Span>) {
        Arc::make_mut(&mut self.variables).insert(name.into(), (value, place));
    }

    pub(crate) fn unset(&mut self, name: &str) {
        Arc::make_mut(&mut self.variables).remove(name);
    }

    /// Records that any variable starting with `prefix` may be defined where we cannot see.
    pub(crate) fn open(&mut self, prefix: &str) {
        const MAX_PREFIXES: usize = 16;
        if self.unseen_prefixes.len() >= MAX_PREFIXES {
            // Every lookup tries each, and knowing less is always safe.
            self.unseen_prefixes = vec![String::new()];
        } else if !self.may_hide(prefix) {
            self.unseen_prefixes.push(prefix.to_owned());
        }
    }

    pub(crate) fn may_hide(&self, name: &str) -> bool {
        self.unseen_prefixes
            .iter()
            .any(|prefix| name.starts_with(prefix))
            || is_service_link(name)
    }

    /// The value that we saw being set.
    pub(crate) fn get(&self, name: &str) -> Option<&Text> {
        self.variables.get(name).map(|(value, _)| value)
    }

    /// The value, which is unknown if an unseen source may set it. `None` is certainly unset.
    pub(crate) fn lookup(&self, name: &str) -> Option<Text> {
        self.get(name)
            .cloned()
            .or_else(|| self.may_hide(name).then(|| Unknown::Unseen.into()))
    }

    pub(crate) fn place(&self, name: &str) -> Option<Span> {
        self.variables
            .get(name)
            .and_then(|(value, place)| place.or_else(|| value.span()))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.variables
            .iter()
            .map(|(name, (value, _))| (name.as_str(), value))
    }
}

/// Any Service of the namespace may add such a variable to the pod.
fn is_service_link(name: &str) -> bool {
    name.contains("_SERVICE_PORT")
        || ["_SERVICE_HOST", "_TCP_ADDR", "_TCP_PORT"]
            .iter()
            .any(|end| name.ends_with(end))
}
