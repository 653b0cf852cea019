//! The healthy cluster as JSON values, for tests that generate their input.

use serde_json::{Value, json};

use crate::project::{HEALTHY, Project, Run};

pub(crate) struct Manifest(pub(crate) Vec<Value>);

impl Manifest {
    pub(crate) fn new() -> Self {
        let parse = |document| yaml_serde::from_str(document).unwrap();
        Self(HEALTHY.split("---\n").map(parse).collect())
    }

    pub(crate) fn replicas(mut self, count: u64) -> Self {
        self.0[0]["spec"]["replicas"] = count.into();
        self
    }

    /// Adds to a list of the pod's spec.
    pub(crate) fn pod(mut self, list: &str, items: impl IntoIterator<Item = Value>) -> Self {
        extend(&mut self.0[0]["spec"]["template"]["spec"][list], items);
        self
    }

    fn field(&mut self, name: &str) -> &mut Value {
        &mut self.0[0]["spec"]["template"]["spec"]["containers"][0][name]
    }

    /// Sets a field of the container.
    pub(crate) fn set(mut self, name: &str, value: Value) -> Self {
        *self.field(name) = value;
        self
    }

    /// Adds to a list of the container.
    pub(crate) fn add(mut self, list: &str, items: impl IntoIterator<Item = Value>) -> Self {
        extend(self.field(list), items);
        self
    }

    pub(crate) fn args(self, args: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.add("command", args.into_iter().map(Into::into))
    }

    pub(crate) fn variable(self, name: &str, value: &str) -> Self {
        self.add("env", [json!({ "name": name, "value": value })])
    }

    /// Runs `script` before etcd.
    pub(crate) fn script(mut self, script: &str) -> Self {
        let words = self.field("command").as_array().unwrap().iter();
        let etcd: Vec<_> = words.map(|word| word.as_str().unwrap()).collect();
        let script = format!("{script}\nexec {}\n", etcd.join(" "));
        self.set("command", json!(["bash", "-c", script]))
            .set("image", "registry.example/etcd-with-bash:v3.5.21".into())
    }

    /// Adds a ConfigMap or Secret called `extra`.
    pub(crate) fn object(mut self, kind: &str, field: &str, data: Value) -> Self {
        let metadata = json!({ "name": "extra", "namespace": "db" });
        let object = json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, field: data });
        self.0.push(object);
        self
    }

    /// Mounts a ConfigMap at `/extra`.
    pub(crate) fn files(self, data: Value) -> Self {
        let volume = json!({ "name": "extra", "configMap": { "name": "extra" } });
        let mount = json!({ "name": "extra", "mountPath": "/extra" });
        self.object("ConfigMap", "data", data)
            .pod("volumes", [volume])
            .add("volumeMounts", [mount])
    }

    pub(crate) fn config_file(self, content: &str) -> Self {
        self.files(json!({ "etcd.conf": content }))
            .set("command", json!(["etcd", "--config-file=/extra/etcd.conf"]))
    }

    /// Everything on one line.
    pub(crate) fn json(&self) -> String {
        json!({ "apiVersion": "v1", "kind": "List", "items": self.0 }).to_string()
    }

    pub(crate) fn yaml(&self) -> String {
        let write = |object| yaml_serde::to_string(object).unwrap();
        self.0.iter().map(write).collect::<Vec<_>>().join("---\n")
    }

    pub(crate) fn check(&self) -> Run {
        check_capped(self.json())
    }
}

fn extend(list: &mut Value, items: impl IntoIterator<Item = Value>) {
    let old = list.as_array().cloned().unwrap_or_default();
    *list = old.into_iter().chain(items).collect();
}

/// Runs the binary with 1 GiB of address space and a minute of CPU time, which a busy machine does
/// not use up. Each thread reserves address space, so their number is fixed.
pub(crate) fn capped(project: &Project, arguments: &str) -> Run {
    project.shell(&format!(
        r#"ulimit -v 1048576 && ulimit -t 60 && RAYON_NUM_THREADS=2 "$0" {arguments}; exit $?"#
    ))
}

pub(crate) fn check_capped(content: impl AsRef<[u8]>) -> Run {
    let project = Project::new(&[]);
    project.write("etcd.yaml", content);
    capped(&project, "check --format json etcd.yaml")
}
