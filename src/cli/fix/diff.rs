use similar::TextDiff;

pub(super) fn unified(name: &str, before: &str, after: &str) -> String {
    TextDiff::from_lines(before, after)
        .unified_diff()
        .context_radius(0)
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string()
}
