//! The files that ConfigMaps, Secrets and the downward API put on a volume.

use super::mounts::below;
use super::{Entry, Mount, Object, Pod, Store, container, data};
use crate::value::absolute;
use crate::yaml::Node;

impl Mount {
    /// The Secrets that it projects.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        self.projections().filter_map(|source| {
            source
                .at("secret.secretName")
                .or(source.at("secret.name"))
                .as_str()
        })
    }

    fn projections(&self) -> impl Iterator<Item = &Node> {
        let projected = self.definition.get("projected");
        projected
            .get("sources")
            .items()
            .iter()
            .chain((!projected.is_set()).then_some(&self.definition))
    }

    pub(super) fn key(&self, path: &str, pod: &Pod, store: &Store) -> Entry<'_> {
        let wanted = self.within_volume(path);
        let (mut keys, mut complete) = (Vec::new(), self.sub_path.known().is_some());
        let effort = &pod.workload.effort;
        for source in self.projections() {
            if !effort.spend(1, 1024) {
                return Entry::Unknown;
            }
            let kind = if source.get("secret").is_set() {
                "Secret"
            } else {
                "ConfigMap"
            };
            let selector = source
                .get("configMap")
                .or(source.get("secret"))
                .or(source.get("downwardAPI"));
            let name = selector.get("name").or(selector.get("secretName"));
            let data = store
                .data(kind, name, &pod.workload.object)
                .filter(|data| !is_issued(data.object, store));
            let content = |key: &Node| {
                data.as_ref()
                    .and_then(|data| data.get(key.as_str()?))
                    .unwrap_or_else(|| data::unseen(kind))
            };
            let items = selector.get("items").items();
            let paths: Vec<_> = match &data {
                _ if !items.is_empty() => items
                    .iter()
                    .map(|item| {
                        (
                            item.get("path"),
                            item.get("key"),
                            item.at("fieldRef.fieldPath"),
                        )
                    })
                    .collect(),
                Some(data) => data.keys().map(|key| (key, key, Node::absent())).collect(),
                None => {
                    let issued = name
                        .as_str()
                        .filter(|_| kind == "Secret")
                        .and_then(|name| issued_keys(name, &pod.workload.object, store));
                    if wanted == "/" || issued.is_some_and(|issued| issued.contains(&&wanted[1..]))
                    {
                        return if wanted == "/" {
                            Entry::Directory
                        } else {
                            Entry::File(data::unseen(kind))
                        };
                    }
                    keys.extend(issued.into_iter().flatten().map(str::to_owned));
                    complete &= issued.is_some();
                    continue;
                }
            };
            if !effort.spend(paths.len(), 256) {
                return Entry::Unknown;
            }
            for (file, key, field) in paths {
                let file = absolute(file.as_str().unwrap_or_default(), "/");
                match below(&file, &wanted) {
                    Some("") => {
                        return Entry::File(
                            field
                                .as_str()
                                .map_or_else(|| content(key), |field| container::field(field, pod)),
                        );
                    }
                    Some(_) => return Entry::Directory,
                    None => keys.push(file[1..].to_owned()),
                }
            }
        }
        if complete {
            Entry::NoSuchKey { mount: self, keys }
        } else {
            Entry::Unknown
        }
    }
}

/// The keys of a Secret that only cert-manager writes.
fn issued_keys(secret: &str, from: &Object, store: &Store) -> Option<[&'static str; 3]> {
    let spec = store.certificate_for(secret, from)?.spec();
    let has_more = spec.get("keystores").is_set()
        || spec.get("additionalOutputFormats").is_set()
        || store.has("Secret", secret, from);
    (!has_more).then_some(["ca.crt", "tls.crt", "tls.key"])
}

/// Whether cert-manager will add keys to this Secret.
fn is_issued(secret: &Object, store: &Store) -> bool {
    secret.kind() == "Secret" && store.certificate_for(secret.name(), secret).is_some()
}

impl Store<'_> {
    /// The cert-manager Certificate that writes a Secret.
    pub(crate) fn certificate_for(&self, secret: &str, from: &Object) -> Option<&Object> {
        self.all("Certificate", from.namespace.as_deref(), from.file)
            .into_iter()
            .find(|certificate| certificate.spec().get("secretName").is(secret))
    }
}
