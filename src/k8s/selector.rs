//! Label selectors.

use crate::value::Text;
use crate::yaml::Node;

/// Whether a selector takes the object whose labels `label` gives: a plain map as in a Service, or
/// `matchLabels` and `matchExpressions`.
pub(crate) fn selects(selector: &Node, label: impl Fn(&str) -> Option<Text>) -> bool {
    let structured = selector
        .place("matchLabels")
        .or(selector.place("matchExpressions"))
        .is_some();
    let labels = if structured {
        selector.get("matchLabels")
    } else {
        selector
    };
    let has = |key: &str, value: &Node| {
        label(key).is_some_and(|found| found.equals(&value.text()) != Some(false))
    };
    let holds = |expression: &Node| {
        let key = expression.get("key").as_str().unwrap_or_default();
        let listed = expression
            .get("values")
            .items()
            .iter()
            .any(|value| has(key, value));
        match expression.get("operator").as_str() {
            Some("In") => listed,
            Some("NotIn") => !listed,
            Some("DoesNotExist") => label(key).is_none(),
            _ => label(key).is_some(),
        }
    };
    labels
        .entries()
        .all(|(key, _, value)| !value.is_set() || has(key, value))
        && selector.get("matchExpressions").items().iter().all(holds)
}
