//! Turns the flags and the config file into runs of the engine.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::args::InputArgs;
use super::checkout::{Twins, absolute};
use super::inputs::{self, Found, STDIN, Scan, display_name, real};
use super::progress::Progress;
use super::releases::{Change, Releases};
use crate::config::{Config, Release};
use crate::engine::{Input, InputError, Role, Settings};
use crate::value::count;

/// Inputs that are judged together.
#[derive(Clone)]
pub(super) struct Job {
    pub(super) inputs: Vec<Input>,
    pub(super) previous: Vec<Input>,
    pub(super) settings: Settings,
}

/// Everything that a command has read.
#[derive(Default)]
pub(super) struct Plan {
    /// First the paths that were named. Then each of the config file's releases on its own, since
    /// two value sets of a chart make objects of the same names.
    pub(super) jobs: Vec<Job>,
    /// The inputs that may be rewritten, by name.
    pub(super) files: HashMap<String, PathBuf>,
    /// The inputs that were read only for `--with-siblings`.
    pub(super) siblings: HashSet<String>,
    /// The chart or overlay behind each rendered input.
    pub(super) rendered: HashMap<String, PathBuf>,
    pub(super) notes: Vec<String>,
    pub(super) errors: Vec<InputError>,
}

pub(super) fn load_config(args: &InputArgs) -> Result<Config, String> {
    let found = || (!args.no_config).then(Config::find).flatten();
    let path = args.config.clone().or_else(found);
    path.map_or_else(|| Ok(Config::default()), |path| Config::load(&path))
}

/// The paths to read, with the default filled in.
pub(super) fn paths(args: &InputArgs) -> Vec<PathBuf> {
    match args.paths.as_slice() {
        [] if args.render.charts => Vec::new(),
        [] if inputs::stdin_is_piped() => vec![STDIN.into()],
        [] => vec![".".into()],
        paths => paths.to_vec(),
    }
}

pub(super) fn has_stdin(paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| path.as_os_str() == STDIN)
}

impl Plan {
    pub(super) fn new(
        args: &InputArgs,
        config: &Config,
        progress: &Progress,
    ) -> Result<Self, String> {
        let paths = paths(args);
        if has_stdin(&paths) && has_stdin(&args.facts.previous) {
            return Err("stdin cannot be both the input and `--previous`".into());
        }
        let checkout = |old: &PathBuf| Twins::checkout(old, config);
        let checkouts: Vec<Twins> = args.facts.previous.iter().filter_map(checkout).collect();
        let previous = args.facts.previous.iter().flat_map(|old| {
            checkout(old).map_or_else(|| vec![old.clone()], |twins| twins.counterparts(&paths))
        });
        let previous: Vec<PathBuf> = previous.collect();
        let copies = checkouts
            .iter()
            .filter_map(|twins| twins.old_path(&config.directory));
        let copies: Vec<PathBuf> = copies.map(|copy| absolute(&copy)).collect();
        let releases = Releases::new(args, config, &checkouts)?;
        let mut planner = Planner {
            args,
            config,
            copies: &copies,
            progress,
            plan: Self::default(),
        };
        planner.plan(&paths, &previous, &releases)?;
        let inputs: usize = planner.plan.jobs.iter().map(|job| job.inputs.len()).sum();
        progress.step(&format!("Checking {}", count(inputs, "input")));
        Ok(planner.plan)
    }
}

struct Planner<'a> {
    args: &'a InputArgs,
    config: &'a Config,
    /// Where the config file's directory is in each older checkout.
    copies: &'a [PathBuf],
    progress: &'a Progress,
    plan: Plan,
}

