//! The keys of ConfigMaps and Secrets.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Object, Store};
use crate::value::{Text, Unknown};
use crate::yaml::Node;

const FIELDS: [&str; 3] = ["data", "binaryData", "stringData"];

impl Store<'_> {
    /// A ConfigMap or Secret whose keys are known. One with none is filled in by something else.
    pub(super) fn data(&self, kind: &str, name: &Node, from: &Object) -> Option<Data<'_>> {
        let object = self.find(kind, name.as_str()?, from)?;
        let data = Data {
            object,
            store: self,
        };
        data.keys().next().is_some().then_some(data)
    }
}

pub(super) struct Data<'a> {
    pub(super) object: &'a Object,
    store: &'a Store<'a>,
}

/// What stands for the values of an object that is not in the input.
pub(super) fn unseen(kind: &str) -> Text {
    if kind == "Secret" {
        Unknown::Secret
    } else {
        Unknown::Unseen
    }
    .into()
}

impl<'a> Data<'a> {
    pub(super) fn keys(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let object = self.object;
        FIELDS
            .iter()
            .flat_map(|field| object.node.get(field).pairs())
            .map(|(key, _)| key)
    }

    /// Each key with its value.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&'a Node, Text)> {
        let pairs = move |field: &'static str| {
            self.object
                .node
                .get(field)
                .pairs()
                .iter()
                .map(move |(key, value)| (key, self.decode(field, value)))
        };
        FIELDS.into_iter().flat_map(pairs)
    }

    pub(super) fn get(&self, key: &str) -> Option<Text> {
        let field = FIELDS
            .iter()
            .rfind(|field| self.object.node.get(field).place(key).is_some())?;
        Some(self.decode(field, self.object.node.get(field).get(key)))
    }

    fn decode(&self, field: &str, value: &Node) -> Text {
        let secret = self.object.kind() == "Secret";
        let mut text = self.store.fill(value.text());
        if field == "binaryData" || (secret && field == "data") {
            let bytes = BASE64_STANDARD.decode(text.raw().split_whitespace().collect::<String>());
            text = bytes
                .ok()
                .and_then(|bytes| String::from_utf8(bytes).ok())
                .map_or(Unknown::Secret.into(), |decoded| text.derive(&decoded));
        }
        match secret {
            // Encrypted by SOPS, or left for a vault plugin to fill.
            true if text.raw().starts_with("ENC[") || text.raw().starts_with("<path:") => {
                Unknown::Secret.into()
            }
            true => text.into_secret(),
            false => text,
        }
    }
}
