//! `admission.k8s.io/v1` on the wire.

use serde::Deserialize;
use serde_json::error::Category;
use serde_json::json;
use serde_json::value::RawValue;

use super::Decision;
use super::object::{MAX_VALUES, Object};

const API_VERSION: &str = "admission.k8s.io/v1";
const MAX_UID_BYTES: usize = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review<O> {
    api_version: String,
    kind: String,
    request: Fields<O>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<O> {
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
    object: Option<O>,
    old_object: Option<O>,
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

/// An error completes the sentence "etcdlint did not check this object: ...".
pub(super) struct Objects {
    pub(super) new: Option<Result<Object, &'static str>>,
    pub(super) old: Option<Result<Object, &'static str>>,
}

/// The error quotes nothing from the body, since it is logged.
pub(super) fn parse(body: &[u8]) -> Result<(Request, Objects), String> {
    // One pass will do for most reviews: a body has fewer values than bytes. Otherwise each object
    // is counted and read by itself, since an unreadable one still gets an answer.
    let at_once = |object: Object, namespace: &str| Ok(object.tidied(namespace));
    if body.len() <= MAX_VALUES
        && let Ok(review) = read(body, at_once)
    {
        return Ok(review);
    }
    read(body, |json: &RawValue, namespace| {
        Object::parse(json.get().as_bytes(), namespace)
    })
}

fn read<'a, O: Deserialize<'a>>(
    body: &'a [u8],
    object: impl Fn(O, &str) -> Result<Object, &'static str>,
) -> Result<(Request, Objects), String> {
    let review: Review<O> = serde_json::from_slice(body).map_err(|error| {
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
        new: fields.object.map(|new| object(new, &request.namespace)),
        old: fields.old_object.map(|old| object(old, &request.namespace)),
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