impl Planner<'_> {
    fn plan(
        &mut self,
        paths: &[PathBuf],
        previous: &[PathBuf],
        releases: &Releases<'_>,
    ) -> Result<(), String> {
        let render = !self.args.render.no_render;
        let found = Scan {
            exclude: &self.config.exclude,
            configured: releases.configured(),
            previous: &Vec::from_iter(self.args.facts.previous.iter().map(|path| real(path))),
            render,
            with_siblings: self.args.with_siblings,
        }
        .run(paths);
        let before = Scan {
            exclude: &self.config.exclude.moved_to(self.copies),
            configured: &[],
            previous: &[],
            render,
            with_siblings: false,
        }
        .run(previous);
        let selection = releases.select(&found.to_render, &before)?;
        self.record(&found);
        self.plan
            .notes
            .extend(selection.unread_previous.iter().map(|chart| {
                format!(
                    "{} is a Helm chart and was passed over; name it in `--previous` itself",
                    display_name(chart)
                )
            }));

        let mut main = Job {
            inputs: self.read(found),
            previous: self.read(before),
            settings: self.settings_for(&Release::default()),
        };
        for release in &selection.previous_only {
            main.previous
                .extend(self.render(release, &main.settings, false));
        }
        let separate: Vec<Job> = (selection.listed.iter())
            .map(|change| self.separate_job(change, &main))
            .collect();
        for change in &selection.unlisted {
            self.add(change, &mut main);
        }
        self.plan.jobs = [main].into_iter().chain(separate).collect();
        Ok(())
    }

    /// The files of the run stay in view, since they may hold what the release refers to.
    fn separate_job(&mut self, change: &Change, main: &Job) -> Job {
        let files = main
            .inputs
            .iter()
            .filter(|input| matches!(input.role, Role::File | Role::Stream));
        let mut job = Job {
            inputs: files
                .map(|input| input.clone().with_role(Role::Context))
                .collect(),
            previous: Vec::new(),
            settings: self.settings_for(&change.new),
        };
        if change.is_upgrade && change.old.is_none() {
            job.previous.clone_from(&main.previous);
        }
        self.add(change, &mut job);
        job
    }

    fn add(&mut self, change: &Change, job: &mut Job) {
        job.inputs
            .extend(self.render(&change.new, &job.settings, change.is_upgrade));
        if let Some(old) = &change.old {
            // The old chart is rendered for the cluster of the new one, wherever it lies.
            let settings = Settings {
                facts: job.settings.facts_for(&rendered_name(&change.new)),
                ..Settings::default()
            };
            job.previous.extend(self.render(old, &settings, false));
        } else if !change.is_upgrade && !self.args.facts.previous.is_empty() {
            let name = rendered_name(&change.new);
            let note = format!("{name} is not in `--previous`, so it was rendered as an install");
            self.plan.notes.push(note);
        }
    }

    fn settings_for(&self, release: &Release) -> Settings {
        let mut settings = self.config.settings.clone();
        let overrides = &self.config.settings.overrides;
        let moved = overrides
            .iter()
            .map(|(paths, facts)| (paths.moved_to(self.copies), facts.clone()));
        settings.overrides.extend(moved);
        settings.prefer(&release.facts);
        settings.prefer(&self.args.facts.layer());
        settings
    }

    fn read(&mut self, found: Found) -> Vec<Input> {
        let stdin_name = self.args.stdin_filename.as_deref().unwrap_or("<stdin>");
        let mut read = Vec::from_iter(found.has_stdin.then(|| inputs::read_stdin(stdin_name)));
        if !found.files.is_empty() {
            self.progress
                .step(&format!("Reading {}", count(found.files.len(), "file")));
            read.append(&mut inputs::read_files(&found.files));
        }
        self.plan.errors.extend(found.errors);
        read.into_iter()
            .filter_map(|input| self.keep(input))
            .collect()
    }

    fn render(
        &mut self,
        release: &Release,
        settings: &Settings,
        is_upgrade: bool,
    ) -> Option<Input> {
        self.progress
            .step(&format!("Rendering {}", display_name(&release.path)));
        let base = rendered_name(release);
        let numbered = (2..).map(|number| format!("{base} #{number}"));
        let mut names = [base.clone()].into_iter().chain(numbered);
        let name = names.find(|name| !self.plan.rendered.contains_key(name))?;
        self.plan
            .rendered
            .insert(name.clone(), release.path.clone());
        let facts = settings.facts_for(&name);
        self.keep(inputs::render(release, name, &facts, is_upgrade))
    }

    fn keep(&mut self, input: Result<Input, InputError>) -> Option<Input> {
        input.map_err(|error| self.plan.errors.push(error)).ok()
    }

    fn record(&mut self, found: &Found) {
        for source in &found.files {
            let name = display_name(&source.path);
            if source.is_sibling && source.role != Role::Backup {
                self.plan.siblings.insert(name);
            } else if source.role == Role::File {
                self.plan.files.insert(name, source.path.clone());
            }
        }
        self.plan.notes.extend(found.notes());
    }
}

/// Inside the chart's directory, so that the config file's path patterns apply to it.
fn rendered_name(release: &Release) -> String {
    let label = match release.values.last().and_then(|file| file.file_name()) {
        Some(values) => format!("(rendered with {})", values.to_string_lossy()),
        None => "(rendered)".to_owned(),
    };
    display_name(&release.path.join(label))
}
