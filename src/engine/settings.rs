use super::paths::Paths;
use super::policy::Policy;
use crate::etcd::Version;
use crate::model::{Facts, IpFamily};

/// Everything that steers a run, apart from the inputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Facts that hold for every input.
    pub facts: Facts,
    /// Facts that hold for some inputs only. The last match wins.
    pub(crate) overrides: Vec<(Paths, FactLayer)>,
    /// Names of `${NAME}` placeholders that are filled in after rendering.
    pub(crate) placeholders: Vec<String>,
    pub(crate) policy: Policy,
}

impl Settings {
    /// The facts that hold for the input of this name.
    pub(crate) fn facts_for(&self, input: &str) -> Facts {
        let mut facts = self.facts.clone();
        for (paths, layer) in &self.overrides {
            if paths.contains(input) {
                layer.apply_to(&mut facts);
            }
        }
        facts
    }

    /// Puts `layer` above every fact stated so far, the overrides by path included.
    pub(crate) fn prefer(&mut self, layer: &FactLayer) {
        layer.apply_to(&mut self.facts);
        if !self.overrides.is_empty() {
            self.overrides.push((Paths::everything(), layer.clone()));
        }
    }
}

/// The facts that one source states. What it leaves out stays as it was.
#[derive(Clone, Debug, Default)]
pub(crate) struct FactLayer {
    pub(crate) cluster_domains: Vec<String>,
    pub(crate) namespace: Option<String>,
    pub(crate) fresh_install: Option<bool>,
    pub(crate) nodes: Option<u32>,
    pub(crate) ip_family: Option<IpFamily>,
    pub(crate) kubernetes_version: Option<Version>,
    pub(crate) etcd_version: Option<Version>,
}

impl FactLayer {
    fn apply_to(&self, facts: &mut Facts) {
        if !self.cluster_domains.is_empty() {
            facts.cluster_domains.clone_from(&self.cluster_domains);
        }
        facts.namespace = self.namespace.clone().or(facts.namespace.take());
        facts.fresh_install = self.fresh_install.unwrap_or(facts.fresh_install);
        facts.nodes = self.nodes.or(facts.nodes);
        facts.ip_family = self.ip_family.or(facts.ip_family);
        facts.kubernetes_version = self.kubernetes_version.or(facts.kubernetes_version);
        facts.etcd_version = self.etcd_version.or(facts.etcd_version);
    }
}
