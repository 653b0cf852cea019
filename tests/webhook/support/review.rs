//! Recorded requests, and variations on them.

use std::fs;

use serde_json::{Value, json};

use super::client::Response;

/// The `request` of an AdmissionReview.
#[derive(Clone)]
pub(crate) struct Review(pub(crate) Value);

/// Replaces text throughout an object.
pub(crate) fn edit(object: &Value, from: &str, to: &str) -> Value {
    let text = object.to_string();
    assert!(text.contains(from), "the object has no {from}");
    serde_json::from_str(&text.replace(from, to)).unwrap()
}

impl Review {
    pub(crate) fn recorded(name: &str) -> Self {
        let root = env!("CARGO_MANIFEST_DIR");
        let bytes = fs::read(format!("{root}/testdata/reviews/{name}.json")).unwrap();
        Self(serde_json::from_slice::<Value>(&bytes).unwrap()["request"].take())
    }

    /// A sound `db/etcd` 3.5 that lists three members under `cluster.local`.
    pub(crate) fn etcd(replicas: u64) -> Value {
        let mut object = Self::recorded("statefulset-create").0["object"].take();
        object["spec"]["replicas"] = replicas.into();
        object
    }

    pub(crate) fn with_args(mut object: Value, args: &[&str]) -> Value {
        let list = &mut object["spec"]["template"]["spec"]["containers"][0]["args"];
        let list = list.as_array_mut().unwrap();
        list.extend(args.iter().map(|&arg| arg.into()));
        object
    }

    pub(crate) fn create(object: &Value) -> Self {
        Self::recorded("statefulset-create").with("object", object.clone())
    }

    /// As Helm sends it.
    pub(crate) fn update(old: &Value, new: &Value) -> Self {
        Self::create(new)
            .with("operation", "UPDATE")
            .with("oldObject", old.clone())
            .with("options", json!({ "fieldManager": "helm" }))
    }

    pub(crate) fn scale(from: u64, to: u64) -> Self {
        let mut review = Self::recorded("statefulset-scale-3-to-5");
        for (object, replicas) in [("oldObject", from), ("object", to)] {
            review.0[object]["spec"] = match replicas {
                0 => json!({}),
                _ => json!({ "replicas": replicas }),
            };
        }
        review
    }

    pub(crate) fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0[field] = value.into();
        self
    }

    pub(crate) fn body(&self) -> String {
        json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": self.0 })
            .to_string()
    }

    /// Checks what the API server requires of every answer.
    pub(crate) fn answered_by(&self, response: &Response) -> Answer {
        assert_eq!(response.status, 200, "{response:?}");
        assert!(response.head.contains("content-type: application/json"));
        let review: Value = serde_json::from_str(&response.body).unwrap();
        assert_eq!(review["apiVersion"], "admission.k8s.io/v1");
        assert_eq!(review["kind"], "AdmissionReview");
        let answer = &review["response"];
        assert_eq!(answer["uid"], self.0["uid"]);
        let denial = (!answer["allowed"].as_bool().unwrap()).then(|| {
            assert_eq!(answer["status"]["code"], 403);
            assert_eq!(answer["status"]["reason"], "Forbidden");
            answer["status"]["message"].as_str().unwrap().to_owned()
        });
        let warnings: Option<Vec<String>> =
            serde_json::from_value(answer["warnings"].clone()).unwrap();
        let warnings = warnings.unwrap_or_default();
        assert!(warnings.concat().len() <= 4096);
        for warning in &warnings {
            let plain = !warning.contains(char::is_control);
            assert!(plain && warning.len() <= 256, "{warning}");
        }
        Answer { denial, warnings }
    }
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) denial: Option<String>,
    pub(crate) warnings: Vec<String>,
}

impl Answer {
    /// The denial, which must name `rule`.
    #[track_caller]
    pub(crate) fn denied(&self, rule: &str) -> &str {
        let denial = self.denial.as_deref().unwrap_or_default();
        assert!(denial.contains(&format!("error[{rule}]")), "{self:#?}");
        denial
    }

    #[track_caller]
    pub(crate) fn allowed(&self) {
        assert!(self.denial.is_none(), "{self:#?}");
    }

    #[track_caller]
    pub(crate) fn warned(&self, text: &str) {
        self.allowed();
        assert!(self.warnings.concat().contains(text), "{self:#?}");
    }

    #[track_caller]
    pub(crate) fn silent(&self) {
        self.allowed();
        assert!(self.warnings.is_empty(), "{self:#?}");
    }
}
