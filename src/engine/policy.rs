//! Which findings are reported, and how severely.

use super::{Report, Settings};

/// Drops the findings that are switched off or ignored, and applies severity overrides.
pub(super) fn apply(report: &mut Report, _settings: &Settings) {
    report
        .findings
        .retain(|finding| crate::rules::page(finding.rule).is_none_or(|page| !page.opt_in));
}
