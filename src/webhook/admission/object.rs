//! A workload, read only as far as admission needs. Its spec goes to the engine as it came.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::engine::Input;

/// The name of the workload's input, as findings give it.
pub(super) const INPUT_NAME: &str = "object";
pub(super) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// A tree takes some tens of times the bytes of a list of digits, so bytes alone bound no memory.
pub(super) const MAX_VALUES: usize = 200_000;

/// Leaves out `managedFields` and the last applied configuration: most of the bytes of a review.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Object {
    api_version: String,
    pub(super) kind: String,
    pub(super) metadata: Metadata,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Box<RawValue>>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generate_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generation: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    annotations: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner_references: Option<Vec<Value>>,
    #[serde(skip_serializing)]
    pub(super) deletion_timestamp: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Spec<'a> {
    pub(super) replicas: Option<u64>,
    pub(super) service_name: Option<String>,
    #[serde(borrow)]
    pub(super) template: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Status {
    /// Of a Scale.
    pub(super) selector: String,
    current_revision: String,
    update_revision: String,
    updated_replicas: u64,
    ready_replicas: u64,
}

impl Object {
    /// The error completes the sentence "etcdlint did not check this object: ...".
    pub(super) fn parse(json: &[u8], namespace: &str) -> Result<Self, &'static str> {
        if json.len() > MAX_VALUES
            && memchr::memchr3_iter(b',', b'[', b'{', json).count() > MAX_VALUES
        {
            return Err("it has too many fields");
        }
        let object: Self =
            serde_json::from_slice(json).map_err(|_| "it is not a Kubernetes object")?;
        Ok(object.tidied(namespace))
    }

    /// In the request's namespace, and without the last applied configuration.
    pub(super) fn tidied(mut self, namespace: &str) -> Self {
        if let Some(annotations) = &mut self.metadata.annotations {
            annotations.remove(LAST_APPLIED);
        }
        if !namespace.is_empty() {
            self.metadata.namespace = Some(namespace.to_owned());
        }
        self
    }

    pub(super) fn input(&self) -> Input {
        // Writing text and maps keyed by text to memory cannot fail.
        Input::new(INPUT_NAME, serde_json::to_vec(self).unwrap_or_default())
    }

    pub(super) fn annotation(&self, key: &str) -> Option<&str> {
        Some(self.metadata.annotations.as_ref()?.get(key)?)
    }

    pub(super) fn has_owner(&self) -> bool {
        let owners = self.metadata.owner_references.as_deref();
        !owners.unwrap_or_default().is_empty()
    }

    pub(super) fn has_spec(&self) -> bool {
        self.spec.is_some()
    }

    pub(super) fn spec(&self) -> Spec<'_> {
        read(self.spec.as_deref()).unwrap_or_default()
    }

    pub(super) fn status(&self) -> Status {
        read(self.status.as_deref()).unwrap_or_default()
    }

    pub(super) fn has_same_spec(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.spec.as_deref(), other.spec.as_deref());
        ours.map(RawValue::get) == theirs.map(RawValue::get)
            || read::<Value>(ours).is_some_and(|ours| Some(ours) == read(theirs))
    }

    pub(super) fn with_replicas(&self, replicas: u64) -> Self {
        let spec = read::<BTreeMap<String, Value>>(self.spec.as_deref()).and_then(|mut spec| {
            spec.insert("replicas".to_owned(), replicas.into());
            to_raw_value(&spec).ok()
        });
        Self {
            spec,
            ..self.clone()
        }
    }

    /// The revision that a StatefulSet is leaving, while the new one is not yet up everywhere.
    pub(super) fn revision_being_left(&self) -> Option<String> {
        let status = self.status();
        // Under `OnDelete` the revisions can differ for ever, so the counts must agree too.
        let done = status.updated_replicas.min(status.ready_replicas);
        let unfinished = status.current_revision != status.update_revision
            && done < self.spec().replicas.unwrap_or(1);
        (unfinished && !status.current_revision.is_empty()).then_some(status.current_revision)
    }
}

fn read<'a, T: Deserialize<'a>>(json: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(json?.get()).ok()
}
