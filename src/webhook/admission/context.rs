//! The cluster's objects around a workload, as inputs for the engine.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::object::{LAST_APPLIED, Object};
use crate::engine::{Input, Role};
use crate::webhook::cluster::{FailedRead, Read, Reply};

/// Empty when the object is judged alone.
#[derive(Default)]
pub(super) struct Context {
    items: Vec<Item>,
    /// Every claim of the namespace is among the items.
    pub(super) claims_listed: bool,
    /// The namespace is labelled `etcdlint/mode: warn`.
    pub(super) warn_only: bool,
    /// The pod template that an unfinished rollout started from.
    template_being_left: Option<Value>,
    pub(super) failed_reads: Vec<FailedRead>,
}

pub(super) struct Item {
    pub(super) kind: &'static str,
    pub(super) name: String,
    input: Input,
}

#[derive(Deserialize)]
struct List<'a> {
    #[serde(default)]
    metadata: ListMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
struct ListMetadata {
    #[serde(default, rename = "continue")]
    next_page: String,
}

impl Context {
    pub(super) fn new(replies: Vec<Reply>) -> Self {
        let mut context = Self::default();
        for reply in replies {
            let added = match &reply.body {
                Ok(Some(body)) => context
                    .add(&reply, body)
                    .map_err(|_| "the reply is not what was asked for".to_owned()),
                Ok(None) => Ok(()),
                Err(cause) => Err(cause.clone()),
            };
            if let Err(cause) = added {
                let kind = reply.kind;
                context.failed_reads.push(FailedRead { kind, cause });
            }
        }
        context
    }

    fn add(&mut self, reply: &Reply, body: &[u8]) -> serde_json::Result<()> {
        match reply.read {
            Read::Namespace => {
                let namespace: Value = serde_json::from_slice(body)?;
                self.warn_only = namespace["metadata"]["labels"]["etcdlint/mode"] == "warn";
            }
            Read::Revision(_) => {
                let revision: Value = serde_json::from_slice(body)?;
                self.template_being_left = revision.pointer("/data/spec/template").cloned();
            }
            Read::ConfigMap(_) | Read::StatefulSet(_) | Read::Deployment(_) => {
                self.items.push(Item::new(reply, body)?);
            }
            Read::Services | Read::Claims | Read::Budgets | Read::Nodes | Read::StorageClasses => {
                let list: List<'_> = serde_json::from_slice(body)?;
                let whole = list.metadata.next_page.is_empty();
                // These two are counted and searched, so a part of them would mislead.
                if !whole && matches!(reply.read, Read::Nodes | Read::StorageClasses) {
                    return Ok(());
                }
                for item in list.items.iter().flatten() {
                    self.items.push(Item::new(reply, item.get().as_bytes())?);
                }
                self.claims_listed |= reply.read == Read::Claims && whole && list.items.is_some();
            }
        }
        Ok(())
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter()
    }

    /// Whether `workload` goes back to the pod template that its unfinished rollout started from.
    pub(super) fn is_rollback(&self, workload: &Object) -> bool {
        let Some(left) = &self.template_being_left else {
            return false;
        };
        let new = workload.spec().template;
        let new = new.and_then(|new| serde_json::from_str::<Value>(new.get()).ok());
        new.is_some_and(|new| {
            ["/spec", "/metadata/labels", "/metadata/annotations"]
                .iter()
                .all(|part| new.pointer(part) == left.pointer(part))
        })
    }
}

impl Item {
    fn new(reply: &Reply, json: &[u8]) -> serde_json::Result<Self> {
        let mut fields: Map<String, Value> = serde_json::from_slice(json)?;
        // The items of a list do not name their type.
        fields.insert("apiVersion".to_owned(), reply.api_version.into());
        fields.insert("kind".to_owned(), reply.kind.into());
        let mut object = Value::Object(fields);
        for (parent, bulky) in [
            ("/metadata", "managedFields"),
            ("/metadata/annotations", LAST_APPLIED),
            ("/status", "images"),
        ] {
            if let Some(Value::Object(parent)) = object.pointer_mut(parent) {
                parent.remove(bulky);
            }
        }
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let input = Input::new(format!("{} {name}", reply.kind), object.to_string());
        Ok(Self {
            kind: reply.kind,
            name: name.to_owned(),
            input: input.with_role(Role::Context),
        })
    }

    pub(super) fn input(&self) -> Input {
        self.input.clone()
    }
}
