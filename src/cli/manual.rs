//! The commands that describe etcdlint itself.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::args::{Cli, PlainFormat};
use super::{Console, Outcome, Status};
use crate::{report, rules};

pub(super) fn explain(id: &str, console: Console) -> Outcome {
    if let Some(guide) = rules::runtime_guide(id) {
        console.out(|out, look| look.runtime_page(out, &guide))?;
        return Ok(Status::Clean);
    }
    let suggest = |problem| match rules::nearest(id, rules::ids().chain(rules::runtime_ids())) {
        Some(known) => format!("no page is called `{id}`; did you mean `{known}`?"),
        None => problem,
    };
    let page = rules::page(rules::resolve_id(id).map_err(suggest)?);
    let page = page.ok_or_else(|| format!("the page of `{id}` cannot be read"))?;
    console.out(|out, look| look.rule_page(out, page))?;
    Ok(Status::Clean)
}

pub(super) fn rules(format: PlainFormat, console: Console) -> Outcome {
    let pages: Vec<_> = rules::pages().collect();
    console.out(|out, look| match format {
        PlainFormat::Text => look.rule_list(out, &pages),
        PlainFormat::Json => {
            let entries = pages.iter().map(|page| {
                json!({
                    "id": page.id,
                    "severity": page.severity,
                    "family": page.family,
                    "opt_in": page.opt_in,
                    "summary": page.summary,
                })
            });
            report::json(out, &entries.collect::<Vec<_>>())
        }
    })?;
    Ok(Status::Clean)
}

pub(super) fn completions(shell: Shell, console: Console) -> Outcome {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "etcdlint", &mut script);
    console.out(|out, _| out.write_all(&script))?;
    Ok(Status::Clean)
}

pub(super) fn man(out_dir: Option<&Path>, console: Console) -> Outcome {
    match out_dir {
        None => console.out(|out, _| clap_mangen::Man::new(Cli::command()).render(out))?,
        Some(directory) => fs::create_dir_all(directory)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), directory))
            .map_err(|error| format!("cannot write to {}: {error}", directory.display()))?,
    }
    Ok(Status::Clean)
}
