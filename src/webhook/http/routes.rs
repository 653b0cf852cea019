//! The endpoints.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONNECTION, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;

use super::body::{Budget, Refusal};
use crate::webhook::admission::{Lane, Mode, Record, Reviewer};
use crate::webhook::log::{Level, Log};
use crate::webhook::metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(in crate::webhook) struct App {
    reviewer: Reviewer,
    mode: Mode,
    budget: Budget,
    metrics: Arc<Metrics>,
    pub(super) log: Log,
    stopping: AtomicBool,
}

impl App {
    pub(in crate::webhook) fn new(
        reviewer: Reviewer,
        mode: Mode,
        metrics: Arc<Metrics>,
        log: Log,
    ) -> Arc<Self> {
        Arc::new(Self {
            reviewer,
            mode,
            budget: Budget::new(),
            metrics,
            log,
            stopping: AtomicBool::new(false),
        })
    }

    pub(super) fn router(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/validate", post(validate))
            .route("/validate/warn", post(validate_and_warn))
            .route("/healthz", get(|| async { "ok\n" }))
            .route("/readyz", get(ready))
            .route("/metrics", get(metrics))
            .with_state(Arc::clone(self))
    }

    pub(super) fn begin_stopping(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }

    fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    async fn answer(&self, body: Body, mode: Mode) -> Response {
        let answer = self.review(body, mode).await;
        // A stopping server moves its clients on while it can still answer them, and what is left
        // of a body that was not read to its end cannot be told from a request.
        let close = self.is_stopping()
            || matches!(&answer, Err((status, _)) if *status != StatusCode::BAD_REQUEST);
        let mut response = match answer {
            Ok(review) => ([(CONTENT_TYPE, "application/json")], review).into_response(),
            Err((status, cause)) => {
                self.metrics.count_refusal(status.as_u16());
                let fields = json!({ "status": status.as_u16(), "cause": cause });
                self.log.write(Level::Warning, "refused", &fields);
                (status, cause + "\n").into_response()
            }
        };
        if close {
            let headers = response.headers_mut();
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn review(&self, body: Body, mode: Mode) -> Result<String, Refusal> {
        let start = Instant::now();
        let (bytes, share) = self.budget.receive(body).await?;
        let lane = if share.is_large() {
            Lane::Large
        } else {
            Lane::Ordinary
        };
        let reviewed = self.reviewer.review(bytes, mode, lane).await;
        let (request, decision) = reviewed.map_err(|cause| (StatusCode::BAD_REQUEST, cause))?;
        let took = start.elapsed();
        self.metrics.count_decision(&decision, took);
        let record = Record::new(&request, &decision, took);
        self.log.write(Level::Info, "decision", &record);
        Ok(request.answer(&decision))
    }
}

async fn validate(State(app): State<Arc<App>>, body: Body) -> Response {
    app.answer(body, app.mode).await
}

/// The chart sends namespaces labelled `etcdlint/mode: warn` here, so that the label also works
/// while the namespace cannot be read.
async fn validate_and_warn(State(app): State<Arc<App>>, body: Body) -> Response {
    app.answer(body, Mode::Warn).await
}

async fn ready(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    if app.is_stopping() {
        (StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

async fn metrics(State(app): State<Arc<App>>) -> Response {
    match app.metrics.encode() {
        Ok(page) => ([(CONTENT_TYPE, OPEN_METRICS)], page).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
