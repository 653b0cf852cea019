//! `admission.k8s.io/v1` on the wire.

use serde::Deserialize;
use serde_json::error::Category;
use serde_json::json;
use serde_json::value::RawValue;

use super::Decision;

const API_VERSION: &str = "admission.k8s.io/v1";
const MAX_UID_BYTES: usize = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: String,
    kind: String,
    #[serde(borrow)]
    request: Fields<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    uid: String,
    operation: Option<String>,
    kind: Option<Kind>,
    resource: Option<Resource>,
    sub_resource: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    user_info: Option<User>,
    dry_run: Option<bool>,
    options: Option<Options>,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Kind {
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Resource {
    resource: Option<String>,
}

#[derive(Deserialize)]
struct User {
    username: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    field_manager: Option<String>,
}

/// A request without its objects. What it leaves out is empty.
pub(in crate::webhook) struct Request {
    pub(super) uid: String,
    pub(super) operation: String,
    pub(super) kind: String,
    pub(super) resource: String,
    pub(super) sub_resource: String,
    pub(super) namespace: String,
    pub(super) name: String,
    pub(super) user: String,
    pub(super) dry_run: bool,
    pub(super) field_manager: String,
}

pub(super) struct Objects<'a> {
    pub(super) new: Option<&'a RawValue>,
    pub(super) old: Option<&'a RawValue>,
}

/// The error quotes nothing from the body, since it is logged.
pub(super) fn parse(body: &[u8]) -> Result<(Request, Objects<'_>), String> {
    let review: Review<'_> = serde_json::from_slice(body).map_err(|error| {
        let what = match error.classify() {
            Category::Data => "an AdmissionReview with a request",
            _ => "JSON",
        };
        let (line, column) = (error.line(), error.column());
        format!("the body is not {what} (line {line}, column {column})")
    })?;
    if review.api_version != API_VERSION || review.kind != "AdmissionReview" {
        return Err(format!("the body is no AdmissionReview of {API_VERSION}"));
    }
    let fields = review.request;
    if !(1..=MAX_UID_BYTES).contains(&fields.uid.len()) {
        return Err(format!("request.uid must have 1 to {MAX_UID_BYTES} bytes"));
    }
    let text = Option::unwrap_or_default;
    let request = Request {
        uid: fields.uid,
        operation: text(fields.operation),
        kind: text(fields.kind.and_then(|kind| kind.kind)),
        resource: text(fields.resource.and_then(|resource| resource.resource)),
        sub_resource: text(fields.sub_resource),
        namespace: text(fields.namespace),
        name: text(fields.name),
        user: text(fields.user_info.and_then(|user| user.username)),
        dry_run: fields.dry_run.unwrap_or_default(),
        field_manager: text(fields.options.and_then(|options| options.field_manager)),
    };
    let objects = Objects {
        new: fields.object,
        old: fields.old_object,
    };
    Ok((request, objects))
}

impl Request {
    pub(in crate::webhook) fn answer(&self, decision: &Decision) -> String {
        let mut response = json!({ "uid": self.uid, "allowed": decision.denial.is_none() });
        if let Some(message) = &decision.denial {
            // With the reason `Invalid`, kubectl would drop the message.
            response["status"] = json!({
                "status": "Failure", "code": 403, "reason": "Forbidden", "message": message,
            });
        }
        if !decision.warnings.is_empty() {
            response["warnings"] = json!(decision.warnings);
        }
        format!(
            r#"{{"apiVersion":"{API_VERSION}","kind":"AdmissionReview","response":{response}}}"#
        )
    }
}
